"""How a column writes several tags in one cell."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from entitag.corpus.cells import URI
from entitag.corpus.tag_cells import SEPARATOR, TagCell, join_names

DSPACE_SEPARATOR = "||"
AUTHORITY = re.compile(r"::[^:]*(:[^:]+)*::-?\d+\s*$")  # DSpace's `value::key::confidence`


@dataclass(frozen=True)
class Marking:
    """Tags that are each marked, as in `#otter #heron`, or all enclosed, as in `[otter, heron]`.

    Attributes:
        name: A pattern for one tag, without its marks.
        between: What is written between two tags. Spaces and commas are read there too.
    """

    before: str
    name: str
    after: str = ""
    between: str = " "
    enclosure: tuple[str, str] = ("", "")

    def split(self, cell: str) -> list[str]:
        """Return the tags in a cell, or an empty list if the cell does not have this marking."""
        opening, closing = self.enclosure
        if not (cell.startswith(opening + self.before) and cell.endswith(self.after + closing)):
            return []
        pieces = self._pattern.split(cell.removeprefix(opening).removesuffix(closing))
        return [] if "".join(pieces[::2]).strip(", \t\n") else [name.strip() for name in pieces[1::2]]

    def join(self, names: Sequence[str]) -> str:
        """Write the tags as one cell with this marking."""
        return self.between.join(self.before + name + self.after for name in names).join(self.enclosure)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(f"{re.escape(self.before)}({self.name}){re.escape(self.after)}")


MARKINGS = [
    Marking("<", r"[^<>\s]*:[^<>\s]+", ">"),  # Annif's URIs
    Marking("<", r"[^<>/][^<>]*", ">", between=""),
    Marking("#", r"[^\s#,;][^#,;\n]*"),
    Marking("__label__", r"[^\s,;]+"),
    Marking("[[", r"[^\[\]]+", "]]"),
    Marking("", r"[^\s,][^,]*", between=", ", enclosure=("[", "]")),
    Marking("", r"[^\s,:][^,:]*", between=",", enclosure=("{", "}")),
]


@dataclass(frozen=True)
class TagStyle:
    """The separators of a column, and the marking that its cells have, if any."""

    separators: tuple[str, ...] = (SEPARATOR,)
    marking: Marking | None = None

    @classmethod
    def of(cls, cells: Collection[str], separators: Sequence[str]) -> TagStyle:
        """Infer a column's style from its distinct cells. Any `separators` that the user named are kept."""
        markings = [marking for marking in MARKINGS if not separators or marking.enclosure[0]]
        if not separators:
            separators = [DSPACE_SEPARATOR if any(DSPACE_SEPARATOR in cell for cell in cells) else SEPARATOR]
        used = next((marking for marking in markings if _uses_marking(cells, marking)), None)
        return cls(tuple(separators), used)

    def split(self, cell: TagCell) -> list[str]:
        """The tags in a cell, as they are written there. URIs may always stand between spaces."""
        if not isinstance(cell, str):
            return list(cell)
        if self.marking and (names := _marked(cell, self.marking)):
            return names
        if ":" in cell and len(words := cell.split()) > 1 and all(map(_is_uri, words)):
            return [word.rstrip(",;|") for word in words]
        first, *others = self.separators
        for other in others:
            cell = cell.replace(other, first)
        parts = [part for part in map(str.strip, cell.split(first)) if part]
        return [AUTHORITY.sub("", part) for part in parts] if "::" in cell else parts

    def join(self, names: Sequence[str]) -> str:
        """Write the tags as one cell that `split` reads back, or as a JSON list if this style cannot."""
        for cell in (self.marking and self.marking.join(names), join_names(names, self.separators[0])):
            if cell and names and self.split(cell) == list(names):
                return cell
        return json.dumps(list(names), ensure_ascii=False) if names else ""


def _marked(cell: str, marking: Marking) -> list[str]:
    """Split a cell by a marking. Enclosed text with brackets or quotes may be JSON, so gives no tags."""
    names = marking.split(cell)
    return [] if marking.enclosure[0] and re.search(r"""[\[\]{}"]|(^|,)\s*'""", cell[1:-1]) else names


def _uses_marking(cells: Collection[str], marking: Marking) -> bool:
    """Whether a column uses the marking: in all its cells, or in most, with several tags in at least one.

    A lone `[bold]` or `#1` among plain tags is just a name.
    """
    start = marking.enclosure[0] + marking.before
    counts = [n for cell in cells if cell.startswith(start) and (n := len(_marked(cell, marking)))]
    return bool(counts) and (len(counts) == len(cells) or (2 * len(counts) > len(cells) and max(counts) > 1))


def _is_uri(word: str) -> bool:
    return bool(URI.fullmatch(word) or MARKINGS[0].split(word.rstrip(",;|")))
