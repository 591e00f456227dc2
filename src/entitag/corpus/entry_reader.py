"""Parsing the records of one source into entries, one by one. Their tags are not split or resolved yet."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.corpus.annotation_tools import as_entries
from entitag.corpus.cell_digests import digest_cells
from entitag.corpus.cells import cell_text, column_key, is_ticked, listed_names, missing_column, plain_text
from entitag.corpus.columns import Columns, ReadOptions, find_columns
from entitag.corpus.corpus import MARK_COLUMNS
from entitag.corpus.entry_text import TextLayout
from entitag.corpus.formats.frames import TABLE, frame_records
from entitag.corpus.formats.interface import Record
from entitag.corpus.formats.records import read_records
from entitag.corpus.nested import dotted_cells, has_field, with_nested, without_field
from entitag.corpus.parsed_entries import Details, ParsedEntry
from entitag.corpus.prose import is_html, prose_columns
from entitag.corpus.tag_cells import as_list, denied_labels, written_tags
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError, option

_Shape = tuple[tuple[str, ...], tuple[str, ...]]  # a record's columns, and those of them that are supplied


def numbering_advice() -> str:
    """The sentence of an error message that says how to read a file without its ids."""
    return f"To number the entries instead, use {option('id_column', '')}."


class EntryReader:
    """Reads a path, a data frame or a list of dictionaries.

    Attributes:
        source: The file or folder, if it is one.
        name: What messages call it.
        header: Every column seen so far, in order.
        layouts: The columns that are used, for each distinct set of a record's columns.
        guessed: The further text columns that were chosen by their content, from the first records.
    """

    def __init__(
        self, data: Any, options: ReadOptions, limit: float, vocabulary: Vocabulary | None = None
    ) -> None:
        self._data, self.options = data, options
        self.source = None
        if isinstance(data, str | os.PathLike):
            self.source = options.source(Path(data), limit, vocabulary)
        self.name = str(data) if self.source else TABLE
        self.header: dict[str, None] = {}
        self.layouts: dict[_Shape, tuple[Columns, TextLayout]] = {}
        self.guessed: tuple[str, ...] = ()
        self._sample: list[Record] = []
        self._has_html = False
        self._unseen_fields: set[str] = set()

    def __iter__(self) -> Iterator[tuple[ParsedEntry, Record, Columns]]:
        records, numbered = self.records(), None
        self._sample = list(islice(records, limits.SAMPLED_RECORDS))
        self._guess_text_columns()
        for number, record in enumerate(chain(self._sample, records), 1):
            try:
                shape = tuple(record.cells), record.supplied
                columns, layout = self.layouts.get(shape) or self._add_layout(shape)
                if numbered is None:
                    numbered = columns.id is None
                if numbered != (columns.id is None):
                    raise InputError(f"some entries have an id and others do not. {numbering_advice()}")
                entry = self._entry(record, columns, layout, number)
            except InputError as error:
                raise InputError(f"{record.place}: {error}") from error
            yield entry, record, columns
        if numbered is None:
            raise InputError(f"{self.name}: there are no entries under a header row.")
        self._check_named_columns()

    def records(self) -> Iterator[Record]:
        """The source's records, with a cell for each nested field that the options name."""
        found = read_records(self.source) if self.source else frame_records(self._data)
        records = as_entries(found, self.options.named_columns["tags_column"])
        return self._with_nested(records) if self.options.dotted_columns else records

    def used(self, role: str) -> list[str]:
        """Return the columns that any record so far had in a role: a field of `Columns` or `Known`."""
        found = (getattr(columns, role, columns.known.get(role)) for columns, _ in self.layouts.values())
        names = (name for own in found if own for name in ([own] if isinstance(own, str) else own))
        return list(dict.fromkeys(names))

    def _with_nested(self, records: Iterator[Record]) -> Iterator[Record]:
        names = self.options.dotted_columns
        self._unseen_fields = set(names)
        for record in records:
            record = with_nested(record, names)
            paths = record.nested or {}
            self._unseen_fields -= {
                name
                for name in self._unseen_fields
                if name not in paths or has_field(record.cells, paths[name])
            }
            yield record

    def _guess_text_columns(self) -> None:
        """Find further columns that hold prose, unless the options or the header name the text."""
        sample = [record.cells for record in self._sample]
        header = list(dict.fromkeys(chain.from_iterable(sample)))
        if self.options.text_columns or "text" in map(column_key, header):
            return
        with suppress(InputError):  # it is raised again, with its place
            columns = find_columns(header, self.options)
            self.guessed = tuple(prose_columns(sample, columns.unused, columns.texts, columns.tags))
        self._has_html = any(is_html(str(cells.get(name))) for name in self.guessed for cells in sample)

    def _add_layout(self, shape: _Shape) -> tuple[Columns, TextLayout]:
        header, supplied = shape
        if len(self.layouts) > limits.REMEMBERED_LAYOUTS:
            self.layouts.popitem()
        columns = find_columns(header, self.options, supplied)
        if not columns.texts:
            wanted = " or ".join(self.options.named_columns["text_columns"]) or "text"
            raise InputError(f"{missing_column(header, wanted, 'text_columns')}{self._prose_advice()}")
        guessed = tuple(name for name in self.guessed if name not in columns.texts)
        layout = TextLayout(
            (*columns.texts, *guessed), guessed, supplied, tuple(columns.context), self._has_html
        )
        self.layouts[shape] = columns, layout
        self.header.update(dict.fromkeys(header))
        return columns, layout

    def _prose_advice(self) -> str:
        """A sentence that names the columns and nested fields with prose, if there are any."""
        sample = [dict(dotted_cells(record.cells)) for record in self._sample]
        found = prose_columns(sample, dict.fromkeys(chain.from_iterable(sample)))
        return f" There is prose in {listed_names(found)}." if found else ""

    def _check_named_columns(self) -> None:
        """Raise if no record had a column that the user named, or if records differ in their tags column."""
        header = [name for name in self.header if name not in self._unseen_fields]
        found = set(map(column_key, header))
        for setting, names in self.options.named_columns.items():
            for name in names:
                if column_key(name) not in found:
                    nested = (inner for record in self._sample for inner, _ in dotted_cells(record.cells))
                    names = [
                        own for own in dict.fromkeys(chain(header, nested)) if own not in self._unseen_fields
                    ]
                    raise InputError(f"{self.name}: {missing_column(names, name, setting)}")
        kinds = {tuple(columns.tags) for columns, _ in self.layouts.values() if columns.tags}
        if len({column_key(tags[0]) for tags in kinds}) > 1 and not self.options.tags_column:
            raise InputError(
                f"{self.name}: some entries have their tags in {min(kinds)[0]!r}, and others in "
                f"{max(kinds)[0]!r}. Name one or both with {option('tags_column')}."
            )

    def _entry(self, record: Record, columns: Columns, layout: TextLayout, number: int) -> ParsedEntry:
        cells = record.cells
        if columns.texts[0] in record.unwritten:
            raise InputError(
                f"the row ends before its {columns.texts[0]!r} cell. If it is no entry, delete it."
            )
        if columns.overflow is not None and (stray := _stripped(cells, columns.overflow)):
            raise InputError(
                f"{stray[:40]!r} stands after the tags, in a column without a name. If that holds more "
                f"tags, name it '{columns.tags[0].strip()} 2'. If not, give it any other name."
            )
        entry_id = str(number) if columns.id is None else _stripped(cells, columns.id)
        if entry_id is None:
            raise InputError(f"the {columns.id!r} is empty. Give every entry an id. {numbering_advice()}")
        tags = tuple([written_tags(cells[column]) for column in columns.tags])
        text = self._text(cells, layout, _language(cells, columns) if columns.languages else "")
        details = _details(cells, columns)
        if () in tags and (
            denied := [label for name in columns.tags for label in denied_labels(cells[name])]
        ):
            details = details._replace(rejected=tuple(denied))
        stable = _without_nested_tags(record, columns) if record.nested else cells
        fingerprint = _fingerprint(stable, columns, record.supplied) if columns.id is None else None
        digests = digest_cells(stable, columns.others) if columns.others else None
        return ParsedEntry(record.place, entry_id, text, tags, fingerprint, digests, details)

    def _text(self, cells: dict[str, Any], layout: TextLayout, language: str) -> str:
        parts = [
            cell_text(cell) if isinstance(cell := cells.get(name), str) else self._part(name, cell)
            for name in layout.columns
        ]
        limits.check_size(sum(map(len, parts)), limits.ENTRY_CHARACTERS, "the text", "characters")
        if self.options.strip_html:
            parts = list(map(plain_text, parts))
        elif layout.guessed:
            first = len(parts) - len(layout.guessed)
            parts[first:] = [plain_text(part) if is_html(part) else part for part in parts[first:]]
        if not layout.context:
            return layout.text(parts, language=language)
        context = "\n".join(filter(None, (self._part(name, cells[name]) for name in layout.context)))
        limits.check_size(len(context), limits.ENTRY_CHARACTERS, "the context", "characters")
        return layout.text(parts, context, language)

    def _part(self, name: str, cell: object) -> str:
        """A cell as text, with a line for each item of a list."""
        items = [cell] if isinstance(cell, str) or (listed := as_list(cell)) is None else listed
        if (fields := next((item for item in items if isinstance(item, Mapping)), None)) is None:
            return "\n".join(filter(None, map(cell_text, items)))
        if name in self.guessed:
            return ""
        setting = "context_columns" if name in self.used("context") else "text_columns"
        raise InputError(
            f"{name!r} holds an object with the fields {listed_names([f'{name}.{key}' for key in fields])}. "
            f"Name the ones to read with {option(setting)}.{self._prose_advice()}"
        )


