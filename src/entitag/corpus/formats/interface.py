"""The interface of formats: a `Format` yields each `Record` of a `Source`, and may write back an `Edit`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

from entitag.corpus import limits
from entitag.corpus.formats.lines import extension, read_lines
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.errors import InputError


class Record(NamedTuple):
    """One row of a table, or one object of a JSON file.

    Attributes:
        place: Where to find it, as in `entries.csv, line 12`.
        cells: Its values by column. Tags may be text or a list.
        unwritten: The columns after the end of a short row.
        number: Its row in a sheet or a file.
        supplied: The columns that the format took from outside the record's own fields, such as a title from
            a file's name.
        nested: For each cell that was copied out of a nested object, the keys that lead to it.
    """

    place: str
    cells: dict[str, Any]
    unwritten: Sequence[str] = ()
    number: int = 0
    supplied: tuple[str, ...] = ()
    nested: Mapping[str, tuple[str, ...]] | None = None


class NewTag(NamedTuple):
    """A tag that an export writes.

    Attributes:
        text: The tag as its neighbours are written: a URI, or a label in their language.
        entity: Its entity, for formats that also hold a URI or a notation, or declare their own language.
        is_automatic: Whether it was accepted in bulk, unread.
    """

    text: str
    entity: Entity
    is_automatic: bool = False


class TagChange(NamedTuple):
    """A tag that is added to a column, removed from it, or replaced where it stands.

    Attributes:
        old: The tag as the record's cell has it, or None if one is added.
        new: What takes its place, or None if it is removed.
    """

    column: str
    old: str | None
    new: NewTag | None


class Edit(NamedTuple):
    """What an export changes in one record. A format writes either the `cells` or the `tags`.

    Attributes:
        record: The record as the format read it.
        cells: The whole new value of each cell that changes, in the shape of the old one. The record may
            lack the column so far.
        tags: The same change, tag by tag.
        added_rows: In a table with a row for each tag, the copies of this record that follow it, each as
            the cells in which it differs from the record.
        is_deleted: In such a table, whether the record goes with its tag.
    """

    record: Record
    cells: dict[str, Any]
    tags: Sequence[TagChange] = ()
    added_rows: Sequence[dict[str, Any]] = ()
    is_deleted: bool = False

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The changed cells of each row that takes the record's place."""
        return [*([] if self.is_deleted else [self.cells]), *self.added_rows]


class WantedColumns(NamedTuple):
    """The columns that a reader looks for, by which it tells a table's header from titles above it.

    Attributes:
        is_known: Whether a cell names a column that will be read.
        main: The column that must be there.
        option: The argument with which the user can name another main column, if there is one.
    """

    is_known: Callable[[str], bool]
    main: str
    option: str = ""


@dataclass(frozen=True)
class Source:
    """A file or folder to read.

    Attributes:
        encoding: The encoding of text files.
        sheet: The sheet of a workbook.
        limit: The most text to read.
        errors: What to do about bytes that are not in the encoding, as for `open`.
        named: The columns that the user named, by the option, such as `tags_column`, that names them.
        separators: What the user said stands between two tags.
        vocabulary: The user's vocabulary, by which a format may choose among several kinds of tags.
    """

    path: Path
    columns: WantedColumns
    encoding: str = "utf-8"
    sheet: str | None = None
    limit: float = limits.CORPUS_BYTES
    errors: str = "strict"
    named: Mapping[str, Sequence[str]] = field(default_factory=dict)
    separators: Sequence[str] = ()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    @property
    def extension(self) -> str:
        """The file's extension, in lower case and without `.gz`. It is empty for a folder."""
        return "" if self.path.is_dir() else extension(self.path)

    def lines(self) -> Iterator[str]:
        """The lines of a text file, from the start."""
        return read_lines(self.path, self.encoding, self.limit, self.errors)

    @cached_property
    def top(self) -> list[str]:
        """The first lines that are not blank."""
        return list(islice(filter(str.strip, self.lines()), limits.HEADER_ROWS))


class Format:
    """A reader of one kind of file. A plugin offers subclasses through the hook `entitag_formats`.

    A format that also overrides `write`, or `changed_files` if it reads folders, can be exported as itself.

    Attributes:
        name: A lower-case word.
        extensions: The files that it reads, unless `recognises` is overridden.
        beyond_values: What such a file can hold that is lost in an export as a table, worded for a message.
        is_table: Whether an export may add and delete rows, and add the columns that record the review.
        has_lists: Whether a cell can be a list. If not, several tags are joined as text.
    """

    name: ClassVar[str]
    extensions: ClassVar[Sequence[str]] = ()
    beyond_values: ClassVar[str] = ""
    is_table: ClassVar[bool] = False
    has_lists: ClassVar[bool] = True

    def recognises(self, source: Source) -> bool:
        """Whether this format can read the source. The first format that can is used."""
        return source.extension in self.extensions

    def records(self, source: Source) -> Iterable[Record]:
        """The source's records, in order. It raises `InputError`, with the place, for a broken one."""
        raise NotImplementedError

    def can_write(self, source: Source) -> bool:
        """Whether the source can be exported in its own format."""
        method = "changed_files" if source.path.is_dir() else "write"
        return getattr(type(self), method) is not getattr(Format, method)

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        """Write the source to an open file with these edits, and with nothing else changed.

        There is at least one edit, as a source without any is simply copied. They are in the order of the
        records. It raises `InputError`, with the place, for a tag that the format cannot hold.
        """
        raise NotImplementedError

    def changed_files(self, source: Source, edits: Sequence[Edit]) -> Iterable[tuple[Path, bytes]]:
        """Apply edits to a folder: give the path within it and the new content of each file that changes.

        It writes nothing itself. The export copies the other files, or leaves them in place.
        """
        raise NotImplementedError


def object_records(name: object, unit: str, items: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    """Convert (number, mapping) pairs to records, skipping mappings whose values are all None."""
    prefix = f"{name}, {unit}"
    for number, item in items:
        if not isinstance(item, (dict, Mapping)):
            raise InputError(f"{prefix} {number}: expected an object with named fields.")
        if any(cell is not None for cell in item.values()):
            cells = {str(key): cell for key, cell in item.items()}
            yield Record(f"{prefix} {number}", cells, (), number)


def new_columns(edits: Iterable[Edit]) -> list[str]:
    """The columns that some edits add to a table, in order."""
    named = ((name, edit.record) for edit in edits for cells in edit.rows for name in cells)
    return list(dict.fromkeys(name for name, record in named if name not in record.cells))
