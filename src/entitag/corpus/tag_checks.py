"""Refusing a column whose tags would be misread: several joined, pieces of JSON, or vectors of 0 and 1."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from entitag.corpus.cells import URI, clean_name
from entitag.corpus.parsed_entries import TagCells
from entitag.corpus.separator_evidence import CandidateSeparator, inner_marks
from entitag.corpus.tag_cells import SEPARATOR, UNLABELLED, TagCell
from entitag.corpus.tag_styles import DSPACE_SEPARATOR, MARKINGS, TagStyle
from entitag.errors import InputError, for_user, option

# Names seldom contain SEPARATORS. They often contain WEAK_SEPARATORS, so one of those is only suspected if
# the pieces between look like tags. So is any other mark that the tags hold.
SEPARATORS = ("|", "\n", "\t", "^^", ",", "，", "、", "；", SEPARATOR)
WEAK_SEPARATORS = (" - ", "/", "+", "&", " ")
SEPARATOR_RATIO = 3  # a mark is taken for the real separator if this many times as many entries have it
WIDESPREAD = 0.25  # the share of the tagged entries from which an unusual mark is suspected
_FLAG = re.compile(r"[01]|1\.0*|0?\.\d*|\d(\.\d+)?e-\d+|true|false", re.IGNORECASE)
_SIGN, _NEGATIVE = re.compile(r"(0|\+?1)(\.0)?"), re.compile(r"-\d(\.0)?")
_JSON_PIECE = re.compile(r"""^(c?\(\s*["']|[\[{].*?("|(?<!\w)')|\{.*:)|["'][\]}]$""")


@dataclass
class TagChecks:
    """Checks that the tags of one source, as they were split, are single names.

    Attributes:
        counts: How many entries have each distinct set of cells.
        tags_by_cell: The tags in each distinct cell, as written.
        place_of: Gives the place of the first entry that has some cells, for messages.
        is_listed: Whether the vocabulary has a name, which settles any doubt about it.
    """

    counts: Counter[TagCells]
    tags_by_cell: Mapping[TagCell, tuple[str, ...]]
    style: TagStyle
    place_of: Callable[[TagCells], str]
    is_listed: Callable[[str], bool]

    def check(self, separator_is_named: bool) -> None:
        """Raise an error that names the first cell in doubt, and the remedy."""
        self._check_vectors()
        self._check_unlabelled()
        for tag in filter(_JSON_PIECE.search, self._unlisted):
            if not separator_is_named or tag in self._tags_from_text:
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

    def _check_unlabelled(self) -> None:
        """Refuse -1 where the other tags make it a likely class, as in a scale from -1 to 1."""
        if not (
            self._tags
            and (all(map(_SIGN.fullmatch, self._tags)) or any(map(_NEGATIVE.fullmatch, self._tags)))
        ):
            return
        for cells in self.counts:
            written = (tag for cell in cells if not self.tags_by_cell[cell] for tag in self.style.split(cell))
            if mark := next((tag for tag in written if tag in UNLABELLED and not self.is_listed(tag)), None):
                remedy = for_user(f"vocabulary=Vocabulary(excluded=[{mark!r}])", option("exclude", mark))
                raise InputError(
                    f"{self.place_of(cells)}: the tag {mark!r} may mean that the entry is unlabelled, or be "
                    f"a class. If it means unlabelled, use {remedy}. If it is a class, list it in a "
                    "vocabulary."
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
        if not self._unlisted:
            return
        are_lists = not any(isinstance(cell, str) and cell for cell in self.tags_by_cell)
        if are_lists and any(len(self._tags_in(cells)) > 1 for cells in self.counts):
            return  # every cell is a list and some have several items, so the items are trusted
        candidates = self._candidates(
            dict.fromkeys([*SEPARATORS, *WEAK_SEPARATORS, *inner_marks(self._unlisted)])
        )
        if suspects := list(filter(self._is_separator, candidates)):
            likeliest = max(suspects, key=lambda candidate: candidate.rank)
            raise self._error(likeliest.tags_with_mark[0], self._advice(likeliest))

    def _candidates(self, marks: Iterable[str]) -> Iterator[CandidateSeparator]:
        for mark in marks:
            if tags_with_mark := [tag for tag in self._unlisted if mark in tag and not _is_one_uri(tag)]:
                yield CandidateSeparator(mark, tags_with_mark, self._folded_tags)

    def _outnumbers_separator(self, candidate: CandidateSeparator) -> bool:
        if self.style.marking or self.style.separators == (DSPACE_SEPARATOR,):
            return False
        return self._n_entries_with(candidate) >= max(1, SEPARATOR_RATIO * self._n_several)

    def _is_separator(self, candidate: CandidateSeparator) -> bool:
        """Whether a mark seems to stand between tags. One that is usual in names takes more evidence."""
        if candidate.mark in SEPARATORS:
            are_combinations = candidate.gives_fewer_tags and not self._n_several
            return self._outnumbers_separator(candidate) or candidate.gives_known_tags or are_combinations
        if self._n_several and not (candidate.is_unlike_names and self._outnumbers_separator(candidate)):
            return False
        if candidate.gives_known_tags or (candidate.mark in WEAK_SEPARATORS and candidate.gives_fewer_tags):
            return True
        is_widespread = (
            candidate.is_unlike_names and self._n_entries_with(candidate) >= WIDESPREAD * self._n_tagged
        )
        return (is_widespread or candidate.gives_fewer_tags) and not candidate.has_fixed_order

    def _n_entries_with(self, candidate: CandidateSeparator) -> int:
        """The number of entries with a cell that is one of the tags that hold the mark."""
        tags_with_mark = set(candidate.tags_with_mark)
        return sum(count for cells, count in self.counts.items() if not tags_with_mark.isdisjoint(cells))

    def _advice(self, candidate: CandidateSeparator) -> str:
        mark, tag, usual = candidate.mark, candidate.tags_with_mark[0], self.style.separators[0]
        if tag not in self._tags_from_text:
            remedy = "make each an item of the list"
        else:
            has_usual = any(isinstance(cell, str) and usual in cell for cell in self.tags_by_cell)
            remedy = f"use {option('tag_separator', *([mark, usual] if has_usual else [mark]))}"
        return (
            f"holds {mark!r}. If that separates tags, {remedy}. If it is part of a name, use "
            f"{option('tag_separator', usual)}."
        )

    @cached_property
    def _tags(self) -> dict[str, None]:
        return dict.fromkeys(filter(None, chain.from_iterable(self.tags_by_cell.values())))

    @cached_property
    def _tags_from_text(self) -> set[str]:
        """The tags that were split from a text, as opposed to being items of a list."""
        return {tag for cell, parts in self.tags_by_cell.items() if isinstance(cell, str) for tag in parts}

    @cached_property
    def _unlisted(self) -> list[str]:
        return [tag for tag in self._tags if not self.is_listed(tag)]

    @cached_property
    def _folded_tags(self) -> set[str]:
        return {clean_name(tag).casefold() for tag in self._tags}

    @cached_property
    def _n_tagged(self) -> int:
        return sum(count for cells, count in self.counts.items() if self._tags_in(cells))

    @cached_property
    def _n_several(self) -> int:
        """The number of entries that are read as having several tags."""
        return sum(count for cells, count in self.counts.items() if len(self._tags_in(cells)) > 1)

    def _tags_in(self, cells: Iterable[TagCell]) -> list[str]:
        return [tag for cell in cells for tag in self.tags_by_cell[cell]]

    def _error(self, tag: str, cause: str) -> InputError:
        cells = next(cells for cells in self.counts if tag in self._tags_in(cells))
        return InputError(f"{self.place_of(cells)}: the tag {tag[:80]!r} {cause}")


def _is_one_uri(tag: str) -> bool:
    return bool(URI.fullmatch(tag.strip("<>"))) and len(re.findall("://|urn:", tag)) == 1
