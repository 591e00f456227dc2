"""Reading a vocabulary from lists, tables and SKOS."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from entitag._util.files import StrPath
from entitag._util.garbage import no_garbage_collection
from entitag.corpus import limits
from entitag.corpus.cells import URI, cell_text, column_key, is_ticked, missing_column
from entitag.corpus.columns import find_column
from entitag.corpus.concepts import Concept, as_entities, joined
from entitag.corpus.formats import annif
from entitag.corpus.formats.interface import Record, Source, WantedColumns
from entitag.corpus.formats.json_files import parse_json
from entitag.corpus.formats.lines import extension
from entitag.corpus.formats.records import installed_formats, read_records
from entitag.corpus.labels import Label, as_tag, best_first
from entitag.corpus.languages import first_language
from entitag.corpus.rdf import RDF_FORMATS
from entitag.corpus.skos import read_skos
from entitag.corpus.tag_cells import as_list, checked_name, clean_names
from entitag.corpus.vocabulary import LINKS, Vocabulary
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
    "deprecated": ("deprecated",),
    "replaced_by": ("replaced by", "is replaced by"),
}
_KEYS = {column_key(name) for names in _COLUMNS.values() for name in names}
_IN_LANGUAGE = re.compile(
    r"(?:(?P<name>pref ?_?label|label|name)|(?P<aliases>aliases|alt ?_?labels?)|description|definition)"
    r"[ _@](?P<language>[a-z]{2,3}(?:[-_][a-z\d]{1,8})*)",
    re.IGNORECASE,
)
_WANTED = WantedColumns(lambda name: column_key(name) in _KEYS or bool(_IN_LANGUAGE.fullmatch(name)), "name")


def read_vocabulary(
    path: StrPath | Iterable[StrPath],
    language: str = "english",
    *,
    excluded: Iterable[str] = (),
    encoding: str = "utf-8",
) -> Vocabulary:
    """Read the entities that entries can be tagged with.

    Args:
        path: A list with a name on each line (`.txt`); a table in any corpus format, with a `name` column
            and optional `aliases`, `description`, `type`, `uri`, `notation`, `broader`, `narrower` and
            `related`; one of Annif's tables; or SKOS (`.ttl`, `.nt`, `.rdf`, `.xml`). Or a list of such
            files: where two have the same entity, the first one's details stand and the later one adds to
            them.
        language: The language whose labels are the names. Those of other languages are kept beside them.
            Of several it is the first, and for "auto" it is English.
        excluded: Names that are never learned, suggested or evaluated.
        encoding: The encoding of a list or table.
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))
    if not paths:
        raise InputError("The list of vocabulary files is empty.")
    language = first_language(language)
    with no_garbage_collection():
        if len(paths) == 1 and (names := _plain_names(_source(paths[0], encoding))):
            return Vocabulary(names, clean_names(excluded))
        concepts = joined([_read_file(path, language, encoding) for path in paths])
        _check_size(len(concepts), paths[-1])
        return Vocabulary(as_entities(concepts, language), clean_names(excluded))


def vocabulary_paths(given: object) -> list[Path]:
    """Return the files that a `vocabulary` argument names, or an empty list if it names entities.

    A list is taken for files only if each item is a path, or ends in the extension of a known format.
    """
    if isinstance(given, str | os.PathLike):
        return [Path(given)]
    if not (given and isinstance(given, list | tuple)):
        return []
    endings = {
        *RDF_FORMATS,
        *(end for kind in installed_formats().offers.values() for end in kind.extensions),
    }
    endings.discard("")

    def is_file(item: object) -> bool:
        return isinstance(item, os.PathLike) or (isinstance(item, str) and extension(Path(item)) in endings)

    return list(map(Path, given)) if all(map(is_file, given)) else []


def _read_file(path: Path, language: str, encoding: str) -> list[Concept]:
    if extension(path) in RDF_FORMATS:
        return read_skos(path, language)
    if names := _plain_names(source := _source(path, encoding)):
        return list(map(Concept, names))
    concepts: dict[tuple[str, str], Concept] = {}
    for concept in _rows(source, language):
        name = concept.name or next((text for _, text in concept.labels), concept.uri)
        if concepts.setdefault((name, concept.uri), concept) != concept:
            raise InputError(f"{concept.place}: {name!r} is listed twice, with different details.")
        _check_size(len(concepts), path)
    if not any(concept.names or concept.links for concept in concepts.values()):
        raise _no_entities(path)
    return list(concepts.values())


def _check_size(n_concepts: int, path: Path) -> None:
    if n_concepts > limits.VOCABULARY_ENTITIES:
        raise limits.exceeded(limits.VOCABULARY_ENTITIES, f"{path}: the vocabulary", "entities")


