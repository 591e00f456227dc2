"""Writing rows to a file, in the format that its extension names."""

import csv
import datetime
import gzip
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, Any

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus.cells import cell_text
from entitag.corpus.formats.json_files import JsonLines
from entitag.corpus.formats.lines import extension, is_gzipped
from entitag.corpus.spreadsheet import escape_formula
from entitag.corpus.tag_cells import join_names
from entitag.errors import InputError

#: A cell that a JSON object leaves out. In a table it is empty.
ABSENT = object()
EXCEL_DIGITS = 15  # the significant digits that Excel keeps of a number
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}

Rows = Iterable[Sequence[object]]


def table_format(path: StrPath) -> str:
    """The format that `write_table` would give this file. Call it early, to refuse a name before the work."""
    if not is_table_name(path):
        raise InputError(f"{path}: unknown format. The name must end in .csv, .tsv, .jsonl, .json or .xlsx.")
    return extension(Path(path))


def is_table_name(path: StrPath) -> bool:
    """Whether a file's name is that of a format which `write_table` writes."""
    kind = extension(Path(path))
    return kind in (".csv", ".tsv") or is_json(path) or (kind == ".xlsx" and not is_gzipped(Path(path)))


def is_json(path: StrPath) -> bool:
    """Whether the file's format can hold lists and objects."""
    return extension(Path(path)) in (".json", *JsonLines.extensions)


def write_table(
    path: StrPath,
    header: Sequence[str],
    rows: Rows,
    *,
    delimiter: str = ",",
    byte_order_mark: bool = False,
    escape: Callable[[str], str] = escape_formula,
    force: bool = False,
) -> int:
    """Write rows as they come, and return their number. The file appears only when it is whole.

    Args:
        path: A CSV, TSV, JSON Lines, JSON or Excel file. Text formats may end in `.gz`.
        header: The columns' names.
        rows: Cells of text, numbers or `None`. In a table, a list of names becomes one cell.
        delimiter: What stands between the cells of a CSV file.
        byte_order_mark: Start a CSV or TSV file with one, which tells Excel that it is UTF-8.
        escape: Keeps the text of a CSV or TSV cell from being run as a formula.
        force: Replace a file that is not entitag's own untouched output.
    """
    kind = table_format(path)
    with output_path(path, force) as draft:
        if kind == ".xlsx":
            return _write_workbook(draft, header, rows, str(path))
        opener: Any = gzip.open if is_gzipped(Path(path)) else open
        with opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if is_json(path):
                return _write_json(file, header, rows, as_array=kind == ".json")
            file.write("\ufeff" if byte_order_mark else "")
            return (
                _write_delimited(file, chain([header], rows), "\t" if kind == ".tsv" else delimiter, escape)
                - 1
            )


def _write_delimited(file: IO[str], rows: Rows, delimiter: str, escape: Callable[[str], str]) -> int:
    usual, quoting_all = (
        csv.writer(file, delimiter=delimiter, quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    count = 0
    for row in rows:
        cells = [escape(cell) if isinstance(cell, str) else _unquoted(cell) for cell in map(_flat, row)]
        # Quote the whole row, or a reader could take a cell with tabs and line breaks for several rows.
        has_tab = delimiter == "\t" and any("\t" in str(cell) for cell in cells)
        (quoting_all if has_tab else usual).writerow(cells)
        count += 1
    return count


def _write_json(file: IO[str], header: Sequence[str], rows: Rows, as_array: bool) -> int:
    count = 0
    file.write("[\n" if as_array else "")
    for count, row in enumerate(rows, 1):
        line = _to_json({name: cell for name, cell in zip(header, row, strict=True) if cell is not ABSENT})
        file.write(("" if count == 1 else ",\n") + line if as_array else line + "\n")
    file.write("\n]\n" if as_array else "")
    return count


def _write_workbook(draft: Path, header: Sequence[str], rows: Rows, name: str) -> int:
    from xlsxwriter.exceptions import FileCreateError

    try:
        return _fill_workbook(draft, header, rows, name)
    except FileCreateError as error:
        raise error.args[0] from error  # the OSError that it wraps


def _fill_workbook(draft: Path, header: Sequence[str], rows: Rows, name: str) -> int:
    from xlsxwriter import Workbook

    with Workbook(draft, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        times = {
            kind: book.add_format({"num_format": code, "valign": "top"})
            for kind, code in _TIME_FORMATS.items()
        }
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, title in enumerate(header):
            wide = title.lower() in ("text", "evidence")
            style = {"text_wrap": wide, "valign": "top"}
            if title in ("entity", "notation"):  # as text, so that a typed 007 stays 007
                style["num_format"] = "@"
            sheet.set_column(column, column, 60 if wide else 14, book.add_format(style))
        for number, row in enumerate(chain([header], rows)):
            for column, cell in enumerate(map(_for_excel, map(_flat, row))):
                if not (isinstance(cell, str) and cell):
                    failed = sheet.write(number, column, cell, times.get(type(cell)))
                elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for markup
                    failed = sheet.write_rich_string(number, column, "<", "r", cell[2:])
                else:
                    failed = sheet.write_string(number, column, cell)
                if failed:
                    raise InputError(
                        f"{name}, row {number + 1}: Excel holds at most 1,048,576 rows and 32,767 characters "
                        "in a cell. Write a .csv or .jsonl file."
                    )
    return number


def _flat(cell: object) -> object:
    if isinstance(cell, list | tuple) and all(isinstance(item, str) for item in cell):
        return join_names(cell)
    return _to_json(cell) if isinstance(cell, list | tuple | dict) else None if cell is ABSENT else cell


def _unquoted(cell: object) -> object:
    return cell_text(cell) if isinstance(cell, datetime.timedelta) else cell


def _for_excel(cell: object) -> object:
    """Convert to text the values that Excel would alter: a long integer, `1.10`, an early or zoned date."""
    if isinstance(cell, Decimal):
        return float(cell) if str(float(cell)) == str(cell) else str(cell)
    if isinstance(cell, int) and abs(cell) >= 10**EXCEL_DIGITS:
        return str(cell)
    if getattr(cell, "tzinfo", None) or (isinstance(cell, datetime.date) and cell.year < 1900):
        return str(cell)
    return (
        cell if cell is None or isinstance(cell, int | float) or type(cell) in _TIME_FORMATS else _plain(cell)
    )


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return cell_text(value) if isinstance(value, datetime.timedelta) else str(value)


def _to_json(value: object) -> str:
    return _json_encoder().encode(value)


@cache
def _json_encoder() -> Any:
    """Unlike the standard library, simplejson writes a Decimal digit for digit."""
    import simplejson

    return simplejson.JSONEncoder(
        ensure_ascii=False, default=_plain, allow_nan=True, namedtuple_as_object=False, encoding="latin-1"
    )
