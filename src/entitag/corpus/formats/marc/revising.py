"""Adding, removing and replacing the headings of a MARC record."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from entitag.corpus.formats.interface import Edit, NewTag
from entitag.corpus.formats.marc.fields import Field, Revision
from entitag.corpus.formats.marc.headings import (
    DASH,
    PROVENANCE,
    SUBJECT_FIELDS,
    THESAURI,
    TOPIC,
    UNCONTROLLED,
    UNSPECIFIED,
    Heading,
    headings_in,
    link_of,
    links,
    machine_generated_links,
)
from entitag.corpus.formats.marc.selection import FROM_MODEL, SUBJECTS, HeadingSelection, code_in
from entitag.errors import InputError

OTHER_SCRIPT = "880"  # a field that repeats another in a different script, tied to it by subfield 6
_INDICATORS = {code: indicator for indicator, code in THESAURI.items()} | {UNSPECIFIED: "4"}
_NOT_TEXT = re.compile("[\0-\x1f\ufffe\uffff]")


class ColumnStyle:
    """Chooses the source of the new headings in a column, which may differ between records by language."""

    def __init__(self, selection: HeadingSelection, column: str) -> None:
        own = [heading for heading in selection.headings if selection.is_in(column, heading)]
        code = code_in(column)
        is_source = code.lower() != SUBJECTS and code not in SUBJECT_FIELDS
        sources = [heading.source for heading in own if heading.source != UNSPECIFIED]
        self._usual = _commonest(sources, code if is_source else UNSPECIFIED)
        self._style = cache(
            lambda source: HeadingStyle(selection, code, source, [h for h in own if h.source == source])
        )

    def field(self, tag: NewTag, neighbours: Sequence[Heading]) -> Field:
        """The field for a tag in a record that has these headings."""
        sources = [heading.source for heading in neighbours if heading.source != UNSPECIFIED]
        return self._style(_commonest(sources, self._usual)).field(tag)


class HeadingStyle:
    """Writes new headings like the others (`alike`) that a column has from one source."""

    def __init__(
        self, selection: HeadingSelection, column: str, source: str, alike: Sequence[Heading]
    ) -> None:
        self._source, self._language = source, selection.names.commonest_language(h.texts[0] for h in alike)
        numbers = [heading.field.number for heading in alike]
        # An entity that no record has yet could be of any kind, and is taken for a topic.
        only = set(numbers) & {"648", "651", "655", UNCONTROLLED, *map(str, range(690, 700))}
        default = column if column in SUBJECT_FIELDS else TOPIC
        self._number = numbers[0] if only and len(set(numbers)) == 1 else default
        self._first_indicator = _commonest(
            [heading.field.indicators[0] for heading in alike if heading.field.number == self._number], " "
        )
        self._has_full_stop = 2 * sum(h.parts[-1][1].rstrip().endswith(".") for h in alike) > len(alike)
        self._with_uri = next((heading.field for heading in alike if heading.uris), None)
        self._precedents = {selection.names(selection.tag(heading)): heading for heading in reversed(alike)}

    def field(self, tag: NewTag) -> Field:
        """The field for a tag. If some record has the same heading, its kind and subfields are kept."""
        label = tag.entity.label_in(self._language) if self._language else tag.entity.label
        label = tag.text if tag.text.casefold() == label.casefold() else label  # in the catalogue's spelling
        main, *subdivisions = label.split(DASH)
        parts = [("a", main.strip()), *(("x", part.strip()) for part in subdivisions)]
        number, first, identifiers = self._number, self._first_indicator, []
        if precedent := self._precedents.get(tag.entity.name):
            number, first = precedent.field.number, precedent.field.indicators[0]
            for heading in (precedent.main, precedent):
                if label.replace(" -- ", DASH).casefold() in map(str.casefold, heading.texts):
                    parts = _ending_as(heading.parts, label)
                    identifiers = heading.field.values("0") if heading == precedent else []
        if number == UNCONTROLLED:  # which has no subfield for a source
            return Field(number, first + " ", [("a", label), *self._uri_subfields(tag, [])])
        second = _INDICATORS.get(self._source, "7")
        control = [*self._uri_subfields(tag, identifiers), *([("2", self._source)] if second == "7" else [])]
        if self._with_uri:
            order = [code for code, _ in self._with_uri.subfields]
            control.sort(key=lambda part: order.index(part[0]) if part[0] in order else len(order))
        return Field(number, first + second, [*self._closed(number, parts), *control])

    def _uri_subfields(self, tag: NewTag, identifiers: list[str]) -> list[tuple[str, str]]:
        """Subfields 0 with the entity's URI, or else with the identifiers that the heading has elsewhere."""
        if not tag.entity.uri:
            return [("0", identifier) for identifier in identifiers]
        is_prefixed = self._with_uri and any(v.startswith("(uri)") for v in self._with_uri.values("0"))
        return [("0", "(uri)" * bool(is_prefixed) + tag.entity.uri)]

    def _closed(self, number: str, parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Add a full stop if the other headings have one, and it would not be read as part of this one."""
        code, last = parts[-1]
        closed = [*parts[:-1], (code, last + ".")]
        if not self._has_full_stop or last.endswith((".", "?", "!", ")", "]", "-", '"')):
            return parts
        before, after = (Heading(0, Field(number, "  ", own), own).texts[0] for own in (parts, closed))
        return closed if before == after else parts


def revised(
    fields: Sequence[Field], edit: Edit, selection: HeadingSelection, styles: dict[str, ColumnStyle]
) -> Revision:
    """A record's fields after an edit of its tags."""
    headings = list(headings_in(fields))
    # What stands in the place of each field. The last place is for fields that go first.
    places: list[Revision] = [[position] for position in range(len(fields))]
    places.append([])
    last_link = max((int(link) for field in fields for link in links(field)), default=0)
    confirmed = _confirmed(edit, selection)
    for heading in headings:
        if selection.tag(heading) in confirmed and (
            marks := links(heading.field) & machine_generated_links(fields)
        ):
            rest = [part for part in heading.field.subfields if link_of(*part) not in marks]
            places[heading.position] = [heading.field._replace(subfields=rest)]
    for column, old, new in edit.tags:
        own = [heading for heading in headings if selection.is_in(column, heading)]
        gone = [heading for heading in own if selection.tag(heading) == old]
        for heading in gone:
            _remove(heading, fields, places)
        if new is None:
            continue
        field = styles[column].field(new, own)
        if any(_NOT_TEXT.search(value) for _, value in field.subfields):
            raise InputError(f"the tag {new.text!r} has a control character, which MARC cannot hold.")
        if new.is_automatic:
            last_link += 1
            link, today = ("8", f"{last_link}\\p"), f"{datetime.date.today():%Y%m%d}"
            field = field._replace(subfields=[link, *field.subfields])
            mark = Field(PROVENANCE, "0 ", [link, ("a", "entitag"), ("d", today)])
            places[_last_before(fields, PROVENANCE)].append(mark)
        for heading in gone:
            places[heading.position].append(_with_subdivisions(field, heading, str(old)))
        if not gone:
            alike = [heading.position for heading in own if heading.field.number == field.number]
            places[alike[-1] if alike else _last_before(fields, field.number)].append(field)
    _remove_orphans(fields, places)
    for place in places:
        place.sort(key=lambda field: field.number if isinstance(field, Field) else "")
    return [field for place in (places[-1], *places[:-1]) for field in place]


def _confirmed(edit: Edit, selection: HeadingSelection) -> set[str]:
    """Return the tags that were marked as machine-generated, and that someone has now accepted."""
    before = edit.record.cells.get(FROM_MODEL, [])
    still = {selection.names(tag).casefold() for tag in edit.cells.get(FROM_MODEL, before)}
    confirmed = {tag for tag in before if selection.names(tag).casefold() not in still}
    return confirmed.difference(change.old for change in edit.tags)


def _remove(heading: Heading, fields: Sequence[Field], places: list[Revision]) -> None:
    """Remove a heading's field, or only its term from a field 653 that has others."""
    place = places[heading.position]
    if heading.field.number != UNCONTROLLED:
        place[:] = [field for field in place if field != heading.position]
    elif place:
        field = fields[place[0]] if isinstance(place[0], int) else place[0]
        rest = [part for part in field.subfields if part not in heading.parts]
        place[:1] = [field._replace(subfields=rest)] if any(code == "a" for code, _ in rest) else []


def _with_subdivisions(field: Field, replaced: Heading, old: str) -> Field:
    """Keep the subdivisions of a replaced heading, if the tag was only its main heading."""
    subdivisions = [part for part in replaced.parts if part not in replaced.main.parts]
    if not subdivisions or old not in replaced.main.texts:
        return field
    [new] = headings_in([field])
    control = [part for part in field.subfields if part[0] == "2"]  # the URI is not that of the whole
    return field._replace(subfields=[*_ending_as(new.parts, new.texts[0]), *subdivisions, *control])


def _remove_orphans(fields: Sequence[Field], places: list[Revision]) -> None:
    """Remove the provenance and the other-script forms of fields that are gone."""
    gone = [field for position, field in enumerate(fields) if position not in places[position]]
    kept = [fields[field] if isinstance(field, int) else field for place in places for field in place]
    lost_links = {link for field in gone for link in links(field)}
    lost_links -= {link for field in kept if field.number != PROVENANCE for link in links(field)}
    pairs = {field.number + value[3:6] for field in gone for value in field.values("6")}
    pairs -= {field.number + value[3:6] for field in kept for value in field.values("6")}
    for position, field in enumerate(fields):
        is_provenance = field.number == PROVENANCE and set() < links(field) <= lost_links
        if is_provenance or (field.number == OTHER_SCRIPT and any(v[:6] in pairs for v in field.values("6"))):
            places[position].remove(position)


def _last_before(fields: Sequence[Field], number: str) -> int:
    """The position of the last field with the highest number up to this one, or -1."""
    earlier = [(field.number, position) for position, field in enumerate(fields) if field.number <= number]
    return max(earlier, default=("", -1))[1]


def _ending_as(parts: Sequence[tuple[str, str]], label: str) -> list[tuple[str, str]]:
    """A heading's subfields without the closing punctuation that its label lacks."""
    code, last = parts[-1]
    return [*parts[:-1], (code, last.rstrip(" ,;:" if label.endswith(".") else " ,;:."))]


def _commonest(values: list[str], default: str) -> str:
    return Counter(values).most_common(1)[0][0] if values else default
