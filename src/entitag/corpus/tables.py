"""Writing rows to a file, in the format that its extension names."""

import csv
import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO, Any

from entitag.corpus.lines import extension, is_gzipped
from entitag.corpus.records import JSON_LINES
from entitag.corpus.spreadsheet import as_text
from entitag.corpus.tag_cells import join_names
from entitag.errors import InputError
from entitag.files import StrPath, atomic_path

Rows = Iterable[Sequence[object]]


def table_format(path: StrPath) -> str:
    """The format that `write_table` would give this file. Call it early, to refuse a name before the work."""
    kind = extension(Path(path))
    if kind not in (".csv", ".tsv", ".json", ".xlsx", *JSON_LINES) or str(path).endswith(".xlsx.gz"):
        raise InputError(f"{path}: unknown format. The name must end in .csv, .tsv, .jsonl, .json or .xlsx.")
    return kind


def is_json(path: StrPath) -> bool:
    """Whether the file's format can hold lists and objects."""
    return extension(Path(path)) in (".json", *JSON_LINES)


def write_table(
    path: StrPath,
    header: Sequence[str],
    rows: Rows,
    *,
    delimiter: str = ",",
    byte_order_mark: bool = False,
    escape: Callable[[str], str] = as_text,
) -> int:
    """Write rows as they come, and return their number. The file appears only when it is whole.

    Args:
        path: A CSV, TSV, JSON Lines, JSON or Excel file. Text formats may end in `.gz`.
        header: The columns' names.
        rows: Cells of text, numbers or `None`. In a table, a list of names becomes one cell.
        delimiter: What stands between the cells of a CSV file.
        byte_order_mark: Start a CSV or TSV file with one, which tells Excel that it is UTF-8.
        escape: Keeps the text of a CSV or TSV cell from being run as a formula.
    """
    kind = table_format(path)
    with atomic_path(path) as draft:
        if kind == ".xlsx":
            return _write_workbook(draft, header, rows, str(path))
        opener: Any = gzip.open if is_gzipped(Path(path)) else open
        with opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if is_json(path):
                return _write_json(file, header, rows, as_array=kind == ".json")
            file.write("\ufeff" if byte_order_mark else "")
            writer, count = csv.writer(file, delimiter="\t" if kind == ".tsv" else delimiter), -1
            for row in chain([header], rows):
                writer.writerow([escape(c) if isinstance(c, str) else c for c in map(_flat, row)])
                count += 1
            return count


def _write_json(file: IO[str], header: Sequence[str], rows: Rows, as_array: bool) -> int:
    count = 0
    file.write("[\n" if as_array else "")
    for count, row in enumerate(rows, 1):
        line = _to_json(dict(zip(header, row, strict=True)))
        file.write(("" if count == 1 else ",\n") + line if as_array else line + "\n")
    file.write("\n]\n" if as_array else "")
    return count


def _write_workbook(draft: Path, header: Sequence[str], rows: Rows, name: str) -> int:
    from xlsxwriter import Workbook

    settings = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(draft, settings) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, title in enumerate(header):
            wide = title.lower() in ("text", "evidence")
            sheet.set_column(
                column, column, 60 if wide else 14, book.add_format({"text_wrap": wide, "valign": "top"})
            )
        for number, row in enumerate(chain([header], rows)):
            for column, cell in enumerate(map(_flat, row)):
                write = sheet.write_string if isinstance(cell, str) and cell else sheet.write
                if write(number, column, cell):
                    raise InputError(
                        f"{name}, row {number + 1}: Excel holds at most 1,048,576 rows and 32,767 characters "
                        "in a cell. Write a .csv or .jsonl file."
                    )
    return number


def _flat(cell: object) -> object:
    if isinstance(cell, list | tuple) and all(isinstance(item, str) for item in cell):
        return join_names(cell)
    return _to_json(cell) if isinstance(cell, list | tuple | dict) else cell


def _plain(value: Any) -> object:
    if isinstance(value, Decimal):
        return float(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


_to_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
