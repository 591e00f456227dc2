"""Everything that the methods take from the words of texts, in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scipy.sparse import csr_array, vstack

from entitag.arrays import Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.storable import storable
from entitag.terminal import progress
from entitag.words.matcher import NameMatcher
from entitag.words.mentions import mention_matrix
from entitag.words.name_parts import NameParts
from entitag.words.terms import term_weights
from entitag.words.tokens import Words

TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Reading:
    """The terms, the mentions and the parts of names in some texts. Indexing selects texts."""

    terms: csr_array
    mentions: csr_array
    name_parts: csr_array

    def __getitem__(self, rows: Ints | slice) -> "Reading":
        return Reading(self.terms[rows], self.mentions[rows], self.name_parts[rows])


@storable("reader")
@dataclass(frozen=True)
class Reader:
    """Reads texts of one language for the entities of one vocabulary."""

    vocabulary: Vocabulary
    language: str

    @cached_property
    def _matcher(self) -> NameMatcher:
        return NameMatcher(self.vocabulary, self.language)

    @cached_property
    def _parts(self) -> NameParts:
        return NameParts(self.vocabulary, self.language)

    @property
    def parts_of_names(self) -> csr_array:
        """Entities by the columns of `Reading.name_parts`."""
        return self._parts.of_names

    def read(self, texts: Sequence[str]) -> Reading:
        """What the texts hold."""
        if len(texts) > TEXTS_AT_ONCE:
            starts = progress(range(0, len(texts), TEXTS_AT_ONCE), "Reading")
            parts = [self.read(texts[start : start + TEXTS_AT_ONCE]) for start in starts]
            return Reading(*map(vstack, zip(*(vars(part).values() for part in parts), strict=True)))
        words = Words.of(texts, self.language)
        mentions = mention_matrix(words, self._matcher, len(self.vocabulary))
        return Reading(term_weights(words), mentions, self._parts.in_texts(texts, words))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Each name match as the entity's column, and its start and end in the text."""
        return self._matcher.find(text)
