"""The direct links between a vocabulary's entities, as matrices. No link is followed, so cycles are safe."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from entitag._util.sparse import presence
from entitag.corpus.vocabulary import RELATIONS, Vocabulary
from entitag.scoring.matrix import keep, pair_rows

NARROWER_CLOSENESS = 0.5  # an entity has few broader ones, and can have hundreds of narrower ones


@dataclass(frozen=True)
class Hierarchy:
    """The links between entities. `broader[a, b]` is 1 if b is broader than a, and likewise the others."""

    broader: csr_array
    narrower: csr_array
    related: csr_array

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Hierarchy:
        """Return a vocabulary's links, whichever side states them, without those to unknown entities."""
        return vocabulary.once("hierarchy", lambda: cls(*_links(vocabulary)))

    @property
    def is_flat(self) -> bool:
        """Whether there is no link at all."""
        return not (self.broader.nnz or self.related.nnz)

    @cached_property
    def closeness(self) -> csr_array:
        """The weighted sum of the three kinds of link."""
        return self.broader + self.related + NARROWER_CLOSENESS * self.narrower


def _links(vocabulary: Vocabulary) -> Iterator[csr_array]:
    column = {name: column for column, name in enumerate(vocabulary.names)}
    broader, narrower, related = (
        presence((getattr(e, name) for e in vocabulary), column) for name in RELATIONS
    )
    for both_ways in (broader + narrower.T, narrower + broader.T, related + related.T):
        links = csr_array(both_ways).sorted_indices()
        yield keep(links, pair_rows(links) != links.indices).astype(np.float32)
