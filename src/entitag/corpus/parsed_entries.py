"""Entries as their source has them, before their tags are split and resolved to entities."""

from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from entitag.corpus.tag_cells import TagCell

#: An entry's cell in each tags column.
type TagCells = tuple[TagCell, ...]


class Details(NamedTuple):
    """The optional fields of an entry. Those from `accepted` on are the fields of `Known`."""

    tag_columns: tuple[str, ...]
    group: str | None = None
    fold: int | None = None
    split: str | None = None
    accepted: TagCell = ""
    rejected: TagCell = ""
    complete: bool = False
    audited: bool = False
    confirmed: bool = False
    automatic: TagCell = ""


class ParsedEntry(NamedTuple):
    """One row of a source. Its `place` is where messages say it is, as in `entries.csv, line 12`."""

    place: str
    id: str
    text: str
    tags: TagCells
    fingerprint: str | None
    cell_digests: bytes | None
    details: Details


class ParsedEntries:
    """A list of `ParsedEntry` that is stored by column.

    Python seldom returns the memory of many small objects to the system. So equal values are stored once, and
    the places, which only messages need, are packed into one buffer.
    """

    def __init__(self, entries: Iterable[ParsedEntry]) -> None:
        self.ids: list[str] = []
        self.texts: list[str] = []
        self.tags: list[TagCells] = []
        self.fingerprints: list[str | None] = []
        self.cell_digests: list[bytes | None] = []
        self.details: list[Details] = []
        self._places, self._place_bounds = bytearray(), array("Q", [0])
        shared = lru_cache(maxsize=4096)(lambda value: value)
        for place, entry_id, text, tags, fingerprint, cell_digests, details in entries:
            self.ids.append(entry_id)
            self.texts.append(text)
            self.tags.append(shared(tags))
            self.fingerprints.append(fingerprint)
            self.cell_digests.append(shared(cell_digests))
            self.details.append(shared(details))
            self._places += place.encode(errors="surrogatepass")
            self._place_bounds.append(len(self._places))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> ParsedEntry:
        place = self._places[self._place_bounds[row] : self._place_bounds[row + 1]]
        return ParsedEntry(
            place.decode(errors="surrogatepass"),
            self.ids[row],
            self.texts[row],
            self.tags[row],
            self.fingerprints[row],
            self.cell_digests[row],
            self.details[row],
        )

    def __iter__(self) -> Iterator[ParsedEntry]:
        return map(self.__getitem__, range(len(self)))
