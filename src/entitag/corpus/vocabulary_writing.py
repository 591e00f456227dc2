"""Writing a vocabulary as a table or as SKOS."""

import json
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus.formats.lines import extension
from entitag.corpus.languages import language_tag
from entitag.corpus.skos import SKOS_FORMATS
from entitag.corpus.tables import is_json, table_format, write_table
from entitag.corpus.vocabulary import OWN_URIS, RELATIONS, Vocabulary, as_vocabulary
from entitag.errors import InputError

FIELDS = ("name", "aliases", "description", "type", "uri", "notation", *RELATIONS)


def write_vocabulary(
    vocabulary: Vocabulary | Iterable[str], path: StrPath, language: str = "english", *, force: bool = False
) -> None:
    """Write entities so that `read_vocabulary` reads them back.

    Args:
        vocabulary: Names or a `Vocabulary`.
        path: A table, or SKOS as `.ttl`, `.nt` or `.rdf`. There, an entity without a URI gets a stable one.
        language: The language of the labels in SKOS.
        force: Replace a file that is not entitag's own untouched output.
    """
    entities = as_vocabulary(vocabulary)
    if (kind := vocabulary_format(path)) in SKOS_FORMATS:
        _write_skos(entities, path, SKOS_FORMATS[kind], language_tag(language), force)
        return

    def cell(value: str | tuple[str, ...]) -> object:
        has_bar = isinstance(value, tuple) and any("|" in name for name in value)
        return json.dumps(value, ensure_ascii=False) if has_bar and not is_json(path) else value

    used = [field for field in FIELDS if field == "name" or any(getattr(e, field) for e in entities)]
    write_table(
        path, used, ([cell(getattr(entity, field)) for field in used] for entity in entities), force=force
    )


def vocabulary_format(path: StrPath) -> str:
    """The format that `write_vocabulary` would give this file."""
    try:
        return extension(Path(path)) if Path(path).suffix.lower() in SKOS_FORMATS else table_format(path)
    except InputError as error:
        raise InputError(f"{error} For SKOS, end it in .ttl, .nt or .rdf.") from error


def _write_skos(vocabulary: Vocabulary, path: StrPath, syntax: str, language: str, force: bool) -> None:
    from rdflib import RDF, SKOS, Graph, Literal, URIRef

    graph, tag = Graph(), None if language == "mul" else language
    concepts = {
        e.name: URIRef(quote(e.stable_uri, safe="%/:?#[]@!$&'()*+,;="))
        if _needs_quoting(e.stable_uri)
        else URIRef(e.stable_uri)
        for e in vocabulary
    }
    for entity in vocabulary:
        facts = [(RDF.type, SKOS.Concept), (SKOS.prefLabel, Literal(entity.label, tag))]
        facts += [(SKOS.altLabel, Literal(alias, tag)) for alias in entity.aliases if alias != entity.label]
        if entity.description:
            facts.append((SKOS.definition, Literal(entity.description, tag)))
        if entity.notation:
            facts.append((SKOS.notation, Literal(entity.notation)))
        if entity.type:
            facts.append((RDF.type, URIRef(f"{OWN_URIS}type/{quote(entity.type, safe='')}")))
        for relation in RELATIONS:
            facts += [
                (SKOS[relation], concepts[name]) for name in getattr(entity, relation) if name in concepts
            ]
        for predicate, value in facts:
            graph.add((concepts[entity.name], predicate, value))
    with output_path(path, force) as draft:
        draft.write_bytes(graph.serialize(format=syntax, encoding="utf-8"))


def _needs_quoting(uri: str) -> bool:
    """Whether the URI has a character that RDF does not allow in an IRI."""
    return not set(uri).isdisjoint('<>" {}|\\^`')
