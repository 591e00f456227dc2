"""Reading a vocabulary from a list, a table or SKOS."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from entitag._util.files import StrPath
from entitag.corpus import limits
from entitag.corpus.cells import cell_text, clean_name, column_key, missing_column
from entitag.corpus.columns import find_column
from entitag.corpus.formats import annif
from entitag.corpus.formats.interface import Record, Source, WantedColumns
from entitag.corpus.formats.lines import extension
from entitag.corpus.formats.records import read_records
from entitag.corpus.labels import LabelChooser
from entitag.corpus.skos import SKOS_FORMATS, read_skos
from entitag.corpus.tag_cells import as_list, clean_names
from entitag.corpus.vocabulary import RELATIONS, Entity, Vocabulary
from entitag.errors import InputError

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
_KEYS = {column_key(name) for names in _COLUMNS.values() for name in names}
_IN_LANGUAGE = re.compile(r"(?:pref ?_?label|label|name)[ _@]([a-z]{2}(?:[-_][a-z]{2,4})?)", re.IGNORECASE)
_WANTED = WantedColumns(lambda name: column_key(name) in _KEYS or bool(_IN_LANGUAGE.fullmatch(name)), "name")


def read_vocabulary(
    path: StrPath, language: str = "english", *, excluded: Iterable[str] = (), encoding: str = "utf-8"
) -> Vocabulary:
    """Read the entities that entries can be tagged with.

    Args:
        path: A list with a name on each line (`.txt`); a table in any corpus format, with a `name` column
            and optional `aliases`, `description`, `type`, `uri`, `notation`, `broader`, `narrower` and
            `related`; one of Annif's tables; or SKOS (`.ttl`, `.nt`, `.rdf`, `.xml`).
        language: The language whose labels are preferred.
        excluded: Names that are never learned, suggested or evaluated.
        encoding: The encoding of a list or table.
    """
    path, entities = Path(path), dict[tuple[str, str], Entity]()
    if extension(path) in SKOS_FORMATS:
        found: Iterable[tuple[str, Entity]] = read_skos(path, language)
    else:
        found = _listed_entities(Source(path, _WANTED, encoding, limit=limits.DOCUMENT_BYTES), language)
    for place, entity in found:
        if entities.setdefault((entity.name, entity.uri), entity) != entity:
            raise InputError(f"{place}: {entity.name!r} is listed twice, with different details.")
        limits.check_size(len(entities), limits.VOCABULARY_ENTITIES, f"{path}: the vocabulary", "entities")
    if not entities:
        raise InputError(f"{path}: there are no entities. A table needs a header row with a 'name' column.")
    return Vocabulary(_linked(_with_unique_names(entities.values())), clean_names(excluded))


def _records(source: Source) -> Iterable[Record]:
    path = source.path
    if source.extension in (".txt", ".tsv", ""):
        lines = list(source.lines())
        if annif.is_subject_table(lines):
            return annif.subject_records(path, lines)
        titles = source.top[0].split("\t") if source.top else []
        if source.extension != ".tsv" and not (len(titles) > 1 and any(map(_WANTED.is_known, titles))):
            return (Record(f"{path}, line {n}", {"name": t}) for n, t in enumerate(lines, 1) if clean_name(t))
    if source.extension == ".json" and re.match(r'\s*\[\s*"', text := "".join(source.lines())):
        return (Record(f"{path}, item {n}", {"name": name}) for n, name in enumerate(as_list(text) or [], 1))
    return read_records(source)


def _listed_entities(source: Source, language: str) -> Iterator[tuple[str, Entity]]:
    chooser = LabelChooser(language)
    for record in _records(source):
        try:
            if entity := _entity(record.cells, chooser):
                yield record.place, entity
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from error


def _entity(row: dict[str, Any], chooser: LabelChooser) -> Entity | None:
    """Read a row's entity. With a column per language, a row without labels is deprecated, and gives None."""
    columns, languages = _columns(tuple(row))
    cells = {field: row[column] for field, column in columns.items()}
    lists = {field: _names(cells.pop(field)) for field in ("aliases", *RELATIONS) if field in cells}
    if languages:
        labels = [(tag, text) for tag, column in languages.items() for text in clean_names([row[column]])]
        if not (names := chooser.best_first(labels)):
            return None
        others = (text for text in chooser.in_language(labels) if text != names[0])
        lists["aliases"] = tuple(dict.fromkeys([*lists.get("aliases", ()), *others]))
    elif not (names := clean_names([cells.pop("name")])):
        raise InputError("the name is empty.")
    details = {field: cell_text(cell).strip() for field, cell in cells.items()}
    details["uri"] = details.get("uri", "").removeprefix("<").removesuffix(">")
    return Entity(names[0], **lists, **details)  # type: ignore[arg-type]


@lru_cache(maxsize=100)
def _columns(header: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the columns by field and, if there is no name column, the label columns by language."""
    columns = {field: column for field, names in _COLUMNS.items() if (column := find_column(header, names))}
    if "name" in columns:
        return columns, {}
    if languages := {found[1]: name for name in header if (found := _IN_LANGUAGE.fullmatch(name.strip()))}:
        return columns, languages
    raise missing_column(header, "name")


def _with_unique_names(entities: Collection[Entity]) -> list[Entity]:
    """Append the URI to each name that several entities share, and keep the plain name as an alias."""
    uses = Counter(entity.name for entity in entities)
    return [
        replace(e, name=f"{e.name} <{e.uri}>", aliases=(e.name, *e.aliases))
        if uses[e.name] > 1 and e.uri
        else e
        for e in entities
    ]


def _names(cell: object) -> tuple[str, ...]:
    listed = as_list(cell)
    return tuple(clean_names(re.split(r"[;|\n]", cell_text(cell)) if listed is None else listed))


def _linked(entities: Collection[Entity]) -> Iterator[Entity]:
    """Resolve each link to an entity's name. A file may give it as a URI, a notation or in another case."""
    if not any(e.broader or e.narrower or e.related for e in entities):
        yield from entities
        return
    name_of = {e.notation: e.name for e in entities} | {e.name.casefold(): e.name for e in entities}
    name_of |= {key: e.name for e in entities for key in (e.uri, f"<{e.uri}>", e.name)}
    for entity in entities:
        yield entity.with_links(lambda link: name_of.get(link) or name_of.get(link.casefold(), link))
