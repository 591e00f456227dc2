"""SKOS concepts as entities."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from entitag.corpus import limits
from entitag.corpus.formats.lines import extension, read_bytes
from entitag.corpus.labels import Label, LabelChooser
from entitag.corpus.tag_cells import clean_names
from entitag.corpus.vocabulary import RELATIONS, Entity
from entitag.errors import InputError

# JSON-LD is left out, because its parser fetches the contexts that a file names.
SKOS_FORMATS = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".skos": "xml", ".owl": "xml"}
_XL = "http://www.w3.org/2008/05/skos-xl#"
_ISO_25964 = "http://purl.org/iso25964/skos-thes#"


def read_skos(path: Path, language: str) -> Iterator[tuple[str, Entity]]:
    """Yield (path, entity) for each concept that has a label and is not deprecated. Links stay URIs."""
    from rdflib import Graph

    data, graph = read_bytes(path, limits.DOCUMENT_BYTES), Graph()
    try:  # as a stream, so that XML is decoded as it declares
        graph.parse(io.BytesIO(data.removeprefix(b"\xef\xbb\xbf")), format=SKOS_FORMATS[extension(path)])
    except Exception as error:  # each parser has errors of its own
        raise InputError(f"{path}: this is not valid RDF: {' '.join(str(error).split())[:300]}") from error
    chooser = LabelChooser(language)
    entities = {concept: _entity(graph, concept, chooser) for concept in _concepts(graph)}
    unlabelled = sorted(str(concept) for concept, entity in entities.items() if entity is None)
    if len(unlabelled) == len(entities):
        raise InputError(f"{path}: there is no skos:Concept with a label in this file.")
    if unlabelled:
        warnings.warn(
            f"{path}: concepts without a label were skipped: {len(unlabelled):,}, such as <{unlabelled[0]}>.",
            stacklevel=3,
        )
    for entity in sorted(filter(None, entities.values()), key=lambda entity: (entity.name, entity.uri)):
        yield str(path), entity


def _concepts(graph: Any) -> set[Any]:
    """Find the concepts by class, links or labels, leaving out collections, schemes and ontology terms."""
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

    def instances(*classes: Any) -> set[Any]:
        kinds = (kind for top in classes for kind in graph.transitive_subjects(RDFS.subClassOf, top))
        return {subject for kind in kinds for subject in graph.subjects(RDF.type, kind)}

    def subjects(*properties: Any) -> set[Any]:
        return {subject for kind in properties for subject in graph.subjects(kind)}

    groups = (URIRef(_ISO_25964 + name) for name in ("ConceptGroup", "ThesaurusArray"))
    others = instances(SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, *groups)
    others |= subjects(SKOS.member, SKOS.memberList)
    others |= {
        subject for subject, flag in graph.subject_objects(OWL.deprecated) if str(flag) in ("true", "1")
    }
    # These resources are probably not concepts, so they count only if they are typed as `skos:Concept`.
    unlikely = instances(
        OWL.Ontology, RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, URIRef(f"{_XL}Label")
    )
    unlikely |= subjects(SKOS.hasTopConcept) | set(graph.transitive_subjects(RDFS.subClassOf, SKOS.Concept))
    unlikely |= {
        scheme for kind in (SKOS.inScheme, SKOS.topConceptOf) for scheme in graph.objects(None, kind)
    }
    labelled = subjects(SKOS.prefLabel, URIRef(f"{_XL}prefLabel"))
    linked = subjects(SKOS.broader, SKOS.narrower, SKOS.related, SKOS.topConceptOf) & subjects(RDFS.label)
    return (instances(SKOS.Concept) | ((labelled | linked) - unlikely)) - others


def _entity(graph: Any, concept: Any, chooser: LabelChooser) -> Entity | None:
    from rdflib import RDF, RDFS, SKOS, Literal, URIRef

    wordings = (URIRef(f"{_XL}literalForm"), RDF.value, RDFS.label, SKOS.prefLabel)

    def labels(*properties: Any) -> list[Label]:
        """Collect these properties' literals. A resource, such as a SKOS-XL label, gives its own."""
        literals: list[Any] = []
        for value in (value for kind in properties for value in graph.objects(concept, kind)):
            worded = (list(graph.objects(value, wording)) for wording in wordings)
            literals += [value] if isinstance(value, Literal) else next(filter(None, worded), [])
        return [(value.language or "", str(value)) for value in literals if isinstance(value, Literal)]

    preferred, alternative, hidden = (
        labels(SKOS[kind], URIRef(_XL + kind)) for kind in ("prefLabel", "altLabel", "hiddenLabel")
    )
    fallbacks = (preferred, labels(RDFS.label), alternative)
    names = next(filter(None, (clean_names(chooser.best_first(found)) for found in fallbacks)), None)
    if names is None:
        return None
    aliases = clean_names(
        text for found in (preferred, alternative, hidden) for text in chooser.in_language(found)
    )
    notes = chooser.in_language(labels(SKOS.definition)) + chooser.in_language(labels(SKOS.scopeNote))
    kinds = sorted(str(kind) for kind in graph.objects(concept, RDF.type) if kind != SKOS.Concept)
    return Entity(
        names[0],
        tuple(alias for alias in aliases if alias != names[0]),
        next(iter(notes), ""),
        unquote(kinds[0].replace("#", "/").rpartition("/")[2]) if kinds else "",
        str(concept) if isinstance(concept, URIRef) else "",
        next(iter(chooser.best_first(labels(SKOS.notation))), ""),
        *(tuple(sorted(map(str, graph.objects(concept, SKOS[relation])))) for relation in RELATIONS),
    )
