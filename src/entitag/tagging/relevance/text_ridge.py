"""A cross-fitted ridge regression of one number on entries' words and vectors."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from entitag._util.arrays import Floats, Ints
from entitag.algorithms.kernel import VECTOR_SHARE, tfidf
from entitag.scoring.matrix import pair_rows
from entitag.storable import Shape, model_part

FOLDS = 10
PENALTY = 2  # large for rows of length 1, because the targets are noisy
TOLERANCE = 0.01  # the solver's relative residual, which is far below the noise in the targets


@model_part("text-ridge", shares=("dimensions",))
@dataclass(frozen=True)
class TextRidge:
    """One ridge regression per fold, each fitted on the other folds.

    A hash of an entry's terms decides its fold. So a training entry is scored by a regression that has not
    seen it, and no score depends on the batch.
    """

    terms: Annotated[Ints, Shape("terms")]
    idf: Annotated[Floats, Shape("terms")]
    unseen_idf: float
    term_weights: Annotated[Floats, Shape("terms", "folds")]
    vector_weights: Annotated[Floats | None, Shape("dimensions", "folds")]
    intercepts: Annotated[Floats, Shape("folds")]

    def __call__(self, terms: csr_array, vectors: Floats | None) -> Floats:
        """Return each entry's score, from its hashed terms and its centred vector."""
        scores = tfidf(terms, self.terms, self.idf, self.unseen_idf) @ self.term_weights + self.intercepts
        if vectors is not None and self.vector_weights is not None:
            scores += vectors @ self.vector_weights
        return scores[np.arange(len(scores)), _folds(terms, len(self.intercepts))]


class TextRidgeFitter:
    """Prepares some entries once, so that a `TextRidge` can be fitted on them for several targets."""

    def __init__(self, terms: csr_array, vectors: Floats | None) -> None:
        hashes, counts = np.unique(terms.indices, return_counts=True)
        shared = counts > 1  # a term of one entry cannot help to score another
        self._terms, self._unseen_idf = hashes[shared], float(1 + np.log(terms.shape[0]))
        self._idf = (1 + np.log(terms.shape[0] / counts[shared])).astype(np.float32)
        self._words = tfidf(terms, self._terms, self._idf, self._unseen_idf)
        self._vectors, self._folds = vectors, _folds(terms, FOLDS)
        self._word_share = 1 if vectors is None else 1 - VECTOR_SHARE

    def fit(self, targets: Floats) -> tuple[TextRidge, Floats]:
        """Fit the regression to the targets, and return it with each entry's out-of-fold score."""
        used = (self._folds[:, None] != np.arange(FOLDS)).astype(np.float32)
        intercepts = (targets @ used / np.maximum(used.sum(axis=0), 1)).astype(np.float32)
        centred = (targets[:, None] - intercepts).astype(np.float32)
        duals = self._solve(centred, used)
        weights = self._weights(duals)
        scores = (self._scores(*weights) + intercepts)[np.arange(len(duals)), self._folds]
        return TextRidge(self._terms, self._idf, self._unseen_idf, *weights, intercepts), scores

    def _solve(self, targets: Floats, used: Floats) -> Floats:
        """Return the dual coefficients of each column's regression, on the entries for which `used` is 1.

        The columns are solved as one block-diagonal system, so that they share each pass over the words.
        """

        def times_gram(flat: Floats) -> Floats:
            duals = flat.reshape(used.shape)
            return (used * self._scores(*self._weights(duals)) + PENALTY * duals).ravel()

        gram = LinearOperator((used.size, used.size), times_gram, dtype=np.float32)
        return cg(gram, (used * targets).ravel(), rtol=TOLERANCE)[0].reshape(used.shape)

    def _weights(self, duals: Floats) -> tuple[Floats, Floats | None]:
        by_vector = None if self._vectors is None else VECTOR_SHARE * (self._vectors.T @ duals)
        return self._word_share * (self._words.T @ duals), by_vector

    def _scores(self, by_term: Floats, by_vector: Floats | None) -> Floats:
        scores = self._words @ by_term
        return scores if self._vectors is None or by_vector is None else scores + self._vectors @ by_vector


def _folds(terms: csr_array, n_folds: int) -> Ints:
    return np.bincount(pair_rows(terms), terms.indices % n_folds, terms.shape[0]).astype(int) % n_folds
