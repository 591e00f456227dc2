"""What an entry's other tags, likely or known, say about a candidate."""

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, row_blocks, row_maxima
from entitag.scoring.matrix import Scores, keep, pair_rows, with_values
from entitag.storable import storable

LIKELY = 0.02  # less likely candidates are no company
RARELY = 0.003  # weaker links are dropped


@storable("company")
class Company:
    """Which entities go together in some training entries.

    It counts tags alone. Statistics of held-out scores would leak, as those scores have seen other blocks.

    Attributes:
        given: The probability of the column's entity, given the row's.
        implies: Its fourth power, so that a sum is ruled by the strongest link.
        n_tags: Each entity's number of tags.
    """

    def __init__(self, tags: csr_array) -> None:
        together = tags.T.tocsr() @ tags
        together = keep(together, pair_rows(together) != together.indices)
        self.n_tags = tags.sum(axis=0)
        shares = together.data / (self.n_tags[pair_rows(together)] + 2)
        self.given = keep(with_values(together, shares), shares > RARELY)
        self.implies = keep(with_values(together, shares**4), shares > 0.1)

    def features(self, pairs: Scores, company: Scores, name_vectors: Floats | None) -> Floats:
        """A row for each pair, from its own probability and those of the entry's other entities."""
        rows, own = pair_rows(pairs), pairs.data
        total, best = np.bincount(rows, own)[rows], row_maxima(rows, own)
        likely = keep(company, company.data > LIKELY)
        expected, implied, alike = np.zeros((3, pairs.nnz), np.float32)
        for block in row_blocks(pairs.shape[0], max(pairs.shape[1], 20_000)):
            at = slice(pairs.indptr[block.start], pairs.indptr[block.stop])
            cells = (rows[at] - block.start, pairs.indices[at])
            part = likely if block == slice(0, pairs.shape[0]) else likely[block]
            expected[at] = (part @ self.given).toarray()[cells]
            implied[at] = (with_values(part, part.data**4) @ self.implies).toarray()[cells] ** 0.25
            if name_vectors is not None:
                alike[at] = np.vecdot((part @ name_vectors)[cells[0]], name_vectors[cells[1]])
                alike[at] -= part.toarray()[cells]
        lift = np.log(expected + 0.01) - np.log1p(self.n_tags[pairs.indices])
        features = [
            own,
            own - best,
            total - own,
            own / np.maximum(total, 1e-9),
            expected,
            lift,
            implied,
            alike,
        ]
        return np.array(features, np.float32).T
