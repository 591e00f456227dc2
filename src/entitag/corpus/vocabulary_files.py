"""Reading a vocabulary from a list, a table or SKOS."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, clean_name, column_key
from entitag.corpus.columns import find_column, missing_column
from entitag.corpus.lines import extension, read_lines
from entitag.corpus.records import Record, read_records
from entitag.corpus.skos import SKOS_FORMATS, read_skos
from entitag.corpus.tag_cells import as_list, clean_names
from entitag.corpus.vocabulary import RELATIONS, Entity, Vocabulary
from entitag.errors import InputError
from entitag.files import StrPath

_COLUMNS = {
    "name": ("name", "names", "entity", "entities", "label", "pref label", "term", "tag", "tags", "subject"),
    "aliases": ("aliases", "alias", "synonyms", "alt labels", "alt label", "other names"),
    "description": ("description", "definition", "scope note"),
    "type": ("type", "kind", "category"),
    "uri": ("uri", "url", "iri"),
    "notation": ("notation", "notations"),
    "broader": ("broader", "broader term", "broader terms", "parent", "parents"),
    "narrower": ("narrower", "narrower term", "narrower terms", "children"),
    "related": ("related", "related term", "related terms", "see also"),
}


def read_vocabulary(
    path: StrPath, language: str = "english", *, excluded: Iterable[str] = (), encoding: str = "utf-8"
) -> Vocabulary:
    """Read the entities that entries can be tagged with.

    Args:
        path: A list with a name on each line (`.txt`); a table in any corpus format, with a `name` column
            and optional `aliases`, `description`, `type`, `uri`, `notation`, `broader`, `narrower` and
            `related`; or SKOS (`.ttl`, `.nt`, `.rdf`, `.xml`).
        language: The language whose SKOS labels are preferred.
        excluded: Names that are never learned, suggested or evaluated.
        encoding: The encoding of a list or table.
    """
    path, entities = Path(path), dict[str, Entity]()
    if extension(path) in SKOS_FORMATS:
        found = read_skos(path, language)
    else:
        found = map(_entity, _records(path, encoding))
    for place, entity in found:
        if entities.setdefault(entity.name, entity) != entity:
            raise InputError(f"{place}: {entity.name!r} is listed twice, with different details.")
        limits.check_size(len(entities), limits.VOCABULARY_ENTITIES, f"{path}: the vocabulary", "entities")
    if not entities:
        raise InputError(f"{path}: there are no entities. A table needs a header row with a 'name' column.")
    return Vocabulary(_linked(entities.values()), clean_names(excluded))


def _records(path: Path, encoding: str) -> Iterator[Record]:
    headers = [name for names in _COLUMNS.values() for name in names]
    if extension(path) in (".txt", ""):
        lines = list(read_lines(path, encoding, limits.DOCUMENT_BYTES))
        if not lines or not {column_key(cell) for cell in lines[0].split("\t")} > {"name"}:
            return (Record(f"{path}, line {n}", {"name": t}) for n, t in enumerate(lines, 1) if clean_name(t))
    if extension(path) == ".json":
        text = "".join(read_lines(path, encoding, limits.DOCUMENT_BYTES))
        if names := as_list(text):
            return (Record(f"{path}, item {n}", {"name": name}) for n, name in enumerate(names, 1))
    return read_records(path, headers, encoding, limit=limits.DOCUMENT_BYTES)


def _entity(record: Record) -> tuple[str, Entity]:
    try:
        cells = {field: record.cells[column] for field, column in _columns(tuple(record.cells)).items()}
        if not (names := clean_names([cells.pop("name")])):
            raise InputError("the name is empty.")
        lists = {field: _names(cells.pop(field)) for field in ("aliases", *RELATIONS) if field in cells}
        details = {field: cell_text(cell).strip() for field, cell in cells.items()}
    except InputError as error:
        raise InputError(f"{record.place}: {error}") from error
    return record.place, Entity(names[0], **lists, **details)  # type: ignore[arg-type]


@lru_cache(maxsize=100)
def _columns(header: tuple[str, ...]) -> dict[str, str]:
    columns = {field: column for field, names in _COLUMNS.items() if (column := find_column(header, names))}
    if "name" not in columns:
        raise missing_column(header, "name")
    return columns


def _names(cell: object) -> tuple[str, ...]:
    listed = as_list(cell)
    return tuple(clean_names(re.split(r"[;|\n]", cell_text(cell)) if listed is None else listed))


def _linked(entities: Collection[Entity]) -> Iterator[Entity]:
    """The entities with each link as a name: a file may give a URI, a notation or another letter case."""
    if not any(e.broader or e.narrower or e.related for e in entities):
        yield from entities
        return
    name_of = {e.notation: e.name for e in entities} | {e.name.casefold(): e.name for e in entities}
    name_of |= {key: e.name for e in entities for key in (e.uri, f"<{e.uri}>", e.name)}
    for entity in entities:
        links: dict[str, Any] = {
            relation: tuple(name_of.get(link) or name_of.get(link.casefold(), link) for link in targets)
            for relation in RELATIONS
            if (targets := getattr(entity, relation))
        }
        yield replace(entity, **links) if links else entity
