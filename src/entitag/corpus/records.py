"""Files and data frames of every format as one stream of records."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import cell_text
from entitag.corpus.grids import delimited_rows, find_header, workbook_rows
from entitag.corpus.lines import extension, read_lines
from entitag.errors import InputError

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
JSON_LINES = (".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_JSON = json.JSONDecoder(parse_float=Decimal)  # so that the id 1.10 is not read as 1.1


class Record(NamedTuple):
    """A row or an object, and where to find it: `entries.csv, line 12`."""

    place: str
    cells: dict[str, Any]
    unwritten: Sequence[str] = ()  # the columns after the end of a short row


def source_name(source: object) -> str:
    """What messages call a source."""
    return str(source) if isinstance(source, str | os.PathLike) else "the table"


def read_records(
    source: Any,
    columns: Collection[str],
    encoding: str = "utf-8",
    sheet: str | None = None,
    limit: float = limits.CORPUS_BYTES,
    errors: str = "strict",
) -> Iterator[Record]:
    """The records of a file, a data frame or a list of dictionaries, without empty rows.

    Args:
        source: A path, whose extension gives the format, or the data itself.
        columns: Names that the header may hold. They tell it from the titles above it.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.
        limit: The most text to read from a file.
        errors: What to do about bytes that are not in the encoding, as for `open`.
    """
    if not isinstance(source, str | os.PathLike):
        return _objects(source_name(source), "row", enumerate(_python_rows(source), 1))
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    lines = partial(read_lines, path, encoding, limit, errors)
    if extension(path) in DELIMITED:
        return _table(f"{path}, line", delimited_rows(path, lines, columns), columns)
    if extension(path) in JSON_LINES:
        return _json_lines(path, lines())
    if extension(path) == ".json":
        return _json(path, encoding)
    if extension(path) in WORKBOOKS:
        return _table(f"{path}, row", workbook_rows(path, columns, sheet), columns)
    raise InputError(f"{path}: unknown format. The name must end in .csv, .tsv, .json, .jsonl or .xlsx.")


def _table(
    prefix: str, rows: Iterable[tuple[int, Sequence[Any]]], columns: Collection[str]
) -> Iterator[Record]:
    filled = (row for row in rows if any(str(cell).strip() for cell in row[1]))
    if not (top := list(islice(filled, limits.HEADER_ROWS))):
        return
    _, at = find_header([cells for _, cells in top], columns)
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
                f"{prefix} {number}", dict(zip_longest(header, cells[: len(header)])), header[len(cells) :]
            )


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
