"""A folder with a file for each entry: notes, or Annif's full-text corpora."""

import re
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.formats.annif import listed_subjects
from entitag.corpus.formats.interface import Format, Record, Source
from entitag.corpus.formats.json_files import parse_json
from entitag.corpus.formats.lines import extension, read_lines
from entitag.errors import InputError

TEXTS = (".txt", ".md", ".markdown")
SUBJECT_LISTS = (".tsv", ".key")  # in the order that Annif prefers them
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HASHTAG, _PLACEHOLDER = re.compile(r"(?<=[ \[,])#(?=\w)"), "\ue000"  # YAML would take `#otter` for a comment
_LISTS = {"tags", "tag", "keywords", "categories", "topics", "subjects", "labels"}


class FolderOfFiles(Format):
    """Text, Markdown and JSON files at any depth. An entry's id is its file's path in the folder."""

    name = "folder"
    beyond_values = "nested front matter"

    def recognises(self, source: Source) -> bool:
        return source.path.is_dir()

    def records(self, source: Source) -> Iterator[Record]:
        files = _visible_files(source.path)
        size = sum(path.stat().st_size for path in files if extension(path) in (*TEXTS, ".json"))
        limits.check_size(size, limits.CORPUS_BYTES, f"{source.path}: the folder", "bytes")
        by_stem = {(path.with_suffix(""), extension(path)): path for path in files}
        unread, entries = dict.fromkeys(files), {}

        def take(stem: Path, *kinds: str) -> Path | None:
            found = [by_stem[stem, kind] for kind in kinds if (stem, kind) in by_stem]
            for path in found:
                unread.pop(path, None)
            return next(iter(found), None)

        for path in (path for path in files if extension(path) in TEXTS):
            del unread[path]
            entries[path] = cells = _note(path, source)
            if sidecar := take(path.with_suffix(""), *SUBJECT_LISTS):
                cells["subjects"] = listed_subjects(_text(sidecar, source))
            if sidecar := take(path.with_suffix(""), ".json"):
                cells |= _document(sidecar, source) | cells
        for path in (path for path in files if path in unread and extension(path) == ".json"):
            if any(map(source.columns.is_known, cells := _document(path, source))):
                entries[path] = cells
                del unread[path]
        if not entries:
            raise InputError(f"{source.path}: this folder has no .txt, .md or .json file with an entry.")
        if unread:
            warnings.warn(
                f"{source.path}: files that are no entry were skipped: {len(unread):,}, such as "
                f"{next(iter(unread)).name}.",
                stacklevel=2,
            )
        # All entries get all columns, so that the same one holds the tags of each.
        columns = dict.fromkeys(name for cells in entries.values() for name in cells)
        for path, cells in entries.items():
            entry_id = cells.get("document_id") or path.relative_to(source.path).as_posix()
            yield Record(str(path), {"id": None, **columns, **cells} | {"id": entry_id})


def _visible_files(folder: Path) -> list[Path]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [folder / path for path in paths if not any(part.startswith(".") for part in path.parts)]


def _text(path: Path, source: Source) -> str:
    return "".join(read_lines(path, source.encoding, limits.LINE_CHARACTERS))


def _document(path: Path, source: Source) -> dict[str, Any]:
    """Read the fields of a JSON file, including those that Annif nests under `metadata`."""
    text = _text(path, source)
    fields = parse_json(text, path) if text.strip() else {}
    if not isinstance(fields, dict):
        return {}
    metadata = fields.pop("metadata", None)
    return _with_body((metadata if isinstance(metadata, dict) else {}) | fields)


def _note(path: Path, source: Source) -> dict[str, Any]:
    text, fields = _text(path, source), {}
    if found := _FRONT_MATTER.match(text):
        try:
            parsed = tomllib.loads(found[2]) if found[1] == "+++" else _yaml(found[2]) or {}
            if isinstance(parsed, dict):  # anything else is text between two rules
                text, fields = text[found.end() :], dict(_plain_fields(parsed))
        except (ValueError, RecursionError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{path}: the front matter cannot be read ({cause}).") from error
    return _with_body(fields | {"text": text.strip()})


def _with_body(fields: dict[str, Any]) -> dict[str, Any]:
    """Rename the field `text` to `body`, since a column named `text` would be read without the title."""
    return {"body" if name == "text" else name: value for name, value in fields.items()}


def _yaml(text: str) -> object:
    """Parse YAML with every value kept as text, so that `007` and `no` are not converted."""
    import yaml

    try:
        return yaml.load(_HASHTAG.sub(_PLACEHOLDER, text), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _plain_fields(fields: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """Yield the front matter's fields that are not nested. Tags are split at commas, and lose their `#`."""
    for name, value in fields.items():
        name, items = name.lower(), value if isinstance(value, list) else [value]
        if any(isinstance(item, list | dict) for item in items):
            if name in _LISTS:
                raise ValueError(f"its {name} are nested; put quotes around each")
            continue
        items = [str(item).replace(_PLACEHOLDER, "#") for item in items]
        if name in _LISTS:
            items = items if isinstance(value, list) else re.split(r"[,;]|\s(?=#)", items[0])
            yield name, [item.strip().removeprefix("#") for item in items if item not in ("~", "null")]
        else:
            yield name, items if isinstance(value, list) else items[0]
