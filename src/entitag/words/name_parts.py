"""Partial evidence for a name: its word roots and character n-grams in a text, or its spelled-out acronym."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import regex
from scipy.sparse import csr_array

from entitag._util.arrays import compact_csr, presence
from entitag.words.rules import WordRules
from entitag.words.tokens import STOP, Words

#: The value of a part that is among a text's opening words. Elsewhere it is 1.
IN_OPENING = 2
_TITLE = regex.compile(r"\p{Lu}\p{Ll}+(?: (?:\p{Ll}{2,3} )?\p{Lu}\p{Ll}+)+")


class NameParts:
    """The parts of the words in a vocabulary's names: their roots, and any character n-grams.

    Attributes:
        column: Each part's column.
        of_names: A boolean matrix with a row per entity and a column per part.
    """

    def __init__(self, names: Sequence[str], rules: WordRules) -> None:
        self._rules = rules
        of_stem = cache(self._parts)
        parts = [
            [part for stem in name if stem != STOP for part in of_stem(stem)]
            for name in rules.words(names).stems
        ]
        self.column = {part: column for column, part in enumerate(dict.fromkeys(chain.from_iterable(parts)))}
        self.of_names = presence(parts, self.column)

    def in_texts(self, texts: Sequence[str], words: Words) -> csr_array:
        """Return a matrix of the parts that each text holds. `Tokyo Stock Exchange` also counts as `tse`."""
        column, n_opening = self.column, self._rules.opening_words
        of_stem = {
            stem: [column[part] for part in self._parts(stem) if part in column]
            for stem in set(chain.from_iterable(words.stems))
        }.__getitem__
        columns, values, ends = list[int](), list[int](), [0]
        for text, stems in zip(texts, words.stems, strict=True):
            opening = set(chain.from_iterable(map(of_stem, stems[:n_opening])))
            titles = (column[part] for part in map(_initials, _TITLE.findall(text)) if part in column)
            later = {*chain.from_iterable(map(of_stem, stems[n_opening:])), *titles} - opening
            columns += chain(opening, later)
            values += [IN_OPENING] * len(opening) + [1] * len(later)
            ends.append(len(columns))
        parts = compact_csr(
            np.array(values, np.int8), np.array(columns, int), np.array(ends), (len(texts), len(column))
        )
        parts.sort_indices()
        return parts

    def _parts(self, stem: str) -> list[str]:
        root = [stem[: self._rules.root_letters]]
        return root + [f"#{gram}" for gram in self._rules.grams(stem)] if self._rules.gram_letters else root


def _initials(title: str) -> str:
    return "".join(filter(str.isupper, title)).lower()
