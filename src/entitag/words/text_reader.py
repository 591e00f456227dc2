"""Extracting the terms, name matches and name parts of texts in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from entitag._util.arrays import Ints
from entitag._util.garbage import no_garbage_collection
from entitag.corpus.entry_text import context_of
from entitag.corpus.vocabulary import Vocabulary
from entitag.storable import model_part
from entitag.terminal import progress
from entitag.words.matcher import NameMatcher
from entitag.words.mentions import match_matrix, mention_matrix, renumber_matches
from entitag.words.name_parts import NameParts
from entitag.words.rules import WordRules
from entitag.words.terms import context_weights, term_weights

TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Reading:
    """The terms, the name matches and the parts of names in some texts. Indexing selects texts."""

    terms: csr_array
    matches: csr_array
    name_parts: csr_array
    n_entities: int

    def __getitem__(self, rows: Ints | slice) -> "Reading":
        return Reading(self.terms[rows], self.matches[rows], self.name_parts[rows], self.n_entities)

    @cached_property
    def mentions(self) -> csr_array:
        """The matches summed up for each text and entity."""
        if (n_texts := self.matches.shape[0]) <= TEXTS_AT_ONCE:
            return mention_matrix(self.matches, self.n_entities)
        pieces = (self.matches[start : start + TEXTS_AT_ONCE] for start in range(0, n_texts, TEXTS_AT_ONCE))
        return vstack([mention_matrix(piece, self.n_entities) for piece in pieces])


@model_part("text-reader", shares=("entities",))
@dataclass(frozen=True)
class TextReader:
    """Reads texts of one language for the entities of one vocabulary."""

    vocabulary: Vocabulary
    rules: WordRules

    @cached_property
    def matcher(self) -> NameMatcher:
        """The matcher for the vocabulary's names, built on first use."""
        return NameMatcher(self.vocabulary, self.rules)

    @cached_property
    def parts(self) -> NameParts:
        """The index of the names' parts, which are the columns of `Reading.name_parts`."""
        return NameParts(self.vocabulary, self.rules)

    @no_garbage_collection()
    def read(self, texts: Sequence[str]) -> Reading:
        """Tokenise the texts, and extract their terms, name matches and name parts.

        A text's context gives only terms.
        """
        if len(texts) > TEXTS_AT_ONCE:
            starts = progress(range(0, len(texts), TEXTS_AT_ONCE), "Reading")
            pieces = [self.read(texts[start : start + TEXTS_AT_ONCE]) for start in starts]
            matrices = zip(*((piece.terms, piece.matches, piece.name_parts) for piece in pieces), strict=True)
            terms, matches, name_parts = map(vstack, matrices)
        else:
            words = self.rules.words(texts)
            terms, matches = term_weights(words, self.rules), match_matrix(words, self.matcher)
            name_parts = self.parts.in_texts(texts, words)
            if any(contexts := list(map(context_of, texts))):
                terms += context_weights(self.rules.words(contexts), self.rules)
        return Reading(terms, matches, name_parts, len(self.vocabulary))

    def is_within(self, other: "TextReader") -> bool:
        """Whether the other reader has the same rules, and these entities in the same order among its own."""
        theirs = iter(other.vocabulary)
        return self.rules == other.rules and all(
            any(e is entity for e in theirs) for entity in self.vocabulary
        )

    def narrow(self, reading: Reading, wider: "TextReader") -> Reading:
        """Cut a reading by a reader with more entities down to this vocabulary, without reading again."""
        column = {name: column for column, name in enumerate(self.vocabulary.names)}
        new_columns = np.array([column.get(name, -1) for name in wider.vocabulary.names], np.int32)
        roots = np.array([wider.parts.column[root] for root in self.parts.column], int)
        name_parts = reading.name_parts[:, roots].sorted_indices()
        return Reading(reading.terms, renumber_matches(reading.matches, new_columns), name_parts, len(column))
