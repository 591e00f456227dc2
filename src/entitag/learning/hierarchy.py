"""The links between a vocabulary's entities, as matrices. Only direct ones count, so cycles do no harm."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import presence
from entitag.corpus.vocabulary import RELATIONS, Vocabulary
from entitag.scoring.matrix import keep, pair_rows


class Hierarchy(NamedTuple):
    """Each matrix has a 1 where the column's entity is that to the row's."""

    broader: csr_array
    narrower: csr_array
    related: csr_array

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Hierarchy":
        """A link holds in both directions, whichever side states it. Links to other entities are left out."""
        column = {name: column for column, name in enumerate(vocabulary.names)}
        broader, narrower, related = (
            presence((getattr(e, name) for e in vocabulary), column) for name in RELATIONS
        )
        links = (
            csr_array(both) for both in (broader + narrower.T, narrower + broader.T, related + related.T)
        )
        return cls(
            *(
                keep(link, pair_rows(link) != link.indices).astype(np.float32).sorted_indices()
                for link in links
            )
        )

    @property
    def is_flat(self) -> bool:
        """Whether there is no link at all."""
        return not any(links.nnz for links in self)
