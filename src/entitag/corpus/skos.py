"""The concepts of a SKOS file."""

import re
import warnings
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from entitag.corpus.concepts import Concept
from entitag.corpus.labels import Label, best_first
from entitag.corpus.rdf import BLANK, RDF_TYPE, Graph, read_graph
from entitag.corpus.tag_cells import checked_name
from entitag.corpus.vocabulary import RELATIONS
from entitag.errors import InputError

SKOS = "http://www.w3.org/2004/02/skos/core#"
OWL = "http://www.w3.org/2002/07/owl#"
DCT = "http://purl.org/dc/terms/"
_DC = "http://purl.org/dc/elements/1.1/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_ISO_25964 = "http://purl.org/iso25964/skos-thes#"

_RELATIONS = [SKOS + relation for relation in RELATIONS]
_IN_SCHEME = [f"{SKOS}inScheme", f"{SKOS}topConceptOf"]
_PREFERRED = [f"{SKOS}prefLabel", f"{_XL}prefLabel"]
_WORDINGS = [f"{_XL}literalForm", f"{_RDF}value", f"{_RDFS}label", f"{SKOS}prefLabel"]
_CREDITS = ("publisher", "creator", "contributor", "rightsHolder", "rights", "license", "source", "language")
#: The properties that point out of a vocabulary: to a match in another, or to its makers and sources.
_CITATIONS = [
    *(f"{SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related")),
    *(namespace + name for namespace in (DCT, _DC) for name in _CREDITS),
    *(f"{SKOS}mappingRelation", f"{OWL}sameAs", f"{_RDFS}seeAlso", f"{_RDFS}isDefinedBy"),
    "http://xmlns.com/foaf/0.1/focus",
]


def read_skos(path: Path, language: str) -> list[Concept]:
    """The concepts that have a label or are deprecated, by their names in this language. Links stay URIs."""
    graph = read_graph(path)
    try:
        concepts = _concepts(graph, _concept_nodes(graph), language)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    unlabelled = {node for node, c in concepts.items() if not (c.labels or c.alt_labels)}
    if len(unlabelled) == len(concepts):
        raise InputError(f"{path}: there is no skos:Concept with a label in this file.")
    if skipped := {node for node in unlabelled if not (concepts[node].deprecated and concepts[node].uri)}:
        warnings.warn(
            f"{path}: concepts without a label were skipped: {len(skipped):,}, such as <{min(skipped)}>.",
            stacklevel=4,
        )
    kept = (concept for node, concept in concepts.items() if node not in skipped)
    return sorted(kept, key=lambda c: ((c.labels or c.alt_labels or [("", "")])[0][1], c.uri))


def _concept_nodes(graph: Graph) -> set[str]:
    """Find the concepts by class, links or labels, leaving out collections, schemes and what is cited."""
    groups = (f"{_ISO_25964}ConceptGroup", f"{_ISO_25964}ThesaurusArray")
    others = graph.instances(f"{SKOS}ConceptScheme", f"{SKOS}Collection", f"{SKOS}OrderedCollection", *groups)
    others |= graph.subjects(f"{SKOS}member", f"{SKOS}memberList", f"{SKOS}hasTopConcept")
    # These resources are probably not concepts, so they count only if they are typed as `skos:Concept`.
    unlikely = graph.instances(
        f"{OWL}Ontology", f"{_RDF}Property", f"{OWL}ObjectProperty", f"{OWL}DatatypeProperty", f"{_XL}Label"
    )
    unlikely |= graph.subclasses(f"{SKOS}Concept") | graph.objects(*_IN_SCHEME)
    cited = graph.objects(*_CITATIONS)
    unlikely |= cited - graph.subjects(*_RELATIONS, *_IN_SCHEME) - graph.objects(*_RELATIONS)
    linked = graph.subjects(*_RELATIONS, f"{SKOS}topConceptOf") & graph.subjects(f"{_RDFS}label")
    replaced = graph.subjects(f"{DCT}isReplacedBy") | graph.objects(f"{DCT}replaces")
    typed = graph.instances(f"{SKOS}Concept")
    others -= typed & graph.subjects(f"{SKOS}hasTopConcept")
    nodes = (typed | ((graph.subjects(*_PREFERRED) | linked | replaced) - unlikely)) - others
    return nodes - _of_other_vocabularies(graph, nodes & cited, nodes - cited)


