"""CSV and TSV."""

import csv
from collections.abc import Iterator
from typing import Any

from entitag.corpus import limits
from entitag.corpus.formats.grids import Row, find_header, table_records
from entitag.corpus.formats.interface import Format, Record, Source
from entitag.corpus.spreadsheet import unescape_formula
from entitag.errors import InputError


class Delimited(Format):
    """A CSV or TSV table, whose delimiter is detected from its header."""

    name = "csv"
    extensions = (".csv", ".tsv", ".tab", ".txt")

    def records(self, source: Source) -> Iterator[Record]:
        return table_records(f"{source.path}, line", _rows(source), source.columns)


def csv_dialect(source: Source) -> dict[str, Any]:
    """The `csv` settings under which the top of a file shows the most of the wanted columns."""
    top = source.top or [""]
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))

    def fit(delimiter: str) -> tuple[int, int, str]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in top]
        n_known, at = find_header(rows, source.columns)
        return n_known, len(rows[at]), top[at]

    delimiter = max(",;\t|" if source.extension == ".csv" else "\t,;|", key=lambda mark: fit(mark)[:2])
    return {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in fit(delimiter)[2], "strict": True}


def _rows(source: Source) -> Iterator[Row]:
    dialect = csv_dialect(source)
    if dialect["delimiter"] == "\t" and not _is_quoted(source, dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    reader, line = csv.reader(source.lines(), **dialect), 1
    try:
        for cells in reader:
            yield line, [unescape_formula(cell) if cell.startswith("'") else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source.path}, line {line}: a quoted cell does not end properly ({error}). "
            'Inside quotes, write each " twice.'
        ) from error


def _is_quoted(source: Source, dialect: dict[str, Any]) -> bool:
    """Whether a TSV file quotes its cells, as spreadsheets do and most other programs do not.

    It does not if a quote fails to end properly, or if two quotes enclose whole rows.
    """
    row: list[str] = []  # the lines of the current row

    def lines() -> Iterator[str]:
        for line in source.lines():
            row.append(line)
            yield line

    reader = csv.reader(lines(), **dialect)
    try:
        for cells in reader:
            if len(row) > 1 and _are_whole_rows(row, len(cells)):
                if len({line.count("\t") for line in source.lines() if line.strip()}) == 1:
                    return False
                raise InputError(
                    f"{source.path}, line {reader.line_num - len(row) + 1}: a quote opens here, and encloses "
                    "what look like whole rows. If they are rows, remove it. If not, save the file as CSV."
                )
            row.clear()
    except csv.Error:
        return False
    return True


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether the lines of what was read as one quoted row are really separate rows.

    They are not if two quoted cells stand side by side, which shows that the file does use quoting.
    """
    tabs = lines[0].count("\t")
    return 0 < tabs == lines[-1].count("\t") >= width - 1 and not any('"\t"' in line for line in lines)
