"""The look that all figures share."""

import base64
import io
from collections.abc import Sequence
from itertools import cycle

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from entitag.evaluation.result import Result

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c"]
INK, FAINT = "#3b4551", "#e3e7ec"


class NotebookFigure(Figure):
    """A matplotlib figure that a notebook displays without pyplot, which has global state."""

    def _repr_svg_(self) -> str:
        return svg(self)


def new_figure(x_label: str = "", y_label: str = "", height: float = 3.5) -> tuple[Figure, Axes]:
    """An empty figure, small enough that its text can be read on a phone."""
    figure = NotebookFigure(figsize=(4.8, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(x_label, color=INK)
    axes.set_ylabel(y_label, color=INK)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, colors=INK, labelsize=9)
    axes.grid(color=FAINT)
    axes.set_axisbelow(True)
    return figure, axes


def add_legend(figure: Figure) -> None:
    """Add a legend below the plot, and make the figure taller so that the plot keeps its size."""
    labels = figure.axes[0].get_legend_handles_labels()[1]
    n_columns = max(1, min(4, 60 // (max(map(len, labels), default=0) + 6)))
    figure.set_figheight(figure.get_figheight() + 0.2 * -(-len(labels) // n_columns))
    legend = figure.legend(
        loc="outside lower center",
        ncols=n_columns,
        frameon=False,
        fontsize=9,
        labelcolor=INK,
        columnspacing=1.2,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)  # a name may have dollar signs


def series(results: Sequence[Result]) -> list[tuple[Result, str, str]]:
    """Each result with its colour, and the shortest label that tells it from the others."""
    by_method = len({result.method for result in results}) == len(results)
    labels = [result.method if by_method else result.name for result in results]
    return list(zip(results, cycle(COLOURS), labels))


def svg(figure: Figure) -> str:
    """The figure as SVG, the same on every run, with its text left to the browser's fonts."""
    drawing = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "entitag"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()


def data_url(figure: Figure) -> str:
    """Encode the figure as a `data:` URL, for an image that needs no other file."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg(figure).encode()).decode()
