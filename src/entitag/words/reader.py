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
from entitag.words.terms import term_weights
from entitag.words.tokens import Words

TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Reading:
    """The terms and the mentions of some texts. Indexing selects texts."""

    terms: csr_array
    mentions: csr_array

    def __getitem__(self, rows: Ints | slice) -> "Reading":
        return Reading(self.terms[rows], self.mentions[rows])


@storable("reader")
@dataclass(frozen=True)
class Reader:
    """Reads texts of one language for the entities of one vocabulary."""

    vocabulary: Vocabulary
    language: str

    @cached_property
    def _matcher(self) -> NameMatcher:
        return NameMatcher(self.vocabulary, self.language)

    def read(self, texts: Sequence[str]) -> Reading:
        """The texts' terms and mentions."""
        if len(texts) > TEXTS_AT_ONCE:
            starts = progress(range(0, len(texts), TEXTS_AT_ONCE), "Reading")
            parts = [self.read(texts[start : start + TEXTS_AT_ONCE]) for start in starts]
            return Reading(vstack([part.terms for part in parts]), vstack([part.mentions for part in parts]))
        words = Words.of(list(texts), self.language)
        return Reading(term_weights(words.stems), mention_matrix(words, self._matcher, len(self.vocabulary)))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Each name match as the entity's column, and its start and end in the text."""
        return self._matcher.find(text)
