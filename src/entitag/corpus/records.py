"""Files and data frames of every format as one stream of records."""

import csv
import json
import os
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, column_key
from entitag.corpus.lines import extension, read_lines
from entitag.corpus.spreadsheet import as_typed
from entitag.errors import InputError

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON_LINES = (".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_JSON = json.JSONDecoder(parse_float=Decimal)  # so that the id 1.10 is not read as 1.1


class Record(NamedTuple):
    """A row or an object, and where to find it: `entries.csv, line 12`."""

    place: str
    cells: dict[str, Any]


def source_name(source: object) -> str:
    """What messages call a source."""
    return str(source) if isinstance(source, str | os.PathLike) else "the table"


def read_records(
    source: Any,
    columns: Collection[str],
    encoding: str = "utf-8",
    sheet: str | None = None,
    limit: float = limits.CORPUS_BYTES,
) -> Iterator[Record]:
    """The records of a file, a data frame or a list of dictionaries, without empty rows.

    Args:
        source: A path, whose extension gives the format, or the data itself.
        columns: Names that the header may hold. They tell it from the titles above it.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.
        limit: The most text to read from a file.
    """
    if not isinstance(source, str | os.PathLike):
        return _objects(source_name(source), "row", enumerate(_python_rows(source), 1))
    path, keys = Path(source), {column_key(name) for name in columns}
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    if extension(path) in DELIMITED:
        return _delimited(path, keys, encoding, limit)
    if extension(path) in JSON_LINES:
        return _json_lines(path, read_lines(path, encoding, limit))
    if extension(path) == ".json":
        return _json(path, encoding)
    if extension(path) in WORKBOOKS:
        return _workbook(path, keys, sheet)
    raise InputError(f"{path}: unknown format. The name must end in .csv, .tsv, .json, .jsonl or .xlsx.")


def csv_dialect(path: Path, columns: Collection[str], encoding: str) -> dict[str, Any]:
    """The `csv` settings under which the top of a file shows the most of these columns."""
    keys = {column_key(name) for name in columns}
    top = list(islice(read_lines(path, encoding, float("inf")), limits.HEADER_ROWS))
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in top]
        known, at = _find_header(rows, keys)
        return known, len(rows[at]) if rows else 0

    delimiter = max(",;\t|" if extension(path) == ".csv" else "\t,;|", key=fit)
    header = top[_find_header([line.split(delimiter) for line in top], keys)[1]] if top else ""
    return {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in header, "strict": True}


def _delimited(path: Path, keys: set[str], encoding: str, limit: float) -> Iterator[Record]:
    dialect = csv_dialect(path, keys, encoding)
    if dialect["delimiter"] == "\t":
        # Spreadsheets quote TSV cells. Most other programs do not, and then a quote is just a character.
        try:
            for _ in csv.reader(read_lines(path, encoding, limit), **dialect):
                pass
        except csv.Error:
            dialect["quoting"] = csv.QUOTE_NONE

    def rows() -> Iterator[tuple[int, list[str]]]:
        reader, line = csv.reader(read_lines(path, encoding, limit), **dialect), 1
        try:
            for cells in reader:
                yield line, [as_typed(cell) for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: a quoted cell does not end properly ({error}). "
                'Inside quotes, write each " twice.'
            ) from error

    return _table(f"{path}, line", rows(), keys)


def _workbook(path: Path, keys: set[str], sheet: str | None) -> Iterator[Record]:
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
            sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path}: this workbook cannot be read ({error}).") from error
    known = {name: _find_header(rows[: limits.HEADER_ROWS], keys)[0] for name, rows in sheets.items()}
    best = [name for name in names if known[name] == max(known.values())]
    if len(best) > 1 and known[best[0]]:
        raise InputError(f"{path}: the sheets {best} all hold such a table. Choose one with --sheet.")
    return _table(f"{path}, row", enumerate(sheets[best[0]], 1), keys)


def _find_header(rows: Sequence[Sequence[object]], keys: set[str]) -> tuple[int, int]:
    """How many known columns the header names, and its position. With none, it is the first widest row."""
    known = [len(keys & {column_key(str(cell)[:200].strip('"\n')) for cell in row}) for row in rows]
    merit = known if any(known) else [min(2, sum(cell != "" for cell in row)) for row in rows]
    return (max(known), merit.index(max(merit))) if rows else (0, 0)


def _table(prefix: str, rows: Iterable[tuple[int, Sequence[Any]]], keys: set[str]) -> Iterator[Record]:
    filled = (row for row in rows if any(str(cell).strip() for cell in row[1]))
    if not (top := list(islice(filled, limits.HEADER_ROWS))):
        return
    _, at = _find_header([cells for _, cells in top], keys)
    titles, header = top[at][1], []
    for name in (cell_text(title).strip() for title in titles):
        while name in header:  # trailing spaces keep repeated names apart
            name += " "
        header.append(name)
    for number, cells in chain(top[at + 1 :], filled):
        if any(cells[len(header) :]):
            raise InputError(
                f"{prefix} {number}: there are {len(cells)} cells, but the header has {len(header)}. "
                "Put quotes around a cell that holds the separator."
            )
        if cells != titles:  # the header comes again where files were joined
            yield Record(
                f"{prefix} {number}", dict(zip(header, cells, strict=False)) | _absent(header, cells)
            )


def _absent(header: list[str], cells: Sequence[Any]) -> dict[str, None]:
    return dict.fromkeys(header[len(cells) :])


def _json(path: Path, encoding: str) -> Iterator[Record]:
    text = "".join(read_lines(path, encoding, limits.DOCUMENT_BYTES))
    if text.lstrip().startswith("{") and "}\n{" in text:  # JSON Lines under the name .json
        return _json_lines(path, text.split("\n"))
    items = _parse_json(text, path, 1)
    if isinstance(items, dict):
        lists = [v for v in items.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        items = lists[0] if len(lists) == 1 else [items]
    return _objects(str(path), "item", enumerate(items if isinstance(items, list) else [items], 1))


def _json_lines(path: Path, lines: Iterable[str]) -> Iterator[Record]:
    items = ((n, _parse_json(line.rstrip(), path, n)) for n, line in enumerate(lines, 1) if line.strip())
    return _objects(str(path), "line", items)


def _parse_json(text: str, path: Path, line: int) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: this is not valid JSON ({error.msg}: column {error.colno}).") from error
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON nests too deeply or has too long a number."
        ) from error


def _python_rows(source: Any) -> Iterable[Any]:
    if hasattr(source, "iter_rows"):  # polars
        return source.iter_rows(named=True)
    if hasattr(source, "notna"):  # pandas
        frame = source.reset_index() if source.index.name not in (None, *source.columns) else source
        return frame.astype(object).where(frame.notna(), None).rename(columns=str).to_dict("records")
    if not isinstance(source, Iterable):
        raise InputError(f"Expected a path, a data frame or a list of dictionaries, but got {source!r}.")
    return source


def _objects(name: str, unit: str, items: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    for number, item in items:
        if not isinstance(item, Mapping):
            raise InputError(f"{name}, {unit} {number}: expected an object with named fields.")
        if any(cell is not None for cell in item.values()):
            yield Record(f"{name}, {unit} {number}", dict(item))
