"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.formats.interface import Format, Record, Source, object_records
from entitag.corpus.formats.json_entries import entries_path
from entitag.corpus.formats.lines import read_lines
from entitag.errors import InputError

_JSON = json.JSONDecoder(parse_float=Decimal)  # so that the id 1.10 is not read as 1.1


class JsonLines(Format):
    """An object on each line."""

    name = "jsonl"
    extensions = (".jsonl", ".ndjson")

    def records(self, source: Source) -> Iterator[Record]:
        return _line_records(source.path, source.lines())


class JsonFile(Format):
    """A list of objects, an object that holds such a list, or one object."""

    name = "json"
    extensions = (".json",)

    def records(self, source: Source) -> Iterator[Record]:
        path = source.path
        text = "".join(read_lines(path, source.encoding, limits.DOCUMENT_BYTES))
        if text.lstrip().startswith("{") and "}\n{" in text:  # JSON Lines under the name .json
            return _line_records(path, text.split("\n"))
        items = parse_json(text, path)
        for key in entries_path(items, source):
            items = items[key]
        return object_records(path, "item", enumerate(items if isinstance(items, list) else [items], 1))


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """The value of some JSON that starts at this line of a file."""
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: this is not valid JSON ({error.msg}: column {error.colno}).") from error
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON nests too deeply or has too long a number."
        ) from error


def _line_records(path: Path, lines: Iterable[str]) -> Iterator[Record]:
    items = ((n, parse_json(line.rstrip(), path, n)) for n, line in enumerate(lines, 1) if line.strip())
    return object_records(path, "line", items)
