"""Recognising foreign text from the tagged entries alone, such as recipes given to a model of the news."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, along_rows, row_blocks, top_columns
from entitag._util.cores import in_parallel
from entitag._util.sparse import dense_product
from entitag.algorithms.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.storable import Shape, model_part

FEWEST_ENTRIES = 20  # fewer entries do not show how much the collection varies
ENOUGH_ENTRIES = 2000  # more entries hardly move the onset
BLOCKS = 5
MOST_DIMENSIONS = 512  # longer vectors are cut to this size, which keeps the covariance matrix small
NEAREST = 10  # without vectors, an entry's similarity is the mean over this many nearest tagged entries
PIECES = 4  # each block of rows is split this many ways, so that the cores share even a small job
SIMILARITY_FLOOR = 0.01  # keeps the log of the similarity finite
# Probabilities start to fall ONSET standard deviations beyond the mean distance, further out for a small
# sample, and never below the PASSING quantile of the held-out distances. That costs about 0.002 in Tag F1 on
# entries like the tagged ones.
ONSET, SMALL_SAMPLE, PASSING = 1.6, 30, 0.97
LEAST_DEVIATION = 0.1  # in the log of the distance: a templated corpus must not make all else foreign
FALL = 3  # the log of the probability falls by this much with each further standard deviation
NAME_ALLOWANCE = 0.5  # a certain name match moves the onset out by this many standard deviations
CONFIDENCE_POWER = 4  # an entry's probability is at least its name confidence to this power


@model_part("novelty", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class Novelty:
    """A novelty detector: the further an entry lies from the tagged ones, the less likely it is on topic.

    With vectors, the Mahalanobis distance is used. With words alone, the distance is derived from the cosines
    to the nearest tagged entries.

    Attributes:
        whitening: Turns centred vectors into ones whose squared length is the distance.
        references: Without vectors, the examples to compare with.
        onset: The log of the distance beyond which the probability falls.
        deviation: The standard deviation of that log among held-out entries.
    """

    kernel: Kernel
    centre: Annotated[Floats | None, Shape("used dimensions")]
    whitening: Annotated[Floats | None, Shape("used dimensions", "used dimensions")]
    references: Annotated[Ints, Shape("references", below="examples")]
    onset: float
    deviation: float

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> Novelty | None:
        """Learn how far held-out tagged entries lie from the others. Return None if there are too few."""
        groups = examples.copies
        tagged = np.flatnonzero(np.diff(examples.tags.indptr))
        rows = tagged[np.unique(groups[tagged], return_index=True)[1]]  # one of each group of copies
        if len(rows) < FEWEST_ENTRIES:
            return None
        rows = np.random.default_rng(examples.random_state).permutation(rows)[:ENOUGH_ENTRIES]
        centre = whitening = None
        if kernel.vectors is None:
            distances = _by_words(kernel.words[rows], kernel.words[rows].T.tocsr(), are_references=True)
        else:
            vectors, distances = (
                examples.entries.vectors_of(kernel.openings)[rows, :MOST_DIMENSIONS],
                np.zeros(len(rows)),
            )
            for block in np.array_split(np.arange(len(rows)), BLOCKS):
                distances[block] = _by_vectors(vectors[block], *_whitening(np.delete(vectors, block, axis=0)))
            centre, whitening = _whitening(vectors)
        deviation = max(float(distances.std()), LEAST_DEVIATION)
        usual_reach = distances.mean() + ONSET * (1 + SMALL_SAMPLE / len(rows)) * deviation
        onset = float(max(usual_reach, np.quantile(distances, PASSING)))
        return cls(kernel, centre, whitening, np.sort(rows), onset, deviation)

    def excess(self, entries: Entries) -> Floats:
        """Return how many standard deviations beyond the onset each entry lies; negative if within it."""
        if self.centre is None or self.whitening is None:
            distances = _by_words(self.kernel.profiles(entries).words, self._references)
        else:
            vectors = entries.vectors_of(self.kernel.openings)[:, :MOST_DIMENSIONS]
            distances = _by_vectors(vectors, self.centre, self.whitening)
        return (distances - self.onset) / self.deviation

    def chances(self, excess: Floats, name_confidence: Floats) -> Floats:
        """Return a factor from 0 to 1 for each entry's probabilities, which is 1 within the onset."""
        beyond: Floats = np.maximum(excess - NAME_ALLOWANCE * name_confidence, 0)
        by_distance: Floats = np.exp(-FALL * beyond)
        return np.maximum(by_distance, np.power(name_confidence, CONFIDENCE_POWER))

    @cached_property
    def _references(self) -> csr_array:
        return self.kernel.words[self.references].T.tocsr()


def _whitening(vectors: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the whitening matrix of some vectors.

    The mean variance is added to the diagonal, since the covariance of few entries is singular.
    """
    centre = vectors.mean(axis=0)
    covariance = (vectors - centre).T @ (vectors - centre) / len(vectors)
    identity = np.eye(len(centre), dtype=np.float32)
    root = cholesky(covariance + (covariance.diagonal().mean() + 1e-9) * identity)
    return centre, solve_triangular(root, identity)


def _by_vectors(vectors: Floats, centre: Floats, whitening: Floats) -> Floats:
    """Return the log of 1 plus each vector's squared Mahalanobis distance."""
    return np.log1p(np.square((vectors - centre) @ whitening).sum(axis=1))


def _by_words(words: csr_array, references: csr_array, are_references: bool = False) -> Floats:
    """Return minus the log of each entry's mean cosine to its nearest references, itself excluded."""
    blocks = row_blocks(words.shape[0], ENOUGH_ENTRIES * PIECES)

    def distances(rows: slice) -> Floats:
        cosines = dense_product(words if len(blocks) == 1 else words[rows], references)
        if are_references:
            np.fill_diagonal(cosines[:, rows], 0)
        return -np.log(along_rows(cosines, top_columns(cosines, NEAREST)).mean(axis=1) + SIMILARITY_FLOOR)

    return np.concatenate(in_parallel(distances, blocks, "Comparing entries"))
