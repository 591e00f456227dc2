"""The evidence that a mark inside some tags really stands between several tags."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property

import regex

from entitag.corpus.cells import clean_name

MANY_COMBINATIONS, MANY_NAMES = 20, 10
MOST_MARKS = 10
# In `Animals > Otters` or `card_lost`, under this share of the pieces stand both first and later.
LEAST_MOVABLE = 0.1
#: Marks that stand between the words of many names, and those that stand within some.
BETWEEN_WORDS, WITHIN_NAMES = " -_.'’&!?\"“”", "/:+–"
_MARK = regex.compile(r"(?<=[\p{L}\p{N}\p{M})\]])[^\p{L}\p{N}\p{M}()\[\]]+(?=[\p{L}\p{N}(\[])")
_IN_NUMBER = regex.compile(r"(?<=\d)[.:/-](?=\d)")


def inner_marks(tags: Iterable[str]) -> list[str]:
    """The commonest runs of symbols that stand between two words of a tag."""
    counts = Counter(
        mark if set(mark) <= set(BETWEEN_WORDS) else mark.strip(" ")
        for tag in tags
        for mark in dict.fromkeys(_MARK.findall(_IN_NUMBER.sub("", tag)))
    )
    return [mark for mark, _ in counts.most_common(MOST_MARKS)]


@dataclass
class CandidateSeparator:
    """A mark that may stand between tags, with measures of what splitting the tags at it would give.

    Attributes:
        tags_with_mark: The distinct tags that hold the mark.
        all_tags: All tags as they are read now, in lower case.
    """

    mark: str
    tags_with_mark: list[str]
    all_tags: Set[str]

    @cached_property
    def n_of_known_tags(self) -> int:
        """How many of the tags consist of pieces that all occur as tags of their own."""
        return sum(len(own) > 1 and own <= self.all_tags for own in map(set, self._pieces))

    @property
    def gives_known_tags(self) -> bool:
        """Whether at least half of the tags split into pieces that all occur as tags of their own."""
        return 2 * self.n_of_known_tags >= len(self.tags_with_mark)

    @property
    def gives_fewer_tags(self) -> bool:
        """Whether many tags hold the mark, and splitting them would leave fewer distinct tags."""
        return len(self.tags_with_mark) > max(MANY_COMBINATIONS, len(set[str]().union(*self._pieces)))

    @property
    def has_fixed_order(self) -> bool:
        """Whether the tags are paths or codes: a few pieces begin them, and stand nowhere else."""
        firsts = {piece for own in self._pieces for piece in own[:1]}
        movable = firsts.intersection(piece for own in self._pieces for piece in own[1:])
        n_movable = sum(piece in movable for own in self._pieces for piece in own)
        is_fixed = n_movable < LEAST_MOVABLE * sum(map(len, self._pieces))
        return is_fixed and 2 * len(firsts) <= len(self.tags_with_mark)

    @property
    def is_unlike_names(self) -> bool:
        """Whether names would seldom have this mark in so many different tags."""
        symbols = set(self.mark) - set(BETWEEN_WORDS)
        is_usual = len(self.mark) == 1 and self.mark in WITHIN_NAMES
        return bool(symbols) and len(self.tags_with_mark) > (MANY_NAMES if is_usual else 1)

    @property
    def rank(self) -> tuple[int, bool, int, int]:
        """A key by which the likeliest of several suspected marks sorts last."""
        return self.n_of_known_tags, self.is_unlike_names, len(self.tags_with_mark), len(self.mark)

    @cached_property
    def _pieces(self) -> list[list[str]]:
        pieces = (
            (clean_name(piece).casefold() for piece in tag.split(self.mark)) for tag in self.tags_with_mark
        )
        return [list(filter(None, own)) for own in pieces]
