"""SKOS concepts as entities."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from entitag.corpus import limits
from entitag.corpus.lines import extension, read_bytes
from entitag.corpus.tag_cells import clean_names
from entitag.corpus.vocabulary import RELATIONS, Entity
from entitag.errors import InputError
from entitag.languages import language_code

if TYPE_CHECKING:
    from rdflib import Graph, URIRef
    from rdflib.term import Node

# JSON-LD is left out, because its parser fetches the contexts that a file names.
SKOS_FORMATS = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".skos": "xml", ".owl": "xml"}


def read_skos(path: Path, language: str) -> Iterator[tuple[str, Entity]]:
    """Every concept that is not deprecated, with its place.

    A shared label gets the URI added. Links are URIs.
    """
    from rdflib import OWL, RDF, SKOS, Graph

    code, data = language_code(language), read_bytes(path, limits.DOCUMENT_BYTES)
    try:
        graph = Graph().parse(data=data.removeprefix(b"\xef\xbb\xbf"), format=SKOS_FORMATS[extension(path)])
    except Exception as error:  # each parser has errors of its own
        raise InputError(f"{path}: this is not valid RDF: {' '.join(str(error).split())[:300]}") from error
    others = {s for kind in (SKOS.ConceptScheme, SKOS.Collection) for s in graph.subjects(RDF.type, kind)}
    retired = {s for s, flag in graph.subject_objects(OWL.deprecated) if str(flag) in ("true", "1")}
    concepts = {*graph.subjects(RDF.type, SKOS.Concept), *graph.subjects(SKOS.prefLabel)} - others - retired
    if not concepts:
        raise InputError(f"{path}: there is no skos:Concept in this file.")
    entities = [_entity(graph, concept, code, path) for concept in concepts]
    uses = Counter(entity.name for entity in entities)
    for entity in sorted(entities, key=lambda entity: (entity.name, entity.uri)):
        if uses[entity.name] > 1:
            entity = replace(
                entity, name=f"{entity.name} <{entity.uri}>", aliases=(entity.name, *entity.aliases)
            )
        yield str(path), entity


def _entity(graph: "Graph", concept: "Node", code: str, path: Path) -> Entity:
    from rdflib import RDF, RDFS, SKOS, URIRef

    def texts(*properties: "URIRef", any_language: bool = False) -> list[str]:
        """The values in the language, then those in none, then, if asked for, the others."""
        ranked = []
        for order, kind in enumerate(properties):
            for value in graph.objects(concept, kind):
                tag = (getattr(value, "language", None) or "").lower()
                rank = 0 if tag.partition("-")[0] == code else 1 if not tag else 2
                ranked.append((rank, order, tag, str(value)))
        return [text for rank, _, _, text in sorted(ranked) if rank < 2 or any_language]

    names = clean_names(texts(SKOS.prefLabel, any_language=True))
    names = names or clean_names(texts(RDFS.label, SKOS.altLabel, any_language=True))
    if not names:
        raise InputError(f"{path}: the concept <{concept}> has no skos:prefLabel.")
    aliases = clean_names(texts(SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel))
    kinds = sorted(str(kind) for kind in graph.objects(concept, RDF.type) if kind != SKOS.Concept)
    return Entity(
        names[0],
        tuple(alias for alias in aliases if alias != names[0]),
        next(iter(texts(SKOS.definition, SKOS.scopeNote)), ""),
        kinds[0].replace("#", "/").rpartition("/")[2] if kinds else "",
        str(concept) if isinstance(concept, URIRef) else "",
        next(iter(texts(SKOS.notation, any_language=True)), ""),
        *(tuple(sorted(map(str, graph.objects(concept, SKOS[relation])))) for relation in RELATIONS),
    )
