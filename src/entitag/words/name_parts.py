"""Looser signs of a name than a match: the parts of its words, anywhere in a text, or what it abbreviates."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import regex
from scipy.sparse import csr_array

from entitag.arrays import presence
from entitag.corpus.vocabulary import Vocabulary
from entitag.words.rules import WordRules
from entitag.words.tokens import STOP, Words

#: The value of a part that is among a text's opening words. Elsewhere it is 1.
IN_OPENING = 2
_TITLE = regex.compile(r"\p{Lu}\p{Ll}+(?: (?:\p{Ll}{2,3} )?\p{Lu}\p{Ll}+)+")


class NameParts:
    """The parts of the words in a vocabulary's names: their roots, and any runs of letters.

    Attributes:
        column: Each part's column.
        of_names: Entities by parts.
    """

    def __init__(self, vocabulary: Vocabulary, rules: WordRules) -> None:
        self._rules = rules
        of_stem = cache(self._parts)
        parts = [
            [part for stem in name if stem != STOP for part in of_stem(stem)]
            for name in rules.words(vocabulary.names).stems
        ]
        self.column = {part: column for column, part in enumerate(dict.fromkeys(chain.from_iterable(parts)))}
        self.of_names = presence(parts, self.column)

    def in_texts(self, texts: Sequence[str], words: Words) -> csr_array:
        """Texts by parts. `Tokyo Stock Exchange` also counts as `tse`."""
        index = {stem: number for number, stem in enumerate(dict.fromkeys(chain.from_iterable(words.stems)))}
        of_stems = presence(map(self._parts, index), self.column)
        anywhere, opening = (
            presence((stems[:end] for stems in words.stems), index) @ of_stems
            for end in (None, self._rules.opening_words)
        )
        anywhere += presence((map(_initials, _TITLE.findall(text)) for text in texts), self.column)
        return (anywhere.astype(np.int8) + opening.astype(np.int8)).sorted_indices()

    def _parts(self, stem: str) -> list[str]:
        return [stem[: self._rules.root_letters], *(f"#{gram}" for gram in self._rules.grams(stem))]


def _initials(title: str) -> str:
    return "".join(filter(str.isupper, title)).lower()
