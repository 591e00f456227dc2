"""Results as data frames, and as short tables in a terminal or a notebook.

Neither pandas nor polars is needed until one is asked for.
"""

from collections.abc import Mapping, Sequence
from html import escape
from importlib import import_module
from typing import Any

from entitag.terminal import counted, printable, table

PREVIEW_ROWS = 10
TEXT_WIDTH, HTML_WIDTH = 28, 80  # the most characters of a cell in a preview


class Tabular:
    """A result that is also a table. It prints, and shows in a notebook, as a preview of its first rows.

    A subclass defines `to_columns`. It may add a `_summary`, and should define `_head` if building every row
    is slow. Put `Tabular` before `list` among the base classes, or the list's `repr` is used.
    """

    def to_columns(self) -> dict[str, list[Any]]:
        """The table as a list for each column."""
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """The table as a pandas data frame."""
        return import_module("pandas").DataFrame(self.to_columns())

    def to_polars(self) -> Any:
        """The table as a polars data frame."""
        return import_module("polars").DataFrame(self.to_columns())

    def _summary(self) -> str:
        """One line to show above the preview, or an empty string."""
        return ""

    def _head(self, n_rows: int) -> tuple[dict[str, list[Any]], int]:
        """The columns of the first so many rows, and the number of rows in the whole table."""
        columns = self.to_columns()
        n_all = max(map(len, columns.values()), default=0)
        return {name: column[:n_rows] for name, column in columns.items()}, n_all

    def __repr__(self) -> str:
        header, rows, rest = self._preview(TEXT_WIDTH)
        return "\n".join(filter(None, [printable(self._summary()), table(header, rows), rest]))

    def _repr_html_(self) -> str:
        header, rows, rest = self._preview(HTML_WIDTH)
        above, below = (
            f"<p>{escape(line)}</p>" if line else "" for line in (printable(self._summary()), rest)
        )
        body = "".join(_html_row("td", row) for row in rows)
        # These classes keep a notebook from typesetting text between dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{above}'
            f"<table><thead>{_html_row('th', header)}</thead><tbody>{body}</tbody></table>{below}</div>"
        )

    def _preview(self, width: int) -> tuple[list[str], list[list[str]], str]:
        """The header, the cells of the first rows, and a line that counts the other rows."""
        columns, n_all = self._head(PREVIEW_ROWS)
        rows = [[short_text(cell, width) for cell in row] for row in zip(*columns.values(), strict=True)]
        rest = f"... and {counted(n_all - len(rows), 'more row')}" if n_all > len(rows) else ""
        return [short_text(name, width) for name in columns], rows, rest


def short_text(value: object, width: int) -> str:
    """A value as one printable line of at most `width` characters."""
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    text = "" if value is None else printable(" ".join(str(value).split(maxsplit=width)[:width]))
    return text if len(text) <= width else text[: width - 3] + "..."


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(c)}</{tag}>' for c in cells) + "</tr>"


def columns_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows as columns, with None where a row lacks one."""
    return {
        name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)
    }
