"""Kernel ridge regression of all entities at once: exact for most corpora, local for large ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints
from entitag._util.cores import in_parallel
from entitag._util.sparse import row_cells
from entitag.algorithms.cholesky import InverseFactor
from entitag.algorithms.kernel import Kernel, Profiles, Similarities
from entitag.errors import EntitagError
from entitag.storable import Shape, model_part

# The ridge penalties, for a kernel whose diagonal is 1. The local solve has few entries, and needs less.
PENALTY, LOCAL_PENALTY = 0.5, 0.25
PENALTY_WITH_GRAMS = 0.25  # character n-grams smooth the kernel already
INTERCEPT = 0.5  # added to the kernel, so that an entry unlike all others gets the usual tags
# The exact solve needs half an entries-by-entries array, and keeps an entries-by-entities one.
MOST_EXACT_ENTRIES, MOST_EXACT_WEIGHTS = 10_000, 30_000_000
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
        targets, inverse = targets[:, entities], _inverse_gram(kernel, training)
        weights = inverse.solve(targets)
        factors = in_parallel(lambda block: cho_factor(inverse.inverse_among(block)), blocks, "Holding out")
        factor_of = {block[0]: factor for block, factor in zip(blocks, factors, strict=True)}

        def hold_out(block: Ints) -> Callable[[Ints, Profiles], Regression]:
            scores = targets[block].toarray() - cho_solve(factor_of[block[0]], weights[block])
            return lambda rows, _: Regression(scores[block.searchsorted(rows)], entities)

        return cls(kernel, weights), hold_out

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
            return lambda _, own: ridge._solve(kernel.compare_without(own, block), entities, len(block))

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


def _inverse_gram(kernel: Kernel, training: Profiles) -> InverseFactor:
    """Return the inverse of the training entries' penalised Gram matrix."""
    penalty = PENALTY_WITH_GRAMS if any(rules.gram_letters for rules in kernel.reader.rules) else PENALTY

    def upper(columns: slice) -> Floats:
        gram = np.empty((columns.stop, columns.stop - columns.start), np.float32)
        np.add(kernel.to_training(training[columns], columns.stop).T, INTERCEPT, out=gram)
        gram[columns].flat[:: gram.shape[1] + 1] += penalty
        return gram

    try:
        return InverseFactor(len(training), upper)
    except np.linalg.LinAlgError as error:
        raise EntitagError(
            "The regression over the tagged entries has no solution. Check that the embedder gives finite "
            "vectors."
        ) from error
