"""Kernel ridge regression of all entities at once: exact for most corpora, local for large ones."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from entitag.arrays import Floats, Ints, row_blocks, top_columns
from entitag.cores import in_parallel
from entitag.scoring.likeness import Likeness, Profiles
from entitag.storable import storable

PENALTY, LOCAL_PENALTY = 0.5, 0.25
INTERCEPT = 0.5  # added to the kernel, so that an entry unlike all others gets the usual tags
# The exact solve needs an entries-by-entries array, and keeps an entries-by-entities one.
MOST_EXACT_ENTRIES, MOST_EXACT_WEIGHTS = 10_000, 30_000_000
NEIGHBOURS = 128


class Regression(NamedTuple):
    """Scores of entries by the columns of the targets, and what else the solve tells of pairs and entries."""

    scores: Floats
    of_pairs: tuple[Floats, ...] = ()
    of_entries: tuple[Floats, ...] = ()


@storable("exact-ridge")
class ExactRidge:
    """One solve for all entries. Held-out scores follow from it in closed form."""

    def __init__(
        self, likeness: Likeness, training: Profiles, targets: csr_array, blocks: list[Ints]
    ) -> None:
        self.likeness = likeness
        n = len(training)
        kernel = np.zeros((n, n), np.float32)

        def fill(rows: slice) -> None:
            kernel[rows, rows.start :] = likeness.to_training(training[rows], rows.start) + INTERCEPT

        in_parallel(fill, row_blocks(n, n), "Comparing entries")
        kernel.flat[:: n + 1] += PENALTY
        # The kernel's inverse is root @ root.T. Only its blocks on the diagonal are ever formed.
        factor, _ = lapack.spotrf(kernel.T, lower=True, clean=True, overwrite_a=True)
        root = lapack.strtri(factor, lower=True, overwrite_c=True)[0].T
        self.weights = blas.strmm(1, root.T, targets.T.tocsr() @ root, side=True, lower=True).T
        self._held_out = targets.toarray()

        def hold_out(block: Ints) -> None:
            own = np.zeros((len(block), len(block)), np.float32)
            for start in range(0, n, 1024):  # the root is triangular, so later rows add nothing
                part = root[block[block < start + 1024], start : start + 1024]
                own[: len(part), : len(part)] += part @ part.T
            self._held_out[block] -= cho_solve(cho_factor(own), self.weights[block])

        in_parallel(hold_out, blocks, "Holding out")

    def predict(self, profiles: Profiles) -> Regression:
        """A score for each entry and each column of the targets."""
        return Regression((self.likeness.to_training(profiles) + INTERCEPT) @ self.weights)

    def held_out(self, rows: Ints, profiles: Profiles, block: Ints) -> Regression:
        """The scores of some training entries, from all those outside their block."""
        return Regression(self._held_out[rows])


@storable("local-ridge")
class LocalRidge:
    """The same regression, solved for each entry on its nearest training entries."""

    def __init__(self, likeness: Likeness, targets: csr_array) -> None:
        self.likeness, self.targets = likeness, targets

    def predict(self, profiles: Profiles) -> Regression:
        """A score for each entry and each column of the targets."""
        return self._solve(self.likeness.to_training(profiles))

    def held_out(self, rows: Ints, profiles: Profiles, block: Ints) -> Regression:
        """The scores of some training entries, from all those outside their block."""
        near = self.likeness.to_training(profiles)
        near[:, block] = -1
        return self._solve(near, len(block))

    def _solve(self, likeness: Floats, n_left_out: int = 0) -> Regression:
        """The neighbours also vote, broadly and sharply, and tell how well they cover the entry."""
        size = min(NEIGHBOURS, likeness.shape[1] - n_left_out)
        nearest = top_columns(likeness, size)
        near = np.take_along_axis(likeness, nearest, axis=1)
        kernels = self.likeness.among(nearest) + (INTERCEPT + LOCAL_PENALTY * np.eye(size, dtype=np.float32))
        weights = np.linalg.solve(kernels, near[..., None] + INTERCEPT)[..., 0]

        def weighted_tags(weights: Floats) -> Floats:
            parts = (weights.ravel(), nearest.ravel(), np.arange(len(near) + 1) * size)
            return (csr_array(parts, shape=likeness.shape) @ self.targets).toarray()

        votes = ((near + 0.01) ** power for power in (2, 12))
        return Regression(
            weighted_tags(weights),
            tuple(weighted_tags(vote / vote.sum(axis=1, keepdims=True)) for vote in votes),
            (near.max(axis=1), near.mean(axis=1), np.vecdot(weights, near + INTERCEPT)),
        )


def fit_ridge(
    likeness: Likeness, training: Profiles, targets: csr_array, blocks: list[Ints]
) -> ExactRidge | LocalRidge:
    """The exact regression where it is affordable, and the local one beyond."""
    n_entries, n_entities = targets.shape
    if n_entries <= MOST_EXACT_ENTRIES and n_entries * n_entities <= MOST_EXACT_WEIGHTS:
        return ExactRidge(likeness, training, targets, blocks)
    return LocalRidge(likeness, targets)
