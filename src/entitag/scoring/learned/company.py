"""The second pass: what an entry's other likely tags say about a candidate."""

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, row_blocks
from entitag.scoring.matrix import Scores, keep, pair_rows, with_values
from entitag.storable import storable

LIKELY = 0.02  # less likely candidates are no company


@storable("company")
class Company:
    """Which entities go together, and where the first pass errs, over some training entries.

    Attributes:
        given: The probability of the column's entity, given the row's.
        surprise: The log ratio of true to expected tags of the column's entity, where the row's is likely.
        bias: The same for each entity over all entries.
    """

    def __init__(self, probabilities: Scores, truth: csr_array, company: Scores, all_tags: csr_array) -> None:
        likely = keep(probabilities, probabilities.data > LIKELY)
        together = _off_diagonal(all_tags.T.tocsr() @ all_tags)
        self.given = with_values(together, together.data / (all_tags.sum(axis=0)[pair_rows(together)] + 2))
        by_entity = keep(company, company.data > LIKELY).T.tocsr()
        surprise = _off_diagonal((by_entity @ truth).log1p() - (by_entity @ likely).log1p())
        self.surprise = keep(surprise, np.abs(surprise.data) > LIKELY)
        self.bias = np.log((truth.sum(axis=0) + 2) / (probabilities.sum(axis=0) + 2))

    def features(self, pairs: Scores, company: Scores, name_vectors: Floats | None) -> Floats:
        """A row for each pair, from its own probability and those of the entry's other entities."""
        rows, own = pair_rows(pairs), pairs.data
        total, best = np.bincount(rows, own)[rows], np.zeros(pairs.shape[0], np.float32)
        np.maximum.at(best, rows, own)
        likely = keep(company, company.data > LIKELY)
        links = np.zeros((3, pairs.nnz), np.float32)
        for block in row_blocks(pairs.shape[0], pairs.shape[1]):
            at = slice(pairs.indptr[block.start], pairs.indptr[block.stop])
            cells = (rows[at] - block.start, pairs.indices[at])
            part = likely if block == slice(0, pairs.shape[0]) else likely[block]
            links[0, at] = (part @ self.given).toarray()[cells]
            links[1, at] = (part @ self.surprise).toarray()[cells]
            if name_vectors is not None:
                links[2, at] = (part @ name_vectors @ name_vectors.T - part.toarray())[cells]
        features = [own, own - best[rows], total - own, own / total, self.bias[pairs.indices], *links]
        return np.array(features, np.float32).T


def _off_diagonal(square: csr_array) -> csr_array:
    return keep(square, pair_rows(square) != square.indices)
