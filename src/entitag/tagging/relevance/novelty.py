"""Recognising foreign text from the tagged entries alone, such as recipes given to a model of the news."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, along_rows, dense_product, row_blocks, top_columns
from entitag._util.cores import in_parallel
from entitag.algorithms.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.storable import Shape, model_part

FEWEST_ENTRIES = 20  # fewer do not show how much the collection varies
ENOUGH_ENTRIES = 2000  # more hardly move the cut
BLOCKS = 5
MOST_DIMENSIONS = 512  # of a long vector, which keeps the matrix small
NEAREST = 10  # by words alone, an entry's likeness is the mean over so many
PIECES = 4  # of a block of rows, so that the cores share even a small job
LIKENESS_FLOOR = 0.01  # keeps its log finite
# Doubt begins so many standard deviations out, further for a small sample, and never before most held-out
# entries have passed. That costs about 0.002 in Tag F1 on entries like the tagged ones.
ONSET, SMALL_SAMPLE, PASSING = 1.6, 30, 0.97
LEAST_DEVIATION = 0.1  # in the log of the distance: a templated corpus must not make all else foreign
FALL = 3  # the log of the chance falls so much with each further deviation
NAME_ALLOWANCE = 0.5  # the further deviations that a sure name match earns
SURE_POWER = 4  # and however far out it lies, an entry keeps this power of its names' sureness


@model_part("novelty", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class Novelty:
    """The chance that an entry belongs with the tagged ones, from how far it lies from them.

    With vectors that is the Mahalanobis distance. With words alone it goes by the nearest tagged entries.

    Attributes:
        whitening: Turns centred vectors into ones whose squared length is the distance.
        references: Without vectors, the examples to compare with.
        onset: The log of the distance from which the chance falls.
        deviation: The standard deviation of that log among held-out entries.
    """

    kernel: Kernel
    centre: Annotated[Floats | None, Shape("used dimensions")]
    whitening: Annotated[Floats | None, Shape("used dimensions", "used dimensions")]
    references: Annotated[Ints, Shape("references", below="examples")]
    onset: float
    deviation: float

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> "Novelty | None":
        """Learn how far held-out tagged entries lie from the others. None if there are too few."""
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
        """How many deviations beyond the onset each entry lies. Nearly all tagged entries lie before it."""
        if self.centre is None or self.whitening is None:
            distances = _by_words(self.kernel.profiles(entries).words, self._references)
        else:
            vectors = entries.vectors_of(self.kernel.openings)[:, :MOST_DIMENSIONS]
            distances = _by_vectors(vectors, self.centre, self.whitening)
        return (distances - self.onset) / self.deviation

    def chances(self, excess: Floats, name_sureness: Floats) -> Floats:
        """A factor from 0 to 1 for each entry's probabilities, which is 1 without an excess."""
        excess = excess - NAME_ALLOWANCE * name_sureness
        return np.maximum(np.exp(-FALL * np.maximum(excess, 0)), name_sureness**SURE_POWER)

    @cached_property
    def _references(self) -> csr_array:
        return self.kernel.words[self.references].T.tocsr()


def _whitening(vectors: Floats) -> tuple[Floats, Floats]:
    """The mean variance is added to every direction, since few entries leave most directions empty."""
    centre = vectors.mean(axis=0)
    covariance = (vectors - centre).T @ (vectors - centre) / len(vectors)
    identity = np.eye(len(centre), dtype=np.float32)
    root = cholesky(covariance + (covariance.diagonal().mean() + 1e-9) * identity)
    return centre, solve_triangular(root, identity)


def _by_vectors(vectors: Floats, centre: Floats, whitening: Floats) -> Floats:
    return np.log1p(np.square((vectors - centre) @ whitening).sum(axis=1))


def _by_words(words: csr_array, references: csr_array, are_references: bool = False) -> Floats:
    blocks = row_blocks(words.shape[0], ENOUGH_ENTRIES * PIECES)

    def distances(rows: slice) -> Floats:
        cosines = dense_product(words if len(blocks) == 1 else words[rows], references)
        if are_references:
            np.fill_diagonal(cosines[:, rows], 0)
        return -np.log(along_rows(cosines, top_columns(cosines, NEAREST)).mean(axis=1) + LIKENESS_FLOOR)

    return np.concatenate(in_parallel(distances, blocks, "Comparing entries"))
