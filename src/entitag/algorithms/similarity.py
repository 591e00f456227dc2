"""How alike the entries of one collection are: the mean of the cosines of their terms and their vectors."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from entitag._util.arrays import Floats, Ints, row_blocks, top_columns
from entitag._util.sparse import compact_csr
from entitag.algorithms.neighbour_index import PROBED_CLUSTERS, clusters
from entitag.scoring.matrix import from_pairs, keep, pair_rows, ranks, scale_rows, with_values

# To find candidates: an entry's heaviest terms, a term's heaviest entries, and the candidates of each kind.
KEY_TERMS, KEY_ENTRIES, N_CANDIDATES = 25, 200, 20
PAIRS_AT_ONCE, MOST_COMPARED = 20_000, 4000


class Similarity:
    """Compares entries by their terms, weighted by rarity, and by their unit vectors if there are any."""

    def __init__(self, terms: csr_array, vectors: Floats | None) -> None:
        _, columns, counts = np.unique(terms.indices, return_inverse=True, return_counts=True)
        weights = terms.data * np.log((terms.shape[0] + 1) / counts, dtype=np.float32)[columns]
        words = compact_csr(weights, columns, terms.indptr, (terms.shape[0], max(1, len(counts))))
        lengths = np.sqrt((words * words).sum(axis=1))
        self._words, self._vectors = scale_rows(words, 1 / np.maximum(lengths, 1e-12)), vectors
        self._is_shared = counts > 1

    def to_all(self, row: int) -> Floats:
        """One entry's similarity to every entry."""
        by_words = self._words @ self._words[[row]].toarray()[0]
        return by_words if self._vectors is None else (by_words + self._vectors @ self._vectors[row]) / 2

    def nearest(self, n_each: int) -> csr_array:
        """For each entry, about the most similar others, in a time that grows in step with the entries."""
        pairs = self._sharing_key_terms()
        if self._vectors is not None:
            pairs += _near_by_vector(self._vectors)
        rows = pair_rows(pairs)
        parts = row_blocks(pairs.nnz, 1, PAIRS_AT_ONCE)
        scores = np.concatenate([[], *(self._of_pairs(rows[part], pairs.indices[part]) for part in parts)])
        pairs = keep(with_values(pairs, scores), (rows != pairs.indices) & (scores > 0))
        return keep(pairs, ranks(pairs) < n_each)

    def _of_pairs(self, rows: Ints, others: Ints) -> Floats:
        by_words = (self._words[rows] * self._words[others]).sum(axis=1)
        if self._vectors is None:
            return by_words
        return (by_words + np.einsum("ij,ij->i", self._vectors[rows], self._vectors[others])) / 2

    def _sharing_key_terms(self) -> csr_array:
        """Mark, for each entry, the others with which it shares the most weight in its heaviest terms."""
        words = keep(self._words, self._is_shared[self._words.indices])
        queries, postings = _heaviest(words, KEY_TERMS), _heaviest(words.T.tocsr(), KEY_ENTRIES)
        best: list[Ints] = []
        for rows in row_blocks(queries.shape[0], KEY_TERMS * KEY_ENTRIES):
            shared = queries[rows] @ postings
            for start, end in pairwise(shared.indptr.tolist()):
                best.append(
                    shared.indices[start + top_columns(shared.data[None, start:end], N_CANDIDATES)[0]]
                )
        owners = np.arange(len(best)).repeat(list(map(len, best)))
        return from_pairs(
            owners, np.concatenate([owners[:0], *best]), np.ones(len(owners), bool), (len(best),) * 2
        )


def _heaviest(matrix: csr_array, n_each: int) -> csr_array:
    """The matrix with only each row's largest values."""
    return keep(matrix, ranks(matrix) < n_each)


@threadpool_limits.wrap(1)  # the products are too small to gain from threads
def _near_by_vector(vectors: Floats) -> csr_array:
    """Mark each vector's nearest among the members of the clusters that are nearest to its own."""
    centres, members = clusters(vectors)
    groups, rows, others = np.split(members.indices, members.indptr[1:-1]), [], []
    for group, near in zip(groups, np.argsort(-centres @ centres.T)[:, :PROBED_CLUSTERS], strict=True):
        compared = np.concatenate([groups[cluster] for cluster in near])[:MOST_COMPARED]
        for part in row_blocks(len(group), len(compared)):
            best = compared[top_columns(vectors[group[part]] @ vectors[compared].T, N_CANDIDATES)]
            rows.append(group[part].repeat(best.shape[1]))
            others.append(best.ravel())
    pairs = np.concatenate(rows), np.concatenate(others)
    return from_pairs(*pairs, np.ones(len(pairs[0]), bool), (len(vectors),) * 2)
