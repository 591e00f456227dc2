"""A file of MARC records as entries: titles and summaries, tagged with one thesaurus's headings."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from types import ModuleType
from typing import IO, Any

from entitag.corpus import limits
from entitag.corpus.formats.interface import Edit, Format, Record, Source
from entitag.corpus.formats.lines import read_bytes
from entitag.corpus.formats.marc import iso2709, marcxml
from entitag.corpus.formats.marc.fields import Field
from entitag.corpus.formats.marc.headings import (
    Heading,
    clean_text,
    headings_in,
    links,
    machine_generated_links,
    without_closing_punctuation,
)
from entitag.corpus.formats.marc.revising import OTHER_SCRIPT, ColumnStyle, revised
from entitag.corpus.formats.marc.selection import FROM_MODEL, SUBJECTS, HeadingSelection, code_in
from entitag.errors import InputError, option
from entitag.terminal import first_few

log = logging.getLogger(__name__)

#: The fields and subfields that each column is made of.
COLUMNS = {"title": ["245abnp"], "summary": ["520ab"], "author": ["100a", "110ab", "700a", "710ab"]}
N_THESAURI_NAMED = 6
_FIELD_NAME = re.compile(r"(\d{3})\s*\$?([a-z\d]*)")


class Marc(Format):
    """MARC 21 bibliographic records. Any field is a column under its number, as in `505` or `999c`."""

    name = "marc"
    extensions = (".mrc", ".marc", ".marc21", ".iso2709", ".dat", ".xml", ".marcxml")
    beyond_values = "other MARC fields"

    def records(self, source: Source) -> Iterator[Record]:
        data = read_bytes(source.path, limits.DOCUMENT_BYTES)
        named = [
            name for setting, names in source.named.items() if setting != "tags_column" for name in names
        ]
        columns = COLUMNS | {name: [name] for name in named if _FIELD_NAME.fullmatch(name)}
        entries = [
            (number, _cells(fields, columns), list(headings_in(fields)), machine_generated_links(fields))
            for number, fields in _bibliographic(data, source)
        ]
        del data
        if not any(cells["title"] for _, cells, _, _ in entries):
            raise InputError(f"{source.path}: there is no MARC 21 record with a title (field 245) in it.")
        tags_columns, headings = _tags_columns(source), [h for entry in entries for h in entry[2]]
        selection = HeadingSelection(headings, source.vocabulary, tags_columns)
        _log_thesauri(source, selection, tags_columns)
        unused = [] if any(cells["id"] for _, cells, _, _ in entries) else ["id"]
        for number, cells, headings, automatic in entries:
            cells = {name: cell for name, cell in cells.items() if name not in unused}
            tags = _tag_cells(selection, tags_columns, headings, automatic)
            yield Record(f"{source.path}, record {number}", cells | tags, number=number)

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        data, by_number = read_bytes(source.path, limits.DOCUMENT_BYTES), {e.record.number: e for e in edits}
        headings, edited = list[Heading](), {}
        for number, fields in _bibliographic(data, source):
            headings += headings_in(fields)
            if number in by_number:
                edited[number] = fields
        selection = HeadingSelection(headings, source.vocabulary, _tags_columns(source))
        columns = {change.column for edit in edits for change in edit.tags}
        styles, revisions = {column: ColumnStyle(selection, column) for column in columns}, {}
        for number, fields in edited.items():
            try:
                revisions[number] = revised(fields, by_number[number], selection, styles)
            except InputError as error:
                raise InputError(f"{by_number[number].record.place}: {error}") from error
        file.writelines(_container(data).rewritten(data, source, revisions))


def _tags_columns(source: Source) -> Sequence[str]:
    return source.named.get("tags_column") or [SUBJECTS]


def _container(data: bytes) -> ModuleType:
    return marcxml if marcxml.is_xml(data) else iso2709


def _bibliographic(data: bytes, source: Source) -> Iterator[tuple[int, list[Field]]]:
    """The number in the file and the fields of each bibliographic record."""
    records = enumerate(_container(data).read(data, source), 1)
    return ((number, record.fields) for number, record in records if record.is_bibliographic)


def _cells(fields: list[Field], columns: dict[str, list[str]]) -> dict[str, Any]:
    by_number: dict[str, list[Field]] = {}
    for field in fields:
        number = "".join(field.values("6"))[:3] if field.number == OTHER_SCRIPT else field.number
        by_number.setdefault(number, []).append(field)
    cells = {
        column: "\n".join(chain.from_iterable(_texts(by_number, name) for name in names))
        for column, names in columns.items()
    }
    cells["title"] = "\n".join(map(without_closing_punctuation, cells["title"].split("\n")))
    return {"id": next(_texts(by_number, "001"), "")} | cells


def _texts(by_number: dict[str, list[Field]], name: str) -> Iterator[str]:
    """The text of each field that a name such as `520ab` means. Without codes, that is all lettered ones."""
    number, codes = name[:3], name[3:].strip(" $")
    for field in by_number.get(number, ()):
        values = (v for code, v in field.subfields if (code in codes if codes else not code.isdigit()))
        if text := clean_text(" ".join(values)):
            yield text


def _tag_cells(
    selection: HeadingSelection, columns: Sequence[str], headings: list[Heading], automatic: set[str]
) -> dict[str, list[str]]:
    """Return a record's cell for each tags column, and one for the tags that only a machine gave it."""
    own = {column: [h for h in headings if selection.is_in(column, h)] for column in columns}
    cells = {column: list(dict.fromkeys(map(selection.tag, own[column]))) for column in columns}
    if automatic:
        by_people = {selection.tag(h) for h in chain(*own.values()) if not links(h.field) & automatic}
        cells[FROM_MODEL] = [tag for tag in chain(*cells.values()) if tag not in by_people]
    return cells


def _log_thesauri(source: Source, selection: HeadingSelection, columns: Sequence[str]) -> None:
    """Say which thesaurus gives the tags, and which others the catalogue has."""
    counts = selection.counts
    codes = list(map(code_in, columns))
    chosen = selection.thesauri if codes == [SUBJECTS] else codes
    others = [code for code, _ in counts.most_common() if code not in chosen]
    message = f"{source.path}: the tags are the headings from {' and '.join(chosen) or 'the vocabulary'}."
    if others:
        listing = first_few([f"{code} ({counts[code]:,})" for code in others], N_THESAURI_NAMED)
        message += f" It also has headings from {listing}; to tag with those, use "
        message += f"{option('tags_column', others[0])}."
    if not chosen:
        message += f" No heading names its source yet. To give new ones a code, use {option('tags_column')}."
    log.info(message)
