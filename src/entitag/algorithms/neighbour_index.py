"""Approximate nearest-neighbour search, which reads only a small part of the training entries."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import (
    BLOCK_CELLS,
    Floats,
    Ints,
    row_blocks,
    rowwise_product,
    top_columns,
    unit_rows,
)
from entitag._util.cores import in_parallel
from entitag._util.row_stack import map_row_blocks
from entitag.scoring.matrix import from_pairs, keep
from entitag.storable import Shape, model_part

MOST_POSTINGS = 4000  # per term; the entries in which the term weighs the most are kept
BY_WORDS, BY_VECTORS = 256, 96
GROUPS = 8 * BY_WORDS  # of training entries, whose best cosines show how high those of the nearest must be
CLUSTER_SIZE, PROBED_CLUSTERS, SAMPLED_PER_CLUSTER, ROUNDS = 160, 6, 16, 4


@model_part("neighbour-index", shares=("examples", "terms", "dimensions"))
@dataclass(frozen=True)
class NeighbourIndex:
    """An inverted index of the words, and an inverted file of the vectors' k-means clusters."""

    postings: Annotated[csr_array, Shape("terms", "examples")]
    centres: Annotated[Floats | None, Shape("clusters", "dimensions")]
    members: Annotated[csr_array | None, Shape("clusters", "examples")]

    @classmethod
    def fit(cls, words: csr_array, vectors: Floats | None) -> NeighbourIndex:
        """Index these training entries."""
        postings = map_row_blocks(_heaviest, words.T.tocsr(), BLOCK_CELLS)
        return cls(postings, *((None, None) if vectors is None else clusters(vectors)))

    def search(
        self, words: csr_array, vectors: Floats | None, training_vectors: Floats | None, left_out: Ints
    ) -> list[Ints]:
        """Return, for each entry, the training entries that are nearest by words or by vector.

        The `left_out` training entries are never among them.
        """
        cells = (slice(start, end) for start, end in pairwise(words.indptr.tolist()))
        found = [self._by_words(words.indices[own], words.data[own], left_out) for own in cells]
        if vectors is None or training_vectors is None or self.centres is None or self.members is None:
            return found
        indices, indptr = self.members.indices, self.members.indptr
        allowed = np.ones(len(training_vectors), bool)
        allowed[left_out] = False
        for row, probed in enumerate(top_columns(rowwise_product(vectors, self.centres.T), PROBED_CLUSTERS)):
            rows = np.concatenate([indices[indptr[c] : indptr[c + 1]][:MOST_POSTINGS] for c in probed])
            rows = rows[allowed[rows]]
            nearest = top_columns((training_vectors[rows] @ vectors[row])[None], BY_VECTORS)[0]
            found[row] = np.concatenate([found[row], rows[nearest]])
        return found

    def _by_words(self, terms: Ints, weights: Floats, left_out: Ints) -> Ints:
        cosines = self.postings[terms].T @ weights
        cosines[left_out] = 0
        # Each of these maxima is another entry's cosine, so the nearest entries all reach the cut.
        maxima = cosines[: len(cosines) // GROUPS * GROUPS].reshape(-1, GROUPS).max(axis=0, initial=0)
        found = np.flatnonzero(cosines >= max(np.sort(maxima)[-BY_WORDS], np.finfo(np.float32).tiny))
        return found[np.argsort(-cosines[found], kind="stable")[:BY_WORDS]]


def _heaviest(postings: csr_array) -> csr_array:
    """Keep the `MOST_POSTINGS` entries in which each term weighs the most."""
    kept = np.ones(postings.nnz, bool)
    for term in np.flatnonzero(np.diff(postings.indptr) > MOST_POSTINGS):
        start, end = postings.indptr[term : term + 2]
        kept[start + np.argpartition(postings.data[start:end], -MOST_POSTINGS)[:-MOST_POSTINGS]] = False
    return keep(postings, kept)


def clusters(vectors: Floats) -> tuple[Floats, csr_array]:
    """Cluster the vectors by k-means, and return the centres and a matrix of each cluster's members."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    n_clusters = len(vectors) // CLUSTER_SIZE + 1
    rows = np.random.default_rng(0).permutation(len(vectors))[: SAMPLED_PER_CLUSTER * n_clusters]
    sample = np.unique(vectors[rows], axis=0)
    kmeans = KMeans(min(n_clusters, len(sample)), init="random", n_init=1, max_iter=ROUNDS, random_state=0)
    with threadpool_limits(1):  # or its sums would depend on the number of cores
        centres = unit_rows(kmeans.fit(sample).cluster_centers_)
    blocks = row_blocks(len(vectors), len(centres))
    nearest = np.concatenate(
        in_parallel(lambda rows: (vectors[rows] @ centres.T).argmax(axis=1), blocks, "Indexing")
    )
    return centres, from_pairs(
        nearest, np.arange(len(vectors)), np.ones(len(vectors), bool), (len(centres), len(vectors))
    )
