"""Writing a vocabulary as a table or as SKOS."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus.cells import URI
from entitag.corpus.formats.lines import extension
from entitag.corpus.labels import Label
from entitag.corpus.languages import first_language
from entitag.corpus.rdf import RDF_FORMATS, RDF_TYPE
from entitag.corpus.skos import DCT, OWL, SKOS
from entitag.corpus.tables import is_json, table_format, write_table
from entitag.corpus.vocabulary import LINKS, OWN_URIS, RELATIONS, Entity, Vocabulary, as_vocabulary
from entitag.errors import InputError

FIELDS = (
    "name",
    "aliases",
    "description",
    "type",
    "uri",
    "notation",
    *RELATIONS,
    "deprecated",
    "replaced_by",
)
#: What the columns of each language are called, before their `_fi`.
_TITLES = {"labels": "label", "alt_labels": "aliases", "descriptions": "description"}
_PREDICATES = {relation: SKOS + relation for relation in RELATIONS} | {"replaced_by": f"{DCT}isReplacedBy"}


def write_vocabulary(
    vocabulary: Vocabulary | Iterable[str], path: StrPath, language: str = "english", *, force: bool = False
) -> None:
    """Write entities so that `read_vocabulary` reads them back, with all languages and deprecated entities.

    Args:
        vocabulary: Names or a `Vocabulary`.
        path: A table, or SKOS as `.ttl`, `.nt` or `.rdf`. There, an entity without a URI gets a stable one.
        language: In SKOS, the language of the labels that have none of their own.
        force: Replace a file that is not entitag's own untouched output.
    """
    listed = as_vocabulary(vocabulary)
    entities = [*listed, *(entity for entity in listed.inactive if entity.deprecated)]
    if (kind := vocabulary_format(path)) in RDF_FORMATS:
        _write_skos(entities, path, RDF_FORMATS[kind], first_language(language), force)
    else:
        _write_table(entities, path, force)


def vocabulary_format(path: StrPath) -> str:
    """The format that `write_vocabulary` would give this file."""
    try:
        return extension(Path(path)) if Path(path).suffix.lower() in RDF_FORMATS else table_format(path)
    except InputError as error:
        raise InputError(f"{error} For SKOS, end it in .ttl, .nt or .rdf.") from error


def _write_table(entities: list[Entity], path: StrPath, force: bool) -> None:
    """Write a column for each field that is used and, if there are several languages, for each of those."""
    fields = [field for field in FIELDS if field == "name" or any(getattr(e, field) for e in entities)]
    by_language = [
        (field, tag)
        for field in _TITLES
        for tag in sorted({t for e in entities for t in getattr(e, field) if t})
    ]
    if len({tag for _, tag in by_language}) < 2:
        by_language = []
    # A name may be another concept's in the language that the table is read for, but a URI never is.
    uris = {entity.name: entity.uri for entity in entities if entity.uri and by_language}

    def cell(value: object) -> object:
        has_bar = isinstance(value, tuple) and any("|" in name for name in value)
        return json.dumps(value, ensure_ascii=False) if has_bar and not is_json(path) else value

    def row(entity: Entity) -> list[object]:
        entity = entity.with_links(lambda name: uris.get(name, name))
        translated = (getattr(entity, field).get(tag, "") for field, tag in by_language)
        return list(map(cell, (*(getattr(entity, field) for field in fields), *translated)))

    header = [*fields, *(f"{_TITLES[field]}_{tag}" for field, tag in by_language)]
    write_table(path, header, map(row, entities), force=force)


def _write_skos(entities: list[Entity], path: StrPath, syntax: str, language: str, force: bool) -> None:
    from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

    nodes = {entity.name: _node(entity.stable_uri) for entity in entities}

    def facts(entity: Entity) -> Iterator[tuple[str, Any]]:
        yield RDF_TYPE, NamedNode(f"{SKOS}Concept")
        if entity.type:
            yield RDF_TYPE, NamedNode(f"{OWN_URIS}type/{quote(entity.type, safe='')}")
        for kind, labels in _texts(entity, "" if language == "mul" else language).items():
            yield from ((SKOS + kind, Literal(text, language=tag or None)) for tag, text in labels)
        if entity.notation:
            yield f"{SKOS}notation", Literal(entity.notation)
        if entity.deprecated:
            yield f"{OWL}deprecated", Literal(True)
        for link in LINKS:
            targets = (to for to in getattr(entity, link) if to in nodes or URI.fullmatch(to))
            yield from ((_PREDICATES[link], nodes.get(to) or _node(to)) for to in targets)

    triples = (Triple(nodes[e.name], NamedNode(kind), value) for e in entities for kind, value in facts(e))
    prefixes = {"skos": SKOS, "owl": OWL, "dct": DCT}
    try:
        data = serialize(triples, format=getattr(RdfFormat, syntax), prefixes=prefixes)
    except ValueError as error:
        raise InputError(f"{path}: this vocabulary cannot be written as SKOS: {error}") from error
    with output_path(path, force) as draft:
        draft.write_bytes(data or b"")


def _texts(entity: Entity, language: str) -> dict[str, list[Label]]:
    """An entity's labels and notes by their SKOS property. Those that have no language get this one."""

    def with_own(tagged: dict[str, str], own: str) -> list[Label]:
        is_new = own and own not in tagged.values()
        return [*tagged.items(), *([("" if language in tagged else language, own)] if is_new else [])]

    alt_labels = [(tag or language, text) for tag, texts in entity.alt_labels.items() for text in texts]
    written = {entity.label, *entity.labels.values(), *(text for _, text in alt_labels)}
    is_bare_uri = entity.deprecated and entity.name == entity.uri
    notes = {tag: note for tag, note in entity.descriptions.items() if tag or note != entity.description}
    return {
        "prefLabel": with_own(entity.labels, "" if is_bare_uri else entity.label),
        "altLabel": alt_labels + [(language, alias) for alias in entity.aliases if alias not in written],
        "definition": with_own(notes, entity.description),
    }


def _node(uri: str) -> Any:
    """The URI as an RDF node. Characters that RDF forbids are quoted, and a mere id gets a prefix."""
    from pyoxigraph import NamedNode

    for spelled in (uri, quote(uri, safe="%/:?#[]@!$&'()*+,;=")):
        with suppress(ValueError):
            return NamedNode(spelled)
    return NamedNode(OWN_URIS + quote(uri, safe=""))
