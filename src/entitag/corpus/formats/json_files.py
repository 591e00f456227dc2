"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from entitag.corpus import limits
from entitag.corpus.formats.interface import Edit, Format, Record, Source, object_records
from entitag.corpus.formats.json_entries import entries_path
from entitag.corpus.formats.json_splicing import DECODER, JsonStyle, members, relisted
from entitag.corpus.formats.lines import read_lines
from entitag.corpus.formats.splicing import line_parts, raw_lines, write_lines, write_text
from entitag.corpus.nested import with_cells
from entitag.errors import InputError


class JsonLines(Format):
    """An object on each line."""

    name = "jsonl"
    extensions = (".jsonl", ".ndjson")
    is_table = True

    def records(self, source: Source) -> Iterator[Record]:
        return _line_records(source.path, source.lines())

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        write_lines(source, edits, partial(_edited_objects, style=JsonStyle.of(raw_lines(source))), file)


class JsonFile(Format):
    """A list of objects, an object that holds such a list, or one object."""

    name = "json"
    extensions = (".json",)
    is_table = True

    def records(self, source: Source) -> Iterator[Record]:
        path = source.path
        text = "".join(read_lines(path, source.encoding, limits.DOCUMENT_BYTES))
        if _has_lines(text):
            return _line_records(path, text.split("\n"))
        items = parse_json(text, path)
        for key in entries_path(items, source):
            items = items[key]
        return object_records(path, "item", enumerate(items if isinstance(items, list) else [items], 1))

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        mark, text, ending = line_parts("".join(raw_lines(source)))
        if _has_lines(text):
            return JsonLines().write(source, edits, file)
        path = entries_path(parse_json(text, source.path), source)
        return write_text(
            source, [mark, _edited_document(text, path, edits, JsonStyle.of([text])), ending], file
        )


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """Parse JSON text that starts at this line of a file. An error names the file and the line."""
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: this is not valid JSON ({error.msg}: column {error.colno}).") from error
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise InputError(
            f"{path}, line {line}: the JSON nests too deeply or has too long a number."
        ) from error


def _line_records(path: Path, lines: Iterable[str]) -> Iterator[Record]:
    items = ((n, parse_json(line, path, n)) for n, line in enumerate(map(str.rstrip, lines), 1) if line)
    return object_records(path, "line", items)


def _has_lines(text: str) -> bool:
    """Whether a `.json` file is really JSON Lines."""
    return text.lstrip().startswith("{") and any(f"}}{ending}{{" in text for ending in ("\n", "\r\n", "\r"))


def _edited_document(text: str, path: Sequence[str], edits: Sequence[Edit], style: JsonStyle) -> str:
    """Apply edits to the text of a JSON document. `path` holds the keys that lead to its list of entries."""
    if not path and text.lstrip().startswith("{"):
        return _edited_objects(text, edits[0], style)[0]
    own = [member._replace(value=None) for member in members(text)]
    if path:
        inner = {member.key: member for member in own}[path[0]]
        edited = _edited_document(text[inner.value_start : inner.end], path[1:], edits, style)
        return text[: inner.value_start] + edited + text[inner.end :]
    by_position = {edit.record.number - 1: edit for edit in edits}

    def items() -> Iterator[tuple[int, str]]:
        for position, member in enumerate(own):
            old, edit = text[member.start : member.end], by_position.get(position)
            yield from ((position, item) for item in (_edited_objects(old, edit, style) if edit else [old]))

    return relisted(text, own, items(), text[own[0].start : own[0].end])


def _edited_objects(text: str, edit: Edit, style: JsonStyle) -> list[str]:
    """Apply an edit to the text of one object, and return the text of each object that replaces it."""
    fields = DECODER.decode(text)
    return [style.spliced(text, with_cells(fields, cells, edit.record)) for cells in edit.rows]
