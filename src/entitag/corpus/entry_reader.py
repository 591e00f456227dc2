"""Records as entries."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, column_key, is_ticked, plain_text
from entitag.corpus.columns import Columns, ReadOptions, find_columns, missing_column
from entitag.corpus.records import Record, read_records, source_name
from entitag.corpus.tag_cells import TagReader, as_list
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError


class ParsedEntry(NamedTuple):
    """An entry's item in each list of a `Corpus`, in the same order."""

    id: str
    text: str
    tags: list[str]
    group: str | None
    fold: int | None
    split: str | None
    accepted: list[str]
    rejected: list[str]
    fingerprint: str | None
    complete: bool
    audited: bool


class EntryReader:
    """Reads one source, entry by entry.

    Args:
        source: A path, a data frame or a list of dictionaries.
        options: How to read it.
        vocabulary: Settles how tags are spelled.
        streaming: Read any amount in constant memory. The tags are then not checked against each other.
    """

    def __init__(self, source: Any, options: ReadOptions, vocabulary: Vocabulary, streaming: bool) -> None:
        self._source, self._options, self._streaming = source, options, streaming
        self.tags = TagReader(options.tag_separator, vocabulary)
        self._layouts: dict[tuple[str, ...], Columns] = {}
        self.header: dict[str, None] = {}  # every column seen so far, in order

    def __iter__(self) -> Iterator[tuple[ParsedEntry, Record, Columns]]:
        options, numbered = self._options, None
        limit = float("inf") if self._streaming else limits.CORPUS_BYTES
        records = read_records(self._source, options.header_names, options.encoding, options.sheet, limit)
        # A nameless database is a temporary file, so the ids take no memory however many there are.
        with closing(sqlite3.connect("", check_same_thread=False)) as seen:
            seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, place TEXT) WITHOUT ROWID")
            for number, record in enumerate(records, 1):
                try:
                    columns = self._columns(record)
                    if numbered is None:
                        numbered = columns.id is None
                    if numbered != (columns.id is None):
                        raise InputError("some entries have an id and others do not.")
                    entry = self._entry(record, columns, number)
                    if not numbered:
                        _check_unique(seen, entry.id, record.place)
                except InputError as error:
                    raise InputError(f"{record.place}: {error}") from error
                yield entry, record, columns
        if numbered is None:
            raise InputError(f"{source_name(self._source)}: there are no entries under a header row.")
        self._check_named_columns()
        self.tags.check()

    def _columns(self, record: Record) -> Columns:
        header = tuple(record.cells)
        if header not in self._layouts:
            if len(self._layouts) > 1000:
                self._layouts.clear()
            self._layouts[header] = columns = find_columns(header, self._options)
            if self._options.id_column and not columns.id:
                raise missing_column(header, self._options.id_column, "--id-column")
            self.header.update(dict.fromkeys(header))
        return self._layouts[header]

    def _check_named_columns(self) -> None:
        """A JSON object may omit a field, so a column is missing only if no record had it."""
        options, found = self._options, {column_key(name) for name in self.header}
        named = [(options.tags_column, "--tags-column"), (options.group_column, "--group-column")]
        for name, option in named + [(name, "--text-column") for name in options.named_texts]:
            if name and column_key(name) not in found:
                error = missing_column(list(self.header), name, option)
                raise InputError(f"{source_name(self._source)}: {error}")

    def _entry(self, record: Record, columns: Columns, number: int) -> ParsedEntry:
        cells = record.cells

        def word(column: str | None) -> str | None:
            return None if column is None else cell_text(cells[column]).strip() or None

        def names(column: str | None, place: str | None = None) -> list[str]:
            return [] if column is None else self.tags.read(cells[column], place)

        def ticked(column: str | None) -> bool:
            return column is not None and is_ticked(cells[column], column)

        if columns.texts[0] in record.unwritten:
            raise InputError(
                f"the row ends before its {columns.texts[0]!r} cell. If it is no entry, delete it."
            )
        entry_id = str(number) if columns.id is None else word(columns.id)
        if entry_id is None:
            raise InputError(f"the {columns.id!r} is empty. Give every entry an id, or none.")
        fold = word(columns.fold)
        if fold and not (len(fold) < 10 and fold.removesuffix(".0").isdecimal()):
            raise InputError(f"the fold {fold!r} is not a whole number. If it is no fold, rename the column.")
        tags = names(columns.tags, None if self._streaming else record.place)
        return ParsedEntry(
            entry_id,
            self._text([cells[column] for column in columns.texts]),
            tags,
            word(columns.group),
            int(float(fold)) if fold else None,
            (word(columns.split) or "").lower() or None,
            [tag for tag in names(columns.accepted) if tag in tags],
            [tag for tag in names(columns.rejected) if tag not in tags],
            None if columns.id is not None else _fingerprint(record, columns),
            ticked(columns.complete),
            ticked(columns.audited),
        )

    def _text(self, cells: list[object]) -> str:
        parts = (
            part for cell in cells for part in ([cell] if isinstance(cell, str) else as_list(cell) or [cell])
        )
        text = "\n".join(filter(None, map(cell_text, parts)))
        limits.check_size(len(text), limits.ENTRY_CHARACTERS, "the text", "characters")
        return plain_text(text) if self._options.strip_html else text


def _check_unique(seen: sqlite3.Connection, entry_id: str, place: str) -> None:
    try:
        seen.execute("INSERT INTO seen VALUES (?, ?)", (entry_id, place.rpartition(", ")[2]))
    except sqlite3.IntegrityError:
        (first,) = seen.execute("SELECT place FROM seen WHERE id = ?", (entry_id,)).fetchone()
        raise InputError(f"the id {entry_id!r} is repeated; it first stands at {first}.") from None


def _fingerprint(record: Record, columns: Columns) -> str:
    """A digest of the cells that tagging leaves alone."""
    changing = (columns.tags, columns.accepted, columns.rejected, columns.complete, columns.audited)
    kept = sorted(
        str(cell) for name, cell in record.cells.items() if name not in changing and cell is not None
    )
    return hashlib.sha256(ascii([cell for cell in kept if cell]).encode()).hexdigest()[:8]
