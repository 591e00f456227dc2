"""Parsing RDF files. Nothing that a file names is fetched."""

import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.formats.lines import extension, read_bytes
from entitag.corpus.labels import Label
from entitag.errors import InputError

#: The syntax of each extension, by its name in pyoxigraph.
RDF_FORMATS = {".ttl": "TURTLE", ".nt": "N_TRIPLES"} | dict.fromkeys(
    (".rdf", ".xml", ".skos", ".owl"), "RDF_XML"
)
RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SUBCLASS_OF = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
BLANK = "_:"  # what the name of a node without a URI starts with


class Graph:
    """The triples of a file, by predicate and then by subject.

    Attributes:
        literals: The objects that are text, each with its language.
        links: The objects that are resources.
    """

    def __init__(self, triples: Iterable[Any]) -> None:
        from pyoxigraph import Literal, NamedNode

        self.literals: dict[str, dict[str, list[Label]]] = defaultdict(dict)
        self.links: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for triple in triples:  # strings that repeat are interned, to be stored once
            subject, value = triple.subject, triple.object
            subject = sys.intern(subject.value if type(subject) is NamedNode else str(subject))
            if type(value) is Literal:
                label = sys.intern((value.language or "").lower()), value.value
                self.literals[triple.predicate.value].setdefault(subject, []).append(label)
            else:
                target = sys.intern(value.value if type(value) is NamedNode else str(value))
                self.links[triple.predicate.value].setdefault(subject, []).append(target)

    def subjects(self, *predicates: str) -> set[str]:
        """The resources that have any of these properties."""
        return {subject for p in predicates for subject in (*self.literals[p], *self.links[p])}

    def pairs(self, *predicates: str) -> Iterator[tuple[str, str]]:
        """Each subject and resource that one of these properties links."""
        return ((s, target) for p in predicates for s, targets in self.links[p].items() for target in targets)

    def objects(self, *predicates: str) -> set[str]:
        """The resources that these properties point to."""
        return {target for _, target in self.pairs(*predicates)}

    def subclasses(self, *classes: str) -> set[str]:
        """These classes and all below them."""
        below, found, waiting = defaultdict(list), set(classes), list(classes)
        for narrower, broader in self.pairs(SUBCLASS_OF):
            below[broader].append(narrower)
        while waiting:
            waiting += (new := set(below[waiting.pop()]) - found)
            found |= new
        return found

    def instances(self, *classes: str) -> set[str]:
        """The resources of these classes or their subclasses."""
        kinds = self.subclasses(*classes)
        return {subject for subject, own in self.links[RDF_TYPE].items() if not kinds.isdisjoint(own)}


def read_graph(path: Path) -> Graph:
    """Parse a file in the syntax that its extension names. An error names the line."""
    from pyoxigraph import RdfFormat, parse

    syntax, root = RDF_FORMATS[extension(path)], None
    data = read_bytes(path, limits.DOCUMENT_BYTES).removeprefix(b"\xef\xbb\xbf")

    def graph(source: Any) -> Graph:
        return Graph(parse(source, getattr(RdfFormat, syntax), base_iri=base, lenient=True))

    base = path.resolve().as_uri()
    try:
        if syntax == "RDF_XML":
            root, data = _plain_xml(data)
        return graph(data)
    except SyntaxError as error:
        line = error.lineno
        if root is not None:  # the parser of RDF/XML gives no position, so see how far it reads
            with suppress(SyntaxError):
                graph(tags := _TagByTag(data))
            line = next(islice(root.iter("*"), max(tags.n_opened - 1, 0), None)).sourceline
        cause = re.sub(r"^Parser error .*?: ", "", " ".join(error.msg.split()))
        raise InputError(f"{path}, line {line}: this is not valid RDF: {cause[:300]}") from error


def _plain_xml(data: bytes) -> tuple[Any, bytes]:
    """Return the root, and the document in UTF-8 with its entities expanded.

    pyoxigraph reads no other encoding, and it is libxml2 that bounds how far entities may grow.
    """
    from lxml import etree

    class NoFiles(etree.Resolver):
        def resolve(self, url: str, public_id: str, context: Any) -> Any:
            return self.resolve_string(" ", context)

    parser = etree.XMLParser(resolve_entities=True, no_network=True, remove_comments=True, remove_pis=True)
    parser.resolvers.add(NoFiles())
    root = etree.fromstring(data, parser)
    return root, etree.tostring(root, encoding="utf-8")


class _TagByTag(io.RawIOBase):
    """Gives out XML one tag at a time, and counts the elements that it has opened."""

    def __init__(self, xml: bytes) -> None:
        self._pieces, self.n_opened = re.finditer(rb"<[^<]{0,1000}|[^<]{1,1000}", xml), 0

    def read(self, size: int = -1) -> bytes:
        piece = found[0] if (found := next(self._pieces, None)) else b""
        self.n_opened += piece.startswith(b"<") and not piece.startswith(b"</")
        return piece
