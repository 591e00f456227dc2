"""Kernel ridge regression of all entities at once: exact for most corpora, local for large ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, row_blocks, row_cells
from entitag._util.cores import in_parallel
from entitag.algorithms.cholesky import invert_factor, times_triangle
from entitag.algorithms.kernel import Kernel, Profiles, Similarities
from entitag.errors import EntitagError
from entitag.storable import Shape, model_part

# The ridge penalties, for a kernel whose diagonal is 1. The local solve has few entries, and needs less.
PENALTY, LOCAL_PENALTY = 0.5, 0.25
PENALTY_WITH_GRAMS = 0.25  # character n-grams smooth the kernel already
INTERCEPT = 0.5  # added to the kernel, so that an entry unlike all others gets the usual tags
# The exact solve needs an entries-by-entries array, and keeps an entries-by-entities one.
MOST_EXACT_ENTRIES, MOST_EXACT_WEIGHTS = 10_000, 30_000_000
STRIP = 1024  # columns of the inverse's root that are copied at a time
N_NEIGHBOURS = 128  # about as accurate as the exact solve
# A neighbour's vote is a power of its similarity. The broad power counts most, the sharp only near copies.
BROAD_POWER, SHARP_POWER = 2, 12
VOTE_FLOOR = 0.01  # so that the votes add up even for an entry unlike all others


class Neighbours(NamedTuple):
    """Each entry's nearest training entries, summarised by the local solve.

    Attributes:
        broad_votes: The similarity-weighted share of the neighbours that are tagged with each entity.
        sharp_votes: That share with nearly all the weight on the nearest neighbours.
        similarities: The entry's similarity to each neighbour.
        coverage: How much of the entry the neighbours explain together.
    """

    broad_votes: Floats
    sharp_votes: Floats
    similarities: Floats
    coverage: Floats


@dataclass(frozen=True)
class Regression:
    """The scores of some entries, with a column for each of the given entities."""

    scores: Floats
    entities: Ints
    _neighbours: Neighbours | None = None

    @property
    def neighbours(self) -> Neighbours:
        """The summary of each entry's neighbours, which only the local solve provides."""
        assert self._neighbours is not None
        return self._neighbours


#: Takes a held-out block, and returns a function that scores its entries (given as positions and profiles)
#: from the entries outside the block.
HoldOut = Callable[[Ints], Callable[[Ints, Profiles], Regression]]

_SIZES = ("entities", "examples", "terms", "dimensions", "tagged entities")


@model_part("exact-ridge", shares=_SIZES)
@dataclass(frozen=True)
class ExactRidge:
    """Kernel ridge regression on all training entries. Its held-out scores have a closed form."""

    kernel: Kernel
    weights: Annotated[Floats, Shape("examples", "tagged entities")]

    @classmethod
    def fit(
        cls, kernel: Kernel, training: Profiles, targets: csr_array, entities: Ints, blocks: list[Ints]
    ) -> tuple[ExactRidge, HoldOut]:
        """Fit these entities' targets, and also return the held-out scorer for the given blocks."""
        targets, root = targets[:, entities], _root_of_inverse(kernel, training)
        weights = times_triangle(root, (targets.T.tocsr() @ root).T)
        held_out = targets.toarray()

        def hold_out(block: Ints) -> None:
            inverse = np.zeros((len(block), len(block)), np.float32)  # only this block of it is ever formed
            for start in range(0, len(root), STRIP):  # the root is triangular, so later rows add nothing
                part = root[block[block < start + STRIP], start : start + STRIP]
                inverse[: len(part), : len(part)] += part @ part.T
            held_out[block] -= cho_solve(cho_factor(inverse), weights[block])

        in_parallel(hold_out, blocks, "Holding out")
        return cls(kernel, weights), lambda _: lambda rows, _: Regression(held_out[rows], entities)

    def predict(self, profiles: Profiles, entities: Ints) -> Regression:
        """A score for each entry and each of the entities that were fitted."""
        similarities = self.kernel.compare(profiles).values + INTERCEPT
        return Regression(profiles.multiply(similarities, self.weights), entities)


