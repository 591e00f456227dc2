"""The interface of format readers: a `Format` takes a `Source` and yields each `Record` in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from entitag.corpus import limits
from entitag.corpus.formats.lines import extension, read_lines
from entitag.errors import InputError


class Record(NamedTuple):
    """One row of a table, or one object of a JSON file.

    Attributes:
        place: Where to find it, as in `entries.csv, line 12`.
        cells: Its values by column. Tags may be text or a list.
        unwritten: The columns after the end of a short row.
        number: Its row in a sheet or a file.
    """

    place: str
    cells: dict[str, Any]
    unwritten: Sequence[str] = ()
    number: int = 0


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
    """

    path: Path
    columns: WantedColumns
    encoding: str = "utf-8"
    sheet: str | None = None
    limit: float = limits.CORPUS_BYTES
    errors: str = "strict"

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

    Attributes:
        name: A lower-case word.
        extensions: The files that it reads, unless `recognises` is overridden.
        beyond_values: What such a file can hold that is lost in an export as a table, worded for a message.
    """

    name: ClassVar[str]
    extensions: ClassVar[Sequence[str]] = ()
    beyond_values: ClassVar[str] = ""

    def recognises(self, source: Source) -> bool:
        """Whether this format can read the source. The first format that can is used."""
        return source.extension in self.extensions

    def records(self, source: Source) -> Iterable[Record]:
        """The source's records, in order. It raises `InputError`, with the place, for a broken one."""
        raise NotImplementedError


def object_records(name: object, unit: str, items: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    """Convert (number, mapping) pairs to records, skipping mappings whose values are all None."""
    for number, item in items:
        if not isinstance(item, Mapping):
            raise InputError(f"{name}, {unit} {number}: expected an object with named fields.")
        if any(cell is not None for cell in item.values()):
            yield Record(f"{name}, {unit} {number}", {str(key): cell for key, cell in item.items()})
