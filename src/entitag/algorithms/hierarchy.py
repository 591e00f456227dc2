"""The links between a vocabulary's entities, as matrices. Only direct ones count, so cycles do no harm."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import presence
from entitag.corpus.vocabulary import RELATIONS, Vocabulary
from entitag.scoring.matrix import keep, pair_rows

NARROWER_CLOSENESS = 0.5  # an entity has few broader ones, and can have hundreds of narrower ones


@dataclass(frozen=True)
class Hierarchy:
    """Each matrix has a 1 where the column's entity is that to the row's."""

    broader: csr_array
    narrower: csr_array
    related: csr_array

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Hierarchy":
        """A link holds in both directions, whichever side states it. Links to other entities are left out."""
        return vocabulary.once("hierarchy", lambda: cls(*_links(vocabulary)))

    @property
    def is_flat(self) -> bool:
        """Whether there is no link at all."""
        return not (self.broader.nnz or self.related.nnz)

    @cached_property
    def closeness(self) -> csr_array:
        """All links in one matrix."""
        return self.broader + self.related + NARROWER_CLOSENESS * self.narrower


def _links(vocabulary: Vocabulary) -> Iterator[csr_array]:
    column = {name: column for column, name in enumerate(vocabulary.names)}
    broader, narrower, related = (
        presence((getattr(e, name) for e in vocabulary), column) for name in RELATIONS
    )
    for both_ways in (broader + narrower.T, narrower + broader.T, related + related.T):
        links = csr_array(both_ways).sorted_indices()
        yield keep(links, pair_rows(links) != links.indices).astype(np.float32)
