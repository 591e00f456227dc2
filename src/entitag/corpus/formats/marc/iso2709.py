"""Reading and rewriting binary MARC, whose text is in UTF-8 or MARC-8."""

import codecs
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from entitag.corpus.formats.interface import Source
from entitag.corpus.formats.marc.fields import Field, MarcRecord, Revision
from entitag.errors import InputError, option

FIELD_BYTES, RECORD_BYTES = 9_999, 99_999  # the most that the directory and the leader can state
MARC8 = "marc-8"
# Some systems write a line break after each record, or pad the file.
_RECORD = re.compile(rb"(?:\xef\xbb\xbf|[\s\0\x1a])*+([^\x1d]+\x1d?)?")
_CHARACTER_REFERENCE = re.compile(r"&#x((?:10|[0-9a-fA-F])?[0-9a-fA-F]{4});")
# In MARC-8 these are four accents on one letter. In Windows' Cyrillic, Greek or Hebrew they are a word.
_ACCENTS = re.compile(rb"[\xe0-\xff]{4}")


def read(data: bytes, source: Source) -> Iterator[MarcRecord]:
    """The records of a file's content."""
    for number, found in enumerate(_records_in(data), 1):
        place = f"{source.path}, record {number}"
        record, encoding = _parsed(found[1], place), _encoding_of(found[1], source)
        try:
            yield MarcRecord(str(record.leader), [_decoded(field, encoding) for field in record.fields])
        except UnicodeError as error:
            raise InputError(
                f"{place}: this is not {encoding.upper()} text. Export the records as UTF-8, or name their "
                f"encoding with {option('encoding')}."
            ) from error


def rewritten(data: bytes, source: Source, revisions: Mapping[int, Revision]) -> Iterator[bytes]:
    """The file's content in pieces, with the records of these numbers revised."""
    copied = 0
    for number, found in enumerate(_records_in(data), 1):
        if number in revisions:
            place = f"{source.path}, record {number}"
            record, encoding = _parsed(found[1], place), _encoding_of(found[1], source)
            record.fields = [
                record.fields[field] if isinstance(field, int) else _encoded(field, encoding, place)
                for field in revisions[number]
            ]
            revised = record.as_marc()
            if len(revised) > RECORD_BYTES or any(len(f.as_marc()) > FIELD_BYTES for f in record.fields):
                raise InputError(
                    f"{place}: with its new headings it is too long for binary MARC, which holds "
                    f"{RECORD_BYTES:,} bytes in a record and {FIELD_BYTES:,} in a field. Work on MARCXML."
                )
            yield data[copied : found.start(1)] + revised
            copied = found.end()
    yield data[copied:]


def _records_in(data: bytes) -> Iterator[re.Match[bytes]]:
    return (found for found in _RECORD.finditer(data) if found[1])


def _parsed(chunk: bytes, place: str) -> Any:
    """Parse a record with pymarc, leaving its text as bytes, so that unchanged fields are written as read."""
    import pymarc

    if chunk[:5] != b"%05d" % len(chunk):
        raise InputError(
            f"{place}: its leader begins with {chunk[:5].decode('latin-1')!r}, which is not its length of "
            f"{len(chunk):,} bytes. The file is cut short, was saved by a text editor, or is not MARC. "
            "Export it again, as binary MARC or MARCXML."
        )
    try:
        return pymarc.Record(chunk, to_unicode=False)
    except (pymarc.PymarcException, ValueError, IndexError) as error:
        raise InputError(f"{place}: this is not a valid MARC record ({error}).") from error


def _encoding_of(chunk: bytes, source: Source) -> str:
    """The encoding that the user named, or else the record's own.

    Position 9 of the leader is `a` for UTF-8 and blank for MARC-8, but many systems leave it blank for both.
    MARC-8 with any accent is practically never valid UTF-8.
    """
    try:
        named = codecs.lookup(source.encoding).name
    except LookupError as error:
        raise InputError(f"{option('encoding', source.encoding)} is not a known encoding.") from error
    if not named.startswith("utf-8"):
        return named
    is_utf8 = not chunk.isascii() and chunk.decode(errors="replace").encode() == chunk
    return "utf-8" if chunk[9:10] == b"a" or is_utf8 else MARC8


def _decoded(field: Any, encoding: str) -> Field:
    if field.control_field:
        return Field(field.tag, "", [("", _text(field.data, encoding))])
    subfields = [(code, _text(value, encoding)) for code, value in field.subfields]
    return Field(field.tag, "".join(field.indicators), subfields)


def _text(value: bytes, encoding: str) -> str:
    if encoding != MARC8:
        return value.decode(encoding)
    from pymarc import marc8_to_unicode

    if b"\x1b" not in value and _ACCENTS.search(value):
        raise UnicodeError
    is_plain = value.isascii() and b"\x1b" not in value
    text = value.decode() if is_plain else marc8_to_unicode(value, hide_utf8_warnings=True)
    return _CHARACTER_REFERENCE.sub(lambda found: chr(int(found[1], 16)), text)


def _encoded(field: Field, encoding: str, place: str) -> Any:
    from pymarc import Indicators, RawField, Subfield

    try:
        subfields: list[Any] = [
            Subfield(code, _as_marc8(value) if encoding == MARC8 else value.encode(encoding))  # type: ignore[arg-type]
            for code, value in field.subfields
        ]
    except UnicodeEncodeError as error:
        raise InputError(f"{place}: {error.object!r} cannot be written in {encoding}.") from error
    return RawField(field.number, Indicators(*field.indicators), subfields)


def _as_marc8(text: str) -> bytes:
    """Encode Latin letters in MARC-8's default sets, where accents come first, and others as references."""
    codes, encoded = _latin_codes(), bytearray()
    for character in unicodedata.normalize("NFC", text):
        base, *accents = list(character if character in codes else unicodedata.normalize("NFD", character))
        if not unicodedata.combining(base) and all(part in codes for part in (base, *accents)):
            encoded.extend(codes[part] for part in (*accents, base))
        else:
            encoded.extend(b"&#x%04X;" % ord(character))
    return bytes(encoded)


@cache
def _latin_codes() -> dict[str, int]:
    from pymarc import MARC8ToUnicode, marc8_mapping

    extended = marc8_mapping.CODESETS[MARC8ToUnicode.ansel]
    basic = {chr(code): code for code in range(0x20, 0x7F)}
    return {chr(point): code for code, (point, _) in extended.items() if code > 0xA0} | basic
