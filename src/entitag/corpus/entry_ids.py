"""Keeping the ids of a corpus distinct, within each of its files and across them."""

import json
import sqlite3
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from entitag.corpus.entry_reader import numbering_advice
from entitag.corpus.entry_text import shareable
from entitag.corpus.parsed_entries import ParsedEntry
from entitag.errors import InputError


class _StoredMapping:
    """A dictionary with only `setdefault`, kept in a temporary SQLite file to save memory."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")

    def setdefault(self, key: str, value: Any) -> Any:
        try:
            if self._database.execute(
                "INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, json.dumps(value))
            ).rowcount:
                return value
            return json.loads(
                self._database.execute("SELECT value FROM seen WHERE key = ?", (key,)).fetchone()[0]
            )
        except sqlite3.OperationalError as error:
            raise InputError(f"The ids cannot be kept in a temporary file ({error}). Set TMPDIR.") from error


class EntryIds:
    """Detects repeated ids within a file, and makes ids unique across files by prefixing the file's name."""

    def __init__(self, seen: Any = None) -> None:
        self._seen = {} if seen is None else seen
        self._has_warned = False

    @classmethod
    @contextmanager
    def on_disk(cls) -> Iterator[EntryIds]:
        """Yield an `EntryIds` that keeps the ids in a temporary file, so that its memory does not grow."""
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield cls(_StoredMapping(database))

    def is_repeat(self, entry: ParsedEntry, file: str) -> bool:
        """Whether an earlier row of the file has this id and text. The same id with another text raises.

        This is for reading in batches. `Assembly.checked` checks the ids of a whole file at once.
        """
        if entry.fingerprint is not None:  # the file has no ids, so its entries are numbered
            return False
        own = _within_file(entry.place), zlib.crc32(shareable(entry.text).encode())
        first = self._seen.setdefault(f"{file}\n{entry.id}", own)
        if first[1] != own[1]:
            raise repeated_id(entry, first[0])
        return first is not own

    def across_files(self, entry: ParsedEntry, file: str) -> ParsedEntry:
        """Return the entry, with `file:` before its id if it is numbered or another file has that id.

        `file` is empty if the corpus has only one file.
        """
        if not file:
            return entry
        if entry.fingerprint is None:
            if (owner := self._seen.setdefault(f"\n{entry.id}", file)) == file:
                return entry
            if not self._has_warned:
                self._has_warned = True
                warnings.warn(
                    f"{entry.place}: {owner} has the id {entry.id!r} too. They are read as two entries, and "
                    f"this one is '{file}:{entry.id}'.",
                    stacklevel=2,
                )
        return entry._replace(id=f"{file}:{entry.id}")


def repeated_id(entry: ParsedEntry, first_place: str) -> InputError:
    """The error for two entries with one id."""
    return InputError(
        f"{entry.place}: the id {entry.id!r} is repeated; it first stands at "
        f"{_within_file(first_place)}. {numbering_advice()}"
    )


def _within_file(place: str) -> str:
    """The `line 12` of `entries.csv, line 12`."""
    return place.rpartition(", ")[2]
