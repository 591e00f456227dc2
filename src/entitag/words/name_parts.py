"""Partial evidence for a name: its word roots and character n-grams in a text, or its spelled-out acronym."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np
import regex
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Ints
from entitag._util.sparse import compact_csr, expand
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
        stems, numbers, rows, _ = rules.words(names).flat
        parts = [[] if stem == STOP else self._parts(stem) for stem in stems]
        self.column = dict(zip(dict.fromkeys(chain.from_iterable(parts)), count()))
        owners, columns = expand([[*map(self.column.__getitem__, own)] for own in parts], numbers)
        self.of_names = self._matrix(len(names), rows[owners], columns, False).astype(bool)

    def in_texts(self, texts: Sequence[str], words: Words) -> csr_array:
        """Return a matrix of the parts that each text holds. `Tokyo Stock Exchange` also counts as `tse`."""
        stems, numbers, rows, places = words.flat
        owners, columns = expand([self._columns(self._parts(stem)) for stem in stems], numbers)
        acronyms = [self._columns(map(_initials, _TITLE.findall(text))) for text in texts]
        acronym_rows, acronym_columns = expand(acronyms, np.arange(len(texts)))
        return self._matrix(
            len(texts),
            np.append(rows[owners], acronym_rows),
            np.append(columns, acronym_columns),
            np.append((places < self._rules.opening_words)[owners], np.zeros(len(acronym_rows), bool)),
        )

    def _matrix(self, n_rows: int, rows: Ints, columns: Ints, in_opening: Bools | bool) -> csr_array:
        """Mark these cells, which may repeat, with `IN_OPENING` if any occurrence is, and else with 1."""
        width = len(self.column)
        keys = np.sort(2 * (rows * width + columns) + in_opening)
        keys = keys[np.diff(keys // 2, append=-1) != 0]  # the last of each cell
        values, cells = np.where(keys % 2, IN_OPENING, 1).astype(np.int8), keys // 2
        indptr = cells.searchsorted(np.arange(n_rows + 1) * width)
        return compact_csr(values, cells % max(width, 1), indptr, (n_rows, width))

    def _columns(self, parts: Iterable[str]) -> list[int]:
        return [column for column in map(self.column.get, parts) if column is not None]

    def _parts(self, stem: str) -> list[str]:
        root = [stem[: self._rules.root_letters]]
        return root + [f"#{gram}" for gram in self._rules.grams(stem)] if self._rules.gram_letters else root


def _initials(title: str) -> str:
    return "".join(filter(str.isupper, title)).lower()
