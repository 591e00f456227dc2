"""k-means for thousands of small sets of vectors, where scikit-learn spends most of its time on set-up."""

import numpy as np

from entitag._util.arrays import Floats

RESTARTS = 10  # the study's
MAX_STEPS = 30  # sets this small settle sooner


def cluster(vectors: Floats, n_clusters: int, random_state: int) -> Floats:
    """Cluster the vectors by k-means, and return a 0/1 row of members for each cluster that has any.

    This is Lloyd's algorithm from randomly chosen vectors, with all restarts advancing together.
    """
    n_vectors = len(vectors)
    if n_clusters == 1:
        return np.ones((1, n_vectors), vectors.dtype)
    if n_clusters >= n_vectors:
        return np.eye(n_vectors, dtype=vectors.dtype)
    seeds = np.random.default_rng(random_state).random((RESTARTS, n_vectors)).argsort()[:, :n_clusters]
    means, nearest = vectors[seeds.ravel()], None
    for _ in range(MAX_STEPS):
        # The squared distance to each mean, less the vector's own squared length, which changes no choice.
        distances = np.square(means).sum(axis=1, keepdims=True) - 2 * (means @ vectors.T)
        distances = distances.reshape(RESTARTS, n_clusters, n_vectors)
        previous, nearest = nearest, distances.argmin(axis=1)
        if previous is not None and np.array_equal(previous, nearest):
            break
        members = (nearest[:, None] == np.arange(n_clusters)[:, None]).astype(vectors.dtype)
        shares = members / np.maximum(members.sum(axis=2, keepdims=True), 1)
        means = shares.reshape(-1, n_vectors) @ vectors
    best = members[distances.min(axis=1).sum(axis=1).argmin()]
    return best[best.any(axis=1)]