def _stripped(cells: dict[str, Any], column: str) -> str | None:
    """A cell's text without surrounding space, or None if it is empty."""
    return cell_text(cells[column]).strip() or None


def _language(cells: dict[str, Any], columns: Columns) -> str:
    stated = (item for name in columns.languages for item in as_list(cells[name]) or [cells[name]])
    return sys.intern(" ".join(item for item in stated if isinstance(item, str)).strip())


def _details(cells: dict[str, Any], columns: Columns) -> Details:
    fold = columns.fold and _stripped(cells, columns.fold)
    if fold and not (len(fold) < 10 and fold.removesuffix(".0").isdecimal()):
        raise InputError(f"the fold {fold!r} is not a whole number. If it is no fold, rename the column.")
    known: dict[str, Any] = {
        role: is_ticked(cells[name], name) if role in MARK_COLUMNS else written_tags(cells[name])
        for role, name in columns.known.items()
    }
    group = columns.group and _stripped(cells, columns.group)
    split = columns.split and _stripped(cells, columns.split)
    return Details(
        tuple(columns.tags), group, int(float(fold)) if fold else None, split and split.lower(), **known
    )


def _without_nested_tags(record: Record, columns: Columns) -> dict[str, Any]:
    """A record's cells, without the tags inside its nested objects."""
    cells = record.cells
    for name, path in (record.nested or {}).items():
        if name in columns.tags:
            cells = without_field(cells, path)
    return cells


def _fingerprint(cells: dict[str, Any], columns: Columns, supplied: Sequence[str]) -> str:
    """A digest that identifies a record without an id. It leaves out the cells that an export may change."""
    left_out = (*columns.tags, *columns.known.values(), *supplied)
    kept = sorted(str(cell) for name, cell in cells.items() if name not in left_out and cell is not None)
    return hashlib.sha256(ascii([cell for cell in kept if cell]).encode()).hexdigest()[:8]
