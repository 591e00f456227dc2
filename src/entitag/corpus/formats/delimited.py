"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import IO, Any

from entitag.corpus import limits
from entitag.corpus.formats.grids import Row, filled_rows, find_header, table_records
from entitag.corpus.formats.interface import Edit, Format, Record, Source, new_columns
from entitag.corpus.formats.splicing import as_lines, line_parts, newline_of, raw_lines, write_text
from entitag.corpus.spreadsheet import escape_changed_cell, unescape_formula
from entitag.errors import InputError


class Delimited(Format):
    """A CSV or TSV table, whose delimiter is detected from its header."""

    name = "csv"
    extensions = (".csv", ".tsv", ".tab", ".txt")
    is_table, has_lists = True, False

    def records(self, source: Source) -> Iterator[Record]:
        return table_records(f"{source.path}, line", _rows(source, _full_dialect(source)), source.columns)

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        write_text(source, _edited_rows(source, edits), file)


def csv_dialect(source: Source) -> dict[str, Any]:
    """Detect a file's `csv` settings: the delimiter under which its header names the most wanted columns."""
    top = source.top or [""]
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))

    def fit(delimiter: str) -> tuple[tuple[int, ...], str]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in top]
        n_known, at = find_header(rows, source.columns)
        # The first clear header wins, since a list of tags below it may hold words like "title" and "text".
        earliness = len(rows) - at if n_known > 1 else 0
        return (earliness, n_known, len(rows[at])), top[at]

    delimiter = max(",;\t|" if source.extension == ".csv" else "\t,;|", key=lambda mark: fit(mark)[0])
    return {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in fit(delimiter)[1], "strict": True}


def _full_dialect(source: Source) -> dict[str, Any]:
    dialect = csv_dialect(source)
    is_unquoted = dialect["delimiter"] == "\t" and not _is_quoted(source, dialect)
    return dialect | {"quoting": csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL}


def _rows(source: Source, dialect: dict[str, Any]) -> Iterator[Row]:
    reader, line = csv.reader(source.lines(), **dialect), 1
    try:
        for cells in reader:
            yield line, list(map(unescape_formula, cells)) if "'" in "".join(cells) else cells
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


def _edited_rows(source: Source, edits: Sequence[Edit]) -> Iterator[str]:
    """The text of each row after the edits. New columns go after the last, in the header and each entry."""
    dialect, lines, newline = _full_dialect(source), raw_lines(source), newline_of(source)
    top = list(islice(filled_rows(_rows(source, dialect)), limits.HEADER_ROWS))
    header_number, titles = top[find_header([cells for _, cells in top], source.columns).position]
    added, by_number = new_columns(edits), {edit.record.number: edit for edit in edits}
    writer = _RowWriter(dialect, [*edits[0].record.cells, *added])
    for (number, cells), (following, _) in pairwise(chain(_rows(source, dialect), [(0, ())])):
        text = "".join(islice(lines, following - number if following else None))
        if number in by_number:
            rows = by_number[number].rows
        elif added and number >= header_number and any(map(str.strip, cells)):
            rows = [{name: name for name in added} if cells == titles else {}]
        else:
            yield text
            continue
        content = line_parts(text)[1]
        yield as_lines(text, [writer.edited(content, dict.fromkeys(added) | row) for row in rows], newline)


class _RowWriter:
    """Replaces cells in the text of a row, and quotes them as the row's others are."""

    def __init__(self, dialect: dict[str, Any], header: Sequence[str]) -> None:
        self._delimiter, self._places = dialect["delimiter"], {name: at for at, name in enumerate(header)}
        self._padding = " " if dialect["skipinitialspace"] else ""
        self._has_quoting, mark = dialect["quoting"] != csv.QUOTE_NONE, re.escape(self._delimiter)
        quoted = rf'{" *" * bool(self._padding)}"(?:[^"]++|"")*+"|' if self._has_quoting else ""
        self._field = re.compile(f"({quoted}[^{mark}]*){mark}")
        self._needs_quotes = re.compile(r'[\t\r\n]|\A"' if self._delimiter == "\t" else rf'[{mark}"\r\n]')

    def edited(self, row: str, cells: Mapping[str, object]) -> str:
        fields = self._field.findall(row + self._delimiter)
        all_quoted = all(field.lstrip().startswith('"') for field in fields)
        for name, cell in cells.items():
            fields += [""] * (self._places[name] + 1 - len(fields))
            at, text = self._places[name], "" if cell is None else str(cell)
            fields[at] = self._field_text(text, fields[at], all_quoted, is_first=not at)
        return self._delimiter.join(fields)

    def _field_text(self, text: str, old: str, all_quoted: bool, is_first: bool) -> str:
        bare = old.lstrip(self._padding)
        padding = old.removesuffix(bare) if old or is_first else self._padding
        was_quoted = self._has_quoting and bare.startswith('"')
        text = escape_changed_cell(text, bare[1:-1] if was_quoted else bare)
        text = text.replace("\n", "\r\n") if "\r\n" in old else text
        if self._has_quoting and (was_quoted or all_quoted or self._needs_quotes.search(text)):
            text = '"' + text.replace('"', '""') + '"'
        return padding + text
