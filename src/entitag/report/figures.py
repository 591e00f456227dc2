"""The report's plots. Curves pool the test entries of all rounds."""

import numpy as np
from matplotlib.figure import Figure

from entitag.errors import InputError
from entitag.evaluation.analysis import BUCKETS
from entitag.evaluation.result import Result
from entitag.evaluation.result_table import ResultTable
from entitag.metrics import calibration_bins
from entitag.report.style import COLOURS, INK, add_legend, new_figure, series
from entitag.scoring.curve import Curve, tag_curve

UNIT = (-0.02, 1.02)
FEWEST_IN_BIN = 10  # calibration bins with fewer pairs are too noisy to draw


def comparison_figure(evaluation: ResultTable, metric: str = "tag_f1") -> Figure:
    """Each configuration's mean with its 95% interval, and its rounds as ticks."""
    drawn = series(evaluation.results)
    name = "Tag F1" if metric == "tag_f1" else metric
    figure, axes = new_figure(name, height=0.7 + 0.42 * len(drawn))
    for place, (result, colour, _) in enumerate(drawn):
        axes.plot(
            result.interval(metric), [place] * 2, color=colour, linewidth=9, alpha=0.3, solid_capstyle="butt"
        )
        rounds = [values[metric] for values in result.rounds]
        axes.plot(rounds, [place] * len(rounds), "|", color=colour)
        axes.plot(result.mean[metric], place, "o", color=colour)
    axes.set_yticks(range(len(drawn)), [label.replace(" (", "\n(") for *_, label in drawn], parse_math=False)
    axes.set_ylim(len(drawn) - 0.5, -0.5)
    return figure


def precision_recall_figure(evaluation: ResultTable) -> Figure:
    """Precision against recall for each configuration, with a dot at its chosen threshold."""
    figure, axes = new_figure("Recall", "Precision")
    for result, colour, label in series(evaluation.results):
        curve = _curve(result)
        shown = slice(0 if result.has_one_score else None)
        axes.plot(curve.recall[shown], curve.precision[shown], color=colour, label=label)
        axes.plot(result.mean["recall"], result.mean["precision"], "o", color=colour, markeredgecolor="white")
    axes.set(xlim=UNIT, ylim=UNIT)
    add_legend(figure)
    return figure


def threshold_figure(result: Result) -> Figure:
    """Precision, recall and F1 at each threshold, with a band over the thresholds that the rounds chose."""
    figure, axes = new_figure("Threshold (probability)" if result.gives_probabilities else "Threshold")
    curve = _curve(result)
    axes.plot(curve.cuts, curve.precision, color="#6a51a3", label="Precision")
    axes.plot(curve.cuts, curve.recall, color="#b8860b", label="Recall")
    axes.plot(curve.cuts, curve.f1, color=INK, linewidth=2.2, label="F1")
    if chosen := [values["threshold"] for values in result.rounds if not np.isnan(values["threshold"])]:
        axes.axvspan(
            min(chosen), max(chosen), facecolor=(COLOURS[-1], 0.3), edgecolor=COLOURS[-1], label="Chosen"
        )
    axes.set(ylim=UNIT, **({"xlim": UNIT} if result.gives_probabilities else {}))
    add_legend(figure)
    return figure


def calibration_figure(evaluation: ResultTable) -> Figure:
    """How often tags are right against their stated probability, for the methods that give one."""
    if not any(result.gives_probabilities for result in evaluation):
        raise InputError("Calibration needs a method that gives probabilities, such as learned.")
    figure, axes = new_figure("Stated probability", "Share that is right")
    axes.plot([0, 1], [0, 1], color=COLOURS[-1], linestyle="--", linewidth=1, label="Ideal")
    for result, colour, label in series(evaluation.results):
        if result.gives_probabilities:
            bins = calibration_bins(result.truth, result.scores)
            shown = bins.size >= FEWEST_IN_BIN
            axes.plot(
                bins.promised[shown], bins.observed[shown], "o-", color=colour, markersize=5, label=label
            )
    axes.set(xlim=UNIT, ylim=UNIT)
    add_legend(figure)
    return figure


def frequency_figure(evaluation: ResultTable) -> Figure:
    """Tag F1 for entities with few and with many tagged entries."""
    figure, axes = new_figure("Tagged entries per entity (entities tested)", "Tag F1")
    places, width = np.arange(len(BUCKETS)), 0.75 / len(evaluation)
    for index, (result, colour, label) in enumerate(series(evaluation.results)):
        heights = [bucket.f1 for bucket in result.sparsity()]
        axes.bar(places + (index + 0.5) * width - 0.375, heights, width * 0.92, color=colour, label=label)
    axes.set_xticks(places, [f"{label}\n({count:,})" for label, count, _ in evaluation.best.sparsity()])
    axes.set(xlim=(-0.5, len(places) - 0.5), ylim=(0, 1.02))
    axes.grid(visible=False, axis="x")
    add_legend(figure)
    return figure


def _curve(result: Result) -> Curve:
    """Compute precision and recall at a few hundred thresholds, up to 20 predictions per true tag."""
    values = np.sort(result.scores.data)[::-1][: 20 * result.truth.nnz]
    if not len(values):
        return tag_curve(result.scores, result.truth)
    # The first few predictions are left out: their precision is noise.
    places = np.geomspace(max(1, min(result.truth.nnz, len(values)) // 50), len(values), 300).astype(int) - 1
    return tag_curve(result.scores, result.truth, values[places])