def _no_entities(path: Path) -> InputError:
    return InputError(f"{path}: there are no entities. A table needs a header row with a 'name' column.")


def _source(path: Path, encoding: str) -> Source:
    return Source(path, _WANTED, encoding, limit=limits.DOCUMENT_BYTES)


def _plain_names(source: Source) -> list[str] | None:
    """The distinct names in a file that has only a name on each line, or a JSON list of names."""
    items: Iterable[object]
    if _is_name_per_line(source):
        unit, items = "line", source.lines()
    elif source.extension == ".json" and re.match(r'\s*\[\s*"', text := "".join(source.lines())):
        unit, items = "item", as_list(text) or parse_json(text, source.path)
    else:
        return None
    names: dict[str, None] = {}
    for number, item in enumerate(items, 1):
        try:
            if name := checked_name(cell_text(item)):
                names[name] = None
            elif unit == "item":
                raise InputError("the name is empty.")
        except InputError as error:
            raise InputError(f"{source.path}, {unit} {number}: {error}") from error
        _check_size(len(names), source.path)
    if not names:
        raise _no_entities(source.path)
    return list(names)


def _is_name_per_line(source: Source) -> bool:
    if source.extension not in (".txt", "") or annif.is_subject_table(source):
        return False
    titles = source.top[0].split("\t") if source.top else []
    return not (len(titles) > 1 and any(map(_WANTED.is_known, titles)))


def _records(source: Source) -> Iterable[Record]:
    if source.extension in (".txt", ".tsv", "") and annif.is_subject_table(source):
        return annif.subject_records(source)
    return read_records(source)


def _rows(source: Source, language: str) -> Iterator[Concept]:
    for record in _records(source):
        try:
            concept = _concept(record.cells, language)
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from error
        concept.place = record.place
        if concept.names or URI.fullmatch(concept.uri):
            yield concept


def _concept(row: dict[str, Any], language: str) -> Concept:
    """Convert a table's row to a concept. As in Annif, a row with a URI and no label is deprecated."""
    columns, by_language = _columns(tuple(row))
    cells = {field: row[column] for field, column in columns.items()}

    def text(field: str) -> str:
        return cell_text(cells[field]).strip() if field in cells else ""

    concept = Concept(
        uri=text("uri").removeprefix("<").removesuffix(">"),
        type=text("type"),
        notation=text("notation"),
        links={link: targets for link in LINKS if link in cells and (targets := _names(cells[link]))},
    )
    for field, tag, column in by_language:
        if field == "aliases":
            concept.alt_labels += [(tag, alias) for alias in _names(row[column])]
        elif field == "name":
            concept.labels += [(tag, label) for label in clean_names([row[column]])]
        elif note := cell_text(row[column]).strip():
            concept.notes.append((tag, note))
    concept.labels, concept.notes = best_first(concept.labels, language), best_first(concept.notes, language)
    concept.name = checked_name(text("name"))
    if (
        concept.labels
        and (label := concept.name.removesuffix(f" <{concept.uri}>")) in dict(concept.labels).values()
    ):
        concept.name = label  # in another language, it may need no URI to tell it from others
    concept.alt_labels[:0] = _untagged(_names(cells.get("aliases")), concept.labels + concept.alt_labels)
    concept.notes[:0] = _untagged([text("description")], concept.notes)
    is_marked = "deprecated" in cells and is_ticked(cells["deprecated"], columns["deprecated"])
    concept.deprecated = is_marked or "replaced_by" in concept.links
    if not concept.names:
        if "name" in cells and not (concept.deprecated and concept.uri):
            raise InputError("the name is empty.")
        concept.deprecated = True
    return concept


def _untagged(texts: Iterable[str], tagged: list[Label]) -> list[Label]:
    """The texts of a column without a language, except those that a column with one repeats."""
    repeated = {text for _, text in tagged}
    return [("", text) for text in texts if text and text not in repeated]


@lru_cache(maxsize=100)
def _columns(header: tuple[str, ...]) -> tuple[dict[str, str], list[tuple[str, str, str]]]:
    """Return the columns by field, and a (field, language, column) for each that has a language."""
    columns = {field: column for field, names in _COLUMNS.items() if (column := find_column(header, names))}
    by_language = [
        ("name" if found["name"] else "aliases" if found["aliases"] else "description", as_tag(tag), column)
        for column in header
        if (found := _IN_LANGUAGE.fullmatch(column.strip())) and (tag := found["language"])
    ]
    if "name" not in columns and not any(field == "name" for field, _, _ in by_language):
        raise missing_column(header, "name")
    return columns, by_language


def _names(cell: object) -> tuple[str, ...]:
    if cell is None or cell == "":
        return ()
    listed = as_list(cell)
    return tuple(clean_names(re.split(r"[;|\n]", cell_text(cell)) if listed is None else listed))
