"""What was found in some texts: their terms, their name matches and the parts of names."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag._util.row_stack import RowStack, map_row_blocks
from entitag.words.mentions import mention_matrix

MATCH_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Reading:
    """Three matrices with a row per text. Indexing selects texts.

    The matrices are large, so a selection shares them, and copies its own rows only when they are asked for.
    """

    _terms: csr_array
    _matches: csr_array
    _name_parts: csr_array
    n_entities: int
    _rows: Ints | None = None

    @classmethod
    def stack(cls, pieces: Iterable[Reading]) -> Reading:
        """The texts of one or more readings, in order."""
        terms, matches, name_parts = RowStack(), RowStack(), RowStack()
        for piece in pieces:
            terms.append(piece.terms)
            matches.append(piece.matches)
            name_parts.append(piece.name_parts)
        return cls(terms.matrix(), matches.matrix(), name_parts.matrix(), piece.n_entities)

    def __getitem__(self, rows: Ints | slice) -> Reading:
        own = np.arange(self._terms.shape[0]) if self._rows is None else self._rows
        return replace(self, _rows=own[rows])

    @property
    def terms(self) -> csr_array:
        """Each text's weight for each hashed term."""
        return self._selected(self._terms)

    @property
    def matches(self) -> csr_array:
        """Each text's name matches, as `match_matrix` gives them."""
        return self._selected(self._matches)

    @property
    def name_parts(self) -> csr_array:
        """The parts of names that each text holds."""
        return self._selected(self._name_parts)

    @cached_property
    def mentions(self) -> csr_array:
        """The matches summed up for each text and entity."""
        return map_row_blocks(
            lambda block: mention_matrix(block, self.n_entities), self.matches, MATCH_CELLS_AT_ONCE
        )

    def _selected(self, matrix: csr_array) -> csr_array:
        return matrix if self._rows is None else matrix[self._rows]
