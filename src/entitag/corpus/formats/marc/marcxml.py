"""Reading and rewriting MARCXML, with or without a namespace, and within any wrapper such as OAI-PMH or SRU.

Expat tells where in the file each field stands, so a rewritten file keeps all its other bytes.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.parsers import expat

from entitag.corpus.formats.interface import Source
from entitag.corpus.formats.marc.fields import Field, MarcRecord, Revision
from entitag.errors import InputError

CHUNK_BYTES = 1 << 16
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LAYOUT = re.compile(r"<([^\s:>]+:)?[^>]*>(\s*).*>(\s*)</", re.DOTALL)  # prefix, and both indents


class _Span(NamedTuple):
    """Where a field starts in the file, and where its end tag does."""

    start: int
    end_tag: int


def is_xml(data: bytes) -> bool:
    """Whether a file's content is XML, and not binary MARC."""
    return data[:2] in _UTF16 or data[:1000].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")


def read(data: bytes, source: Source) -> Iterator[MarcRecord]:
    """The records of a file's content."""
    return (record for record, _ in _Parser(data, source))


def rewritten(data: bytes, source: Source, revisions: Mapping[int, Revision]) -> Iterator[bytes]:
    """The file's content in pieces, with the records of these numbers revised."""
    parser, copied = _Parser(data, source), 0
    for number, (record, spans) in enumerate(parser, 1):
        if number in revisions:
            for start, end, replacement in sorted(_splices(parser, record, spans, revisions[number])):
                yield data[copied:start] + replacement
                copied = end
    yield data[copied:]


def _splices(
    parser: _Parser, record: MarcRecord, spans: list[_Span], revision: Revision
) -> Iterator[tuple[int, int, bytes]]:
    """Each range of bytes that a revision replaces, and its replacement."""
    ranges, kept = list(map(parser.with_indent, spans)), {f for f in revision if isinstance(f, int)}
    yield from ((start, end, b"") for position, (start, end) in enumerate(ranges) if position not in kept)
    neighbours = (own for own, field in zip(ranges, record.fields, strict=True) if field.indicators)
    model = parser.data[slice(*next(neighbours, ranges[0]))].decode(parser.encoding)
    added, following = dict[int, str](), 0
    for field in revision:
        if isinstance(field, int):
            following = field + 1
        else:  # in the place of a field that goes, or else after the last that stays
            is_free = following < len(ranges) and following not in kept
            at = ranges[following][0] if is_free or not following else ranges[following - 1][1]
            added[at] = added.get(at, "") + _written_like(model, field)
    for at, text in added.items():
        yield at, at, text.encode(parser.encoding, "xmlcharrefreplace")


def _written_like(model: str, field: Field) -> str:
    """A field as XML, with the namespace prefix, line breaks and indents of another field's XML."""
    from xml.sax.saxutils import escape, quoteattr  # which loads an HTTP client and TLS

    layout = _LAYOUT.search(model)
    prefix, inner, last = layout.groups("") if layout else ("", "", "")
    subfields = "".join(
        f"{inner}<{prefix}subfield code={quoteattr(code)}>{escape(value)}</{prefix}subfield>"
        for code, value in field.subfields
    )
    first, second = map(quoteattr, field.indicators)
    opening = f"<{prefix}datafield tag={quoteattr(field.number)} ind1={first} ind2={second}>"
    return f"{model[: model.index('<')]}{opening}{subfields}{last}</{prefix}datafield>"


class _Parser:
    """Iterates over the records of a file's content, each with the spans of its fields."""

    def __init__(self, data: bytes, source: Source) -> None:
        self.data, self.encoding, self._path = data, _UTF16.get(data[:2], "utf-8"), source.path
        self._finished: list[tuple[MarcRecord, list[_Span]]] = []
        self._fields: list[Field] = []
        self._spans: list[_Span] = []
        self._subfields: list[tuple[str, str]] = []
        self._text: list[str] = []
        self._opened: list[tuple[int, dict[str, str]]] = []
        self._leader = ""
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.XmlDeclHandler, parser.EntityDeclHandler = self._declare, self._refuse_entity

    def __iter__(self) -> Iterator[tuple[MarcRecord, list[_Span]]]:
        for at in range(0, len(self.data), CHUNK_BYTES):
            try:
                self._expat.Parse(self.data[at : at + CHUNK_BYTES], at + CHUNK_BYTES >= len(self.data))
            except (expat.ExpatError, ValueError, LookupError) as error:
                place = f"{self._path}, line {self._expat.CurrentLineNumber}"
                raise InputError(f"{place}: this XML cannot be read ({error}).") from error
            yield from self._finished
            self._finished = []

    def with_indent(self, span: _Span) -> tuple[int, int]:
        """The range of a field's bytes, with the white space before it."""
        bracket, start = ">".encode(self.encoding), span.start
        spaces = {space.encode(self.encoding) for space in " \t\r\n"}
        while self.data[start - len(bracket) : start] in spaces:
            start -= len(bracket)
        return start, self.data.index(bracket, span.end_tag) + len(bracket)

    def _declare(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self.encoding = _UTF16.get(self.data[:2]) or encoding or "utf-8"

    def _refuse_entity(self, *_: object) -> None:
        raise ValueError("it defines entities of its own")

    def _start(self, _name: str, attributes: dict[str, str]) -> None:
        self._opened.append((self._expat.CurrentByteIndex, attributes))
        self._text.clear()

    def _end(self, name: str) -> None:
        element, text = name.rpartition(":")[2], "".join(self._text)
        start, attributes = self._opened.pop()
        self._text.clear()
        if element == "subfield":
            self._subfields.append((attributes.get("code", ""), text))
        elif element == "datafield" and self._subfields:
            indicators = "".join(attributes.get(key, "")[:1] or " " for key in ("ind1", "ind2"))
            self._add(Field(attributes.get("tag", ""), indicators, self._subfields), start)
        elif element == "controlfield" and text:
            self._add(Field(attributes.get("tag", ""), "", [("", text)]), start)
        elif element == "leader":
            self._leader = text
        elif element == "record" and self._fields:  # a wrapper's own `record` has none left
            self._finished.append((MarcRecord(self._leader, self._fields), self._spans))
            self._leader, self._fields, self._spans = "", [], []

    def _add(self, field: Field, start: int) -> None:
        self._fields.append(field)
        self._spans.append(_Span(start, self._expat.CurrentByteIndex))
        self._subfields = []
