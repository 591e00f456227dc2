"""Everything that the methods take from the words of texts, in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scipy.sparse import csr_array, vstack

from entitag.arrays import Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.storable import model_part
from entitag.terminal import progress
from entitag.words.matcher import NameMatcher
from entitag.words.mentions import mention_matrix
from entitag.words.name_parts import NameParts
from entitag.words.rules import WordRules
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


@model_part("text-reader", shares=("entities",))
@dataclass(frozen=True)
class TextReader:
    """Reads texts of one language for the entities of one vocabulary."""

    vocabulary: Vocabulary
    rules: WordRules

    @cached_property
    def matcher(self) -> NameMatcher:
        """What finds the entities' names."""
        return NameMatcher(self.vocabulary, self.rules.language)

    @cached_property
    def _parts(self) -> NameParts:
        return NameParts(self.vocabulary, self.rules)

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
        words = Words.of(texts, self.rules.language)
        mentions = mention_matrix(words, self.matcher, len(self.vocabulary))
        return Reading(term_weights(words, self.rules), mentions, self._parts.in_texts(texts, words))
