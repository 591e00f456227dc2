"""Refusing a column whose tags would be misread: several joined, pieces of JSON, or vectors of 0 and 1."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from entitag.corpus.cells import URI, clean_name
from entitag.corpus.tag_cells import SEPARATOR, Written
from entitag.corpus.tag_styles import DSPACE_SEPARATOR, MARKINGS, TagStyle
from entitag.errors import InputError, option

Cells = tuple[Written, ...]  # one entry's cell in each tags column

# Names seldom contain SEPARATORS. They often contain WEAK_SEPARATORS, so one of those is only suspected if
# the pieces between look like tags.
SEPARATORS = ("|", "\n", "\t", "^^", ",", "，", "、", "；", SEPARATOR)
WEAK_SEPARATORS = (" - ", "/", "+", "&", " ")
STRAY = 3  # a mark is taken for the real separator if this many times as many entries have it
MANY_COMBINATIONS = 20
_FLAG = re.compile(r"[01]|1\.0*|0?\.\d*|\d(\.\d+)?e-\d+|true|false", re.IGNORECASE)
_JSON_PIECE = re.compile(r"""^(c?\(\s*["']|[\[{].*?("|(?<!\w)')|\{.*:)|["'][\]}]$""")


@dataclass
class TagChecks:
    """The checks on one source's tags.

    Attributes:
        counts: How many entries have each distinct set of cells.
        parts: The tags in each distinct cell, as written.
        place_of: Where some cells first stand.
        is_listed: Whether the vocabulary has a name, which settles any doubt about it.
    """

    counts: Counter[Cells]
    parts: Mapping[Written, list[str]]
    style: TagStyle
    place_of: Callable[[Cells], str]
    is_listed: Callable[[str], bool]

    def check(self, separator_is_named: bool) -> None:
        """Raise an error that names the first cell in doubt, and the remedy."""
        self._check_vectors()
        in_text = {tag for cell, parts in self.parts.items() if isinstance(cell, str) for tag in parts}
        for tag in filter(_JSON_PIECE.search, self._unlisted):
            if tag in in_text or not separator_is_named:
                raise self._error(
                    tag,
                    "is a piece of JSON or of a list. Write a whole list of names, or the names between "
                    "';'. If it is a name, list it in a vocabulary.",
                )
        if not separator_is_named:
            self._check_joined()

    def _check_vectors(self) -> None:
        """Refuse a column that holds vectors of 0 and 1 instead of names."""
        vector = None
        for cells in self.counts:
            text = " ".join(cell if isinstance(cell, str) else " ".join(cell) for cell in cells)
            flags = re.findall(r"[^\s\[\](),;|]+", text)
            if not all(map(_FLAG.fullmatch, flags)):
                return
            vector = vector or (cells if len(flags) > 1 else None)
        if vector and self._unlisted:
            raise InputError(
                f"{self.place_of(vector)}: the tags are a vector of 0 and 1, and not names. Replace each "
                "vector with the names of the labels that are 1, or with a dictionary such as "
                '{"otter": 1, "heron": 0}.'
            )

    def _check_joined(self) -> None:
        """Refuse tags that seem to be several tags, joined by a separator that was not expected."""
        for tag in self._unlisted:
            if tag[0] in "<#_" and any(len(marking.split(tag)) > 1 for marking in MARKINGS):
                raise self._error(
                    tag,
                    "is several marked tags, but most cells are not written so. Write them all alike. If it "
                    f"is one name, use {option('tag_separator', ';')}.",
                )
        for mark in SEPARATORS + (() if self._n_several else WEAK_SEPARATORS):
            holders = [tag for tag in self._unlisted if mark in tag and not _is_one_uri(tag)]
            if holders and (
                self._outnumbers_separator(mark, set(holders)) or self._joins_tags(mark, holders)
            ):
                raise self._error(holders[0], self._advice(mark, holders[0]))

    def _outnumbers_separator(self, mark: str, holders: set[str]) -> bool:
        if mark not in SEPARATORS or self.style.marking or self.style.separators == (DSPACE_SEPARATOR,):
            return False
        n_holding = sum(
            count
            for cells, count in self.counts.items()
            if any(isinstance(cell, str) and cell in holders for cell in cells)
        )
        return n_holding > 0 and n_holding >= STRAY * self._n_several

    def _joins_tags(self, mark: str, holders: list[str]) -> bool:
        """Whether splitting at the mark gives tags that also occur alone, or fewer distinct tags than now."""
        if self._n_several and not any(isinstance(cell, str) and cell for cell in self.parts):
            return False  # every cell is a list and some have several items, so the items are trusted
        pieces = [{clean_name(piece).casefold() for piece in tag.split(mark)} - {""} for tag in holders]
        n_whole = sum(len(own) > 1 and own <= self._alone for own in pieces)
        are_combinations = len(holders) > max(MANY_COMBINATIONS, len(set().union(*pieces)))
        return 2 * n_whole >= len(holders) or (are_combinations and not self._n_several)

    def _advice(self, mark: str, tag: str) -> str:
        usual = self.style.separators[0]
        if not any(isinstance(cell, str) and tag in parts for cell, parts in self.parts.items()):
            remedy = "make each an item of the list"
        else:
            has_usual = any(isinstance(cell, str) and usual in cell for cell in self.parts)
            remedy = f"use {option('tag_separator', *([mark, usual] if has_usual else [mark]))}"
        return (
            f"holds {mark!r}. If that separates tags, {remedy}. If it is part of a name, use "
            f"{option('tag_separator', usual)}."
        )

    @cached_property
    def _tags(self) -> dict[str, None]:
        return dict.fromkeys(tag for parts in self.parts.values() for tag in parts if tag)

    @cached_property
    def _unlisted(self) -> list[str]:
        return [tag for tag in self._tags if not self.is_listed(tag)]

    @cached_property
    def _alone(self) -> set[str]:
        return {clean_name(tag).casefold() for tag in self._tags}

    @cached_property
    def _n_several(self) -> int:
        """The number of entries that are read as having several tags."""
        return sum(count for cells, count in self.counts.items() if len(self._of(cells)) > 1)

    def _of(self, cells: Iterable[Written]) -> list[str]:
        return [tag for cell in cells for tag in self.parts[cell]]

    def _error(self, tag: str, cause: str) -> InputError:
        cells = next(cells for cells in self.counts if tag in self._of(cells))
        return InputError(f"{self.place_of(cells)}: the tag {tag[:80]!r} {cause}")


def _is_one_uri(tag: str) -> bool:
    return bool(URI.fullmatch(tag.strip("<>"))) and len(re.findall("://|urn:", tag)) == 1
