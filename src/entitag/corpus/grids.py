"""The rows of CSV, TSV and Excel files, and the header among them."""

import csv
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import column_key
from entitag.corpus.lines import extension
from entitag.corpus.spreadsheet import as_typed
from entitag.errors import InputError

Row = tuple[int, Sequence[Any]]  # its number in the file, and its cells


def find_header(rows: Sequence[Sequence[object]], columns: Collection[str]) -> tuple[int, int]:
    """How many of these columns the header names, and its position. With none, it is the first wide row."""
    keys = {column_key(name) for name in columns}
    known = [len(keys & {column_key(str(cell)[:200].strip('"\n')) for cell in row}) for row in rows]
    merit = known if any(known) else [min(2, sum(cell != "" for cell in row)) for row in rows]
    return (max(known), merit.index(max(merit))) if rows else (0, 0)


def csv_dialect(path: Path, lines: Iterable[str], columns: Collection[str]) -> dict[str, Any]:
    """The `csv` settings under which the top of a file shows the most of these columns."""
    top = list(islice(filter(str.strip, lines), limits.HEADER_ROWS)) or [""]
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))

    def fit(delimiter: str) -> tuple[int, int, str]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in top]
        known, at = find_header(rows, columns)
        return known, len(rows[at]), top[at]

    delimiter = max(",;\t|" if extension(path) == ".csv" else "\t,;|", key=lambda mark: fit(mark)[:2])
    return {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in fit(delimiter)[2], "strict": True}


def delimited_rows(path: Path, lines: Callable[[], Iterable[str]], columns: Collection[str]) -> Iterator[Row]:
    """The rows of a CSV or TSV file. `lines` reads it from the start."""
    dialect = csv_dialect(path, lines(), columns)
    if dialect["delimiter"] == "\t":
        # Spreadsheets quote TSV cells. Most other programs do not, and then a quote is just a character.
        try:
            for _ in csv.reader(lines(), **dialect):
                pass
        except csv.Error:
            dialect["quoting"] = csv.QUOTE_NONE
    reader, line = csv.reader(lines(), **dialect), 1
    try:
        for cells in reader:
            yield line, [as_typed(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quoted cell does not end properly ({error}). "
            'Inside quotes, write each " twice.'
        ) from error


def workbook_rows(path: Path, columns: Collection[str], sheet: str | None) -> Iterator[Row]:
    """The rows of the named sheet, or else of the one that has the most of these columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
        limits.check_size(size, limits.DOCUMENT_BYTES, f"{path}: the unpacked workbook", "bytes")
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if not sheet or name.casefold() == sheet.casefold()]
            if not names:
                raise InputError(f"{path}: there is no sheet {sheet!r}. The sheets are {book.sheet_names}.")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            }
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path}: this workbook cannot be read ({error}).") from error
    known = {name: find_header(rows[: limits.HEADER_ROWS], columns)[0] for name, rows in sheets.items()}
    best = [name for name in names if known[name] == max(known.values())]
    if len(best) > 1 and known[best[0]]:
        raise InputError(f"{path}: the sheets {best} all hold such a table. Choose one with --sheet.")
    return enumerate(([_as_shown(cell) for cell in row] for row in sheets[best[0]]), 1)


def _as_shown(cell: object) -> object:
    """A workbook stores the whole number 8 as 8.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
