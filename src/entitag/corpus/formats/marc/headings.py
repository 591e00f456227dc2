"""The subject headings in a MARC record."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entitag.corpus.cells import URI, clean_name
from entitag.corpus.formats.marc.fields import Field

SUBDIVISIONS, DASH = frozenset("vxyz"), "--"
PERSON, MEETING, TOPIC, UNCONTROLLED, GENRE, PROVENANCE = "600", "611", "650", "653", "655", "883"
SUBJECT_FIELDS = {
    PERSON,
    "610",
    MEETING,
    "630",
    "647",
    "648",
    TOPIC,
    "651",
    UNCONTROLLED,
    GENRE,
    "662",
    "688",
}
SUBJECT_FIELDS |= {str(local) for local in range(690, 700)}
#: The thesauri that the second indicator stands for. With 7, subfield 2 names the source.
THESAURI = {"0": "lcsh", "1": "lcshac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}
UNSPECIFIED = "unspecified"
_ABBREVIATION = re.compile(
    r"(?:\w\.\w{1,2}|\.\.|\b(?:etc|Inc|Ltd|Co|Corp|Bros|Dept|Jr|Sr|St|Mrs?|Dr|cent|spp?))\.$"
)
_INITIAL = re.compile(r"(?<![\w'])[^\W\d_]\.$")
_NON_SORTING = re.compile("[\x88\x89\x98\x9c]|<<|>>")  # these enclose an article that filing skips


class Heading(NamedTuple):
    """A subject heading.

    Attributes:
        position: Its field's position in the record.
        parts: The subfields that make its text. In field 653 that is one of several terms.
    """

    position: int
    field: Field
    parts: Sequence[tuple[str, str]]

    @property
    def source(self) -> str:
        """The code of its thesaurus, such as `lcsh`, or `yso/fin` with a language."""
        if self.field.number == UNCONTROLLED:  # whose second indicator is the kind of term
            return UNSPECIFIED
        return THESAURI.get(self.field.indicators[1]) or "".join(self.field.values("2")[:1]) or UNSPECIFIED

    @property
    def thesaurus(self) -> str:
        """The source without its language or edition."""
        return self.source.partition("/")[0].rstrip(".").lower()

    @property
    def uris(self) -> list[str]:
        """The URIs in its subfields 0, which may follow a prefix such as `(uri)`."""
        return [found[0].rstrip(".") for value in self.field.values("0") if (found := URI.search(value))]

    @property
    def texts(self) -> list[str]:
        """The heading's text without its closing punctuation, followed by variants with other endings."""
        text = ""
        for code, value in self.parts:
            text += (DASH if code in SUBDIVISIONS else " ") * bool(text) + clean_text(value)
        bare = without_closing_punctuation(text, has_initials=self.field.number == PERSON)
        return list(dict.fromkeys([bare, bare.removesuffix("."), text.rstrip(" ,;:")]))

    @property
    def main(self) -> Heading:
        """The heading without its subdivisions."""
        return self._replace(parts=[part for part in self.parts if part[0] not in SUBDIVISIONS] or self.parts)


def headings_in(fields: Sequence[Field]) -> Iterator[Heading]:
    """The headings of a record, of every thesaurus."""
    for position, field in enumerate(fields):
        if field.number in SUBJECT_FIELDS and field.indicators:
            relator = "j" if field.number == MEETING else "e"
            parts = [
                (code, value)
                for code, value in field.subfields
                if code.isalpha() and code not in (relator, "i", "w") and value.strip()
            ]
            for own in [[part] for part in parts] if field.number == UNCONTROLLED else filter(None, [parts]):
                yield Heading(position, field, own)


def clean_text(value: str) -> str:
    """A subfield's value as plain text on one line."""
    return clean_name(_NON_SORTING.sub("", value))


def without_closing_punctuation(text: str, has_initials: bool = False) -> str:
    """Remove what cataloguing rules add at the end of a field, but not the full stop of an abbreviation."""
    text = text.rstrip(" ,;:/=")
    is_own = _ABBREVIATION.search(text[-8:]) or (has_initials and _INITIAL.search(text[-3:]))
    return text if is_own else text.removesuffix(".").rstrip()


def link_of(code: str, value: str) -> str | None:
    """The number by which a subfield 8 ties its field to others: `1` for `1.2\\p`."""
    found = code == "8" and re.match(r"\d{1,9}", value.strip())
    return found[0] if found else None


def links(field: Field) -> set[str]:
    """The numbers that tie a field to others."""
    return {link for subfield in field.subfields if (link := link_of(*subfield))}


def machine_generated_links(fields: Sequence[Field]) -> set[str]:
    """The links of the fields that a provenance field marks as fully machine-generated."""
    marks = (field for field in fields if field.number == PROVENANCE and field.indicators.startswith("0"))
    return {link for field in marks for link in links(field)}