def _of_other_vocabularies(graph: Graph, cited: set[str], own: set[str]) -> set[str]:
    """The cited concepts that share no namespace, scheme or link with the file's own."""
    if not (cited and own):
        return set()
    namespaces = set(map(_namespace, own))
    schemes = {scheme for node, scheme in graph.pairs(*_IN_SCHEME) if node in own}
    attached = {node for node, scheme in graph.pairs(*_IN_SCHEME) if scheme in schemes}
    attached |= {node for pair in graph.pairs(*_RELATIONS) if not own.isdisjoint(pair) for node in pair}
    return {node for node in cited - attached if _namespace(node) not in namespaces}


def _namespace(uri: str) -> str:
    return re.split("[/#:]", uri.rstrip("/")[::-1], maxsplit=1)[-1][::-1]


def _concepts(graph: Graph, nodes: set[str], language: str) -> dict[str, Concept]:
    """Build the concept of each node. Of its labels and notes, those in this language come first."""

    def texts(*properties: str) -> dict[str, list[Label]]:
        """Each node's literals. A resource, such as a SKOS-XL label, gives its own."""
        found: dict[str, list[Label]] = defaultdict(list)
        for kind in properties:
            for node, literals in graph.literals[kind].items():
                found[node] += literals
        for node, resource in graph.pairs(*properties):
            found[node] += next(filter(None, (graph.literals[w].get(resource) for w in _WORDINGS)), [])
        return {node: best_first(own, language) for node, own in found.items() if node in nodes}

    def names(*properties: str) -> dict[str, list[Label]]:
        found = texts(*properties)
        for labels in found.values():  # in place, so that the old lists are freed one by one
            labels[:] = [(tag, name) for tag, text in labels if (name := checked_name(text))]
        return found

    preferred, plain = names(*_PREFERRED), names(f"{_RDFS}label")
    concepts = {
        node: Concept("", "" if node.startswith(BLANK) else node, preferred.get(node) or plain.get(node, []))
        for node in nodes
    }
    for kind in ("altLabel", "hiddenLabel"):
        for node, labels in names(SKOS + kind, _XL + kind).items():
            concepts[node].alt_labels += labels
    for kind in ("definition", "scopeNote"):
        for node, notes in texts(SKOS + kind).items():
            concepts[node].notes += notes
    for node, notations in texts(f"{SKOS}notation").items():
        concepts[node].notation = notations[0][1].strip() if notations else ""
    for node, flags in texts(f"{OWL}deprecated").items():
        concepts[node].deprecated = any(flag.strip().lower() in ("true", "1") for _, flag in flags)
    for node, kind in sorted(pair for pair in graph.pairs(RDF_TYPE) if pair[1] != f"{SKOS}Concept"):
        if node in nodes and not concepts[node].type:
            concepts[node].type = unquote(kind.replace("#", "/").rpartition("/")[2])
    _add_links(graph, concepts)
    return concepts


def _add_links(graph: Graph, concepts: dict[str, Concept]) -> None:
    replacements = defaultdict(list, graph.links[f"{DCT}isReplacedBy"])
    for new, old in graph.pairs(f"{DCT}replaces"):
        replacements[old].append(new)
    links = {relation: graph.links[SKOS + relation] for relation in RELATIONS} | {"replaced_by": replacements}
    for link, targets in links.items():
        for node in targets.keys() & concepts.keys():
            concepts[node].links[link] = tuple(sorted(set(targets[node])))
    for node in replacements.keys() & concepts.keys():  # all that may be left of a concept is this link
        concepts[node].deprecated |= not (concepts[node].labels or concepts[node].alt_labels)
