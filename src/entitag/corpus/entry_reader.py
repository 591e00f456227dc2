"""The records of one source as entries, one by one. Their tags are still as they were written."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.annotation_tools import as_entries
from entitag.corpus.cell_digests import digest_cells
from entitag.corpus.cells import cell_text, column_key, is_ticked, missing_column, plain_text
from entitag.corpus.columns import Columns, ReadOptions, find_columns
from entitag.corpus.corpus import MARK_COLUMNS
from entitag.corpus.formats.frames import TABLE, frame_records
from entitag.corpus.formats.interface import Record, Source
from entitag.corpus.formats.records import read_records
from entitag.corpus.tag_cells import Written, as_list, denied_labels, written_tags
from entitag.errors import InputError, option


def numbering_advice() -> str:
    """How to do without ids."""
    return f"To number the entries instead, use {option('id_column', '')}."


class ParsedEntry(NamedTuple):
    """An entry and its place. Its tags are a cell for each of their columns."""

    place: str
    id: str
    text: str
    tags: tuple[Written, ...]
    fingerprint: str | None
    cell_digests: bytes | None
    group: str | None = None
    fold: int | None = None
    split: str | None = None
    accepted: Written = ""
    rejected: Written = ""
    complete: bool = False
    audited: bool = False
    confirmed: bool = False
    automatic: Written = ""
    tag_columns: Sequence[str] = ()


class EntryReader:
    """Reads a path, a data frame or a list of dictionaries.

    Attributes:
        source: The file or folder, if it is one.
        name: What messages call it.
        header: Every column seen so far, in order.
        layouts: The columns that are used, for each distinct set of a record's columns.
    """

    def __init__(self, data: Any, options: ReadOptions, limit: float) -> None:
        self._data, self.options = data, options
        self.source = None
        if isinstance(data, str | os.PathLike):
            self.source = Source(Path(data), options.wanted, options.encoding, options.sheet, limit)
        self.name = str(data) if self.source else TABLE
        self.header: dict[str, None] = {}
        self.layouts: dict[tuple[str, ...], Columns] = {}

    def __iter__(self) -> Iterator[tuple[ParsedEntry, Record, Columns]]:
        records = read_records(self.source) if self.source else frame_records(self._data)
        numbered = None
        for number, record in enumerate(as_entries(records), 1):
            try:
                columns = self.layouts.get(header := tuple(record.cells)) or self._add_layout(header)
                if numbered is None:
                    numbered = columns.id is None
                if numbered != (columns.id is None):
                    raise InputError(f"some entries have an id and others do not. {numbering_advice()}")
                entry = self._entry(record, columns, number)
            except InputError as error:
                raise InputError(f"{record.place}: {error}") from error
            yield entry, record, columns
        if numbered is None:
            raise InputError(f"{self.name}: there are no entries under a header row.")
        self._check_named_columns()

    def used(self, role: str) -> list[str]:
        """The columns that any record had in this role of `Columns`, or of its `known`."""
        found = (getattr(columns, role, columns.known.get(role)) for columns in self.layouts.values())
        names = (name for own in found if own for name in ([own] if isinstance(own, str) else own))
        return list(dict.fromkeys(names))

    def _add_layout(self, header: tuple[str, ...]) -> Columns:
        if len(self.layouts) > limits.REMEMBERED_LAYOUTS:
            self.layouts.popitem()
        self.layouts[header] = find_columns(header, self.options)
        self.header.update(dict.fromkeys(header))
        return self.layouts[header]

    def _check_named_columns(self) -> None:
        """A JSON object may omit a field, so a column is missing only if no record had it."""
        found = set(map(column_key, self.header))
        for setting, names in self.options.named_columns.items():
            for name in names:
                if column_key(name) not in found:
                    raise InputError(f"{self.name}: {missing_column(list(self.header), name, setting)}")
        kinds = {tuple(columns.tags) for columns in self.layouts.values() if columns.tags}
        if len({column_key(tags[0]) for tags in kinds}) > 1 and not self.options.tags_column:
            raise InputError(
                f"{self.name}: some entries have their tags in {min(kinds)[0]!r}, and others in "
                f"{max(kinds)[0]!r}. Name one or both with {option('tags_column')}."
            )

    def _entry(self, record: Record, columns: Columns, number: int) -> ParsedEntry:
        cells = record.cells
        if columns.texts[0] in record.unwritten:
            raise InputError(
                f"the row ends before its {columns.texts[0]!r} cell. If it is no entry, delete it."
            )
        if columns.spill is not None and (spilled := _word(cells, columns.spill)):
            raise InputError(
                f"{spilled[:40]!r} stands after the tags, in a column without a name. If that holds more "
                f"tags, name it '{columns.tags[0].strip()} 2'. If not, give it any other name."
            )
        entry_id = str(number) if columns.id is None else _word(cells, columns.id)
        if entry_id is None:
            raise InputError(f"the {columns.id!r} is empty. Give every entry an id. {numbering_advice()}")
        tags = tuple([written_tags(cells[column]) for column in columns.tags])
        entry = ParsedEntry(
            record.place,
            entry_id,
            self._text([cells[column] for column in columns.texts]),
            tags,
            _fingerprint(record, columns) if columns.id is None else None,
            digest_cells(cells, columns.others) if columns.others else None,
            tag_columns=columns.tags,
        )
        if columns.has_details:
            entry = _with_details(entry, cells, columns)
        if () in tags and (
            denied := [label for name in columns.tags for label in denied_labels(cells[name])]
        ):
            entry = entry._replace(rejected=tuple(denied))
        return entry

    def _text(self, cells: list[object]) -> str:
        parts = (
            part for cell in cells for part in ([cell] if isinstance(cell, str) else as_list(cell) or [cell])
        )
        text = "\n".join(filter(None, map(cell_text, parts)))
        limits.check_size(len(text), limits.ENTRY_CHARACTERS, "the text", "characters")
        return plain_text(text) if self.options.strip_html else text


def _word(cells: dict[str, Any], column: str | None) -> str | None:
    return None if column is None else cell_text(cells[column]).strip() or None


def _with_details(entry: ParsedEntry, cells: dict[str, Any], columns: Columns) -> ParsedEntry:
    fold = _word(cells, columns.fold)
    if fold and not (len(fold) < 10 and fold.removesuffix(".0").isdecimal()):
        raise InputError(f"the fold {fold!r} is not a whole number. If it is no fold, rename the column.")
    known: dict[str, Any] = {
        role: is_ticked(cells[name], name) if role in MARK_COLUMNS else written_tags(cells[name])
        for role, name in columns.known.items()
    }
    return entry._replace(
        group=_word(cells, columns.group),
        fold=int(float(fold)) if fold else None,
        split=(_word(cells, columns.split) or "").lower() or None,
        **known,
    )


def _fingerprint(record: Record, columns: Columns) -> str:
    """A digest of the cells that tagging leaves alone."""
    changing = (*columns.tags, *columns.known.values())
    kept = sorted(
        str(cell) for name, cell in record.cells.items() if name not in changing and cell is not None
    )
    return hashlib.sha256(ascii([cell for cell in kept if cell]).encode()).hexdigest()[:8]