@model_part("local-ridge", shares=_SIZES)
@dataclass(frozen=True)
class LocalRidge:
    """Kernel ridge regression that is solved for each entry on its nearest training entries."""

    kernel: Kernel
    targets: Annotated[csr_array, Shape("examples", "tagged entities")]

    @classmethod
    def fit(cls, kernel: Kernel, targets: csr_array, entities: Ints) -> tuple[LocalRidge, HoldOut]:
        """Store these entities' targets, and also return a held-out scorer for any block."""
        ridge = cls(kernel, targets[:, entities])

        def hold_out(block: Ints) -> Callable[[Ints, Profiles], Regression]:
            compare = kernel.comparing(block)
            return lambda _, profiles: ridge._solve(compare(profiles), entities, len(block))

        return ridge, hold_out

    def predict(self, profiles: Profiles, entities: Ints) -> Regression:
        """A score for each entry and each of the entities that were fitted."""
        return self._solve(self.kernel.compare(profiles), entities)

    def _solve(self, similarities: Similarities, entities: Ints, n_left_out: int = 0) -> Regression:
        size = min(N_NEIGHBOURS, len(self.kernel) - n_left_out)
        nearest, near = similarities.nearest(size)
        weights = np.array([self._weights(*own) for own in zip(nearest, near, strict=True)], np.float32)

        owners, tags = row_cells(self.targets, nearest.ravel())
        shape, targets = (len(near), len(entities)), self.targets.data[tags]
        cells = owners // size * len(entities) + self.targets.indices[tags]

        def weighted_tags(weights: Floats) -> Floats:
            sums = np.zeros(shape, np.float32)
            np.add.at(sums.ravel(), cells, (weights.ravel()[owners] * targets).astype(np.float32, copy=False))
            return sums

        def votes(power: int) -> Floats:
            shares = (near + VOTE_FLOOR) ** power
            return weighted_tags(shares / shares.sum(axis=1, keepdims=True))

        coverage = np.vecdot(weights, near + INTERCEPT)
        neighbours = Neighbours(votes(BROAD_POWER), votes(SHARP_POWER), near, coverage)
        return Regression(weighted_tags(weights), entities, neighbours)

    def _weights(self, neighbours: Ints, similarities: Floats) -> Floats:
        gram = self.kernel.among(neighbours)
        gram += INTERCEPT
        gram.flat[:: len(gram) + 1] += LOCAL_PENALTY
        # In double precision, so that copies of one entry get the same weight.
        return lapack.dposv(gram.T, similarities + INTERCEPT, lower=True)[1]


def fit_ridge(
    kernel: Kernel, training: Profiles, targets: csr_array, entities: Ints, blocks: list[Ints]
) -> tuple[ExactRidge | LocalRidge, HoldOut]:
    """Fit the exact regression if it is small enough, and the local one otherwise."""
    if len(training) <= MOST_EXACT_ENTRIES and len(training) * len(entities) <= MOST_EXACT_WEIGHTS:
        return ExactRidge.fit(kernel, training, targets, entities, blocks)
    return LocalRidge.fit(kernel, targets, entities)


def _root_of_inverse(kernel: Kernel, training: Profiles) -> Floats:
    """The upper triangle whose product with its transpose is the inverse of the penalised Gram matrix."""
    n = len(training)
    gram = np.zeros((n, n), np.float32)

    def fill(rows: slice) -> None:
        gram[rows, rows.start :] = kernel.to_training(training[rows], rows.start) + INTERCEPT

    in_parallel(fill, row_blocks(n, n), "Comparing entries")
    gram.flat[:: n + 1] += (
        PENALTY_WITH_GRAMS if any(rules.gram_letters for rules in kernel.reader.rules) else PENALTY
    )
    try:
        invert_factor(gram)
    except np.linalg.LinAlgError as error:
        raise EntitagError(
            "The regression over the tagged entries has no solution. Check that the embedder gives finite "
            "vectors."
        ) from error
    return gram
