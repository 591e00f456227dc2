"""The files of a corpus, read with all that an export needs to write them again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from entitag.corpus import limits
from entitag.corpus.annotation_tools import ANNIF_FIELDS
from entitag.corpus.assembly import Assembly
from entitag.corpus.cells import column_key
from entitag.corpus.column_names import is_dublin_core
from entitag.corpus.columns import Columns, ReadOptions
from entitag.corpus.entry_ids import EntryIds
from entitag.corpus.formats.interface import Format, Record, Source
from entitag.corpus.formats.records import format_of
from entitag.corpus.naming import EntityNames
from entitag.corpus.reading import open_readers, with_distinct_ids
from entitag.corpus.tag_cells import tag_items
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError

ANNIF = "Annif"


@dataclass
class SourceFile:
    """A file, folder or data frame.

    Attributes:
        part: Its entries.
        records: The record of each of its rows.
        layouts: The columns that each row uses.
    """

    part: Assembly
    records: Sequence[Record]
    layouts: Sequence[Columns]

    @property
    def source(self) -> Source | None:
        """The file or folder. A data frame has none."""
        return self.part.reader.source

    @cached_property
    def format(self) -> Format:
        """Its format. That of a data frame is the base class."""
        return format_of(self.source) if self.source else Format()

    @cached_property
    def tags_columns(self) -> list[str]:
        """The columns that hold its tags, or the one that will if it has none."""
        return self.part.reader.used("tags") or ["subjects" if self.tool == ANNIF else "tags"]

    @cached_property
    def nested(self) -> dict[str, tuple[str, ...]]:
        """The keys that lead to each column that any of its records has in a nested object."""
        return {name: path for record in self.records for name, path in (record.nested or {}).items()}

    def record(self, row: int) -> Record:
        """Return a row's record, with the paths of all the file's nested columns, even those it lacks."""
        record = self.records[row]
        lacking = {name: path for name, path in self.nested.items() if name not in record.cells}
        return record._replace(nested={**lacking, **(record.nested or {})}) if lacking else record

    @cached_property
    def tool(self) -> str:
        """The program whose fixed columns the file has, such as Annif or Zotero, or an empty string."""
        reader = self.part.reader
        keys, tags = set(map(column_key, reader.header)), reader.used("tags")
        if "subjecturis" in map(column_key, tags) or self._has_annif_documents():
            return ANNIF
        if {"key", "manualtags"} <= keys:
            return "Zotero"
        return "Dublin Core" if any(map(is_dublin_core, [*reader.used("texts"), *tags])) else ""

    def _has_annif_documents(self) -> bool:
        """Whether the records have only Annif's fields, and any subjects are objects."""
        fields = self.part.reader.header.keys() - self.nested.keys()
        if not (self.format.has_lists and fields <= ANNIF_FIELDS and fields != {"text"}):
            return False
        cells = filter(None, (record.cells.get("subjects") for record in self.records))
        return all(isinstance(item, dict) for cell in cells for item in tag_items(cell) or [cell])


def read_files(source: Any, options: ReadOptions, vocabulary: Vocabulary) -> list[SourceFile]:
    """Read the files of a corpus, and refuse those that do not fit into one table."""
    files, ids, names = [], EntryIds(), EntityNames.of(vocabulary)
    for name, reader in open_readers(source, options, limits.CORPUS_BYTES, vocabulary):
        entries, records, layouts = zip(*reader, strict=True)
        part = Assembly(reader, list(with_distinct_ids(entries, ids, name)), names, name)
        files.append(SourceFile(part, records, layouts))
    for role in ("id", "texts", "tags"):
        used = {tuple(file.part.reader.used(role)) for file in files}
        if len(used - ({()} if role == "tags" else set())) > 1:
            raise InputError(f"These files have their {role} in different columns. Export each by itself.")
    if len({file.part.style for file in files if any(any(entry.tags) for entry in file.part.entries)}) > 1:
        raise InputError("These files write their tags in different ways. Export each by itself.")
    return files
