"""Converting and checking the metrics' arguments, and the weighted form of a metric for bootstrapping."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse, sparray

from entitag._util.arrays import Floats
from entitag.errors import InputError
from entitag.scoring.matrix import Scores, Tags, from_pairs, keep

type Matrix = ArrayLike | sparray

#: A metric on fixed data, as a function of the entries' weights. The weights have a row per entry and a
#: column per resample, and the result has a value per resample.
type Weighted = Callable[[Floats], Floats]


def unweighted(metric: Callable[[Tags, csr_array], Weighted], truth: Tags, other: csr_array) -> float:
    """Compute a weighted metric with a weight of 1 for every entry."""
    return float(metric(truth, other)(np.ones((truth.shape[0], 1)))[0])


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """Return `part / whole`, or 0 where the whole and the part are 0."""
    return np.asarray(part) / np.where(np.asarray(whole) == 0, 1, whole)


def with_tags(truth: Matrix, predicted: Matrix) -> tuple[Tags, Tags]:
    """Convert true and predicted tags to boolean CSR arrays, and check that their shapes agree."""
    return _same_shape(_as_tags(truth), _as_tags(predicted))


def with_scores(truth: Matrix, scores: Matrix) -> tuple[Tags, Scores]:
    """Convert true tags and scores to CSR arrays of one shape, dropping NaN and minus infinity."""
    stored = _stored(scores)
    scored = stored.data > -np.inf
    return _same_shape(_as_tags(truth), stored if scored.all() else keep(stored, scored))


def _as_tags(matrix: Matrix) -> Tags:
    stored = _stored(matrix) if issparse(matrix) else csr_array(_dense(matrix))
    if stored.dtype != bool and not np.isin(stored.data, (0, 1)).all():
        raise InputError("Tags must be 0 or 1. To measure scores as tags, apply a threshold first.")
    return keep(stored, stored.data != 0).astype(bool, copy=False)


def _stored(matrix: Matrix) -> csr_array:
    if issparse(matrix):
        sparse = csr_array(matrix)
        if not sparse.has_canonical_format:
            sparse = sparse.copy()
            sparse.sum_duplicates()
        return sparse
    dense = _dense(matrix)
    rows, columns = np.indices(dense.shape).reshape(2, -1)
    return from_pairs(rows, columns, dense.ravel(), dense.shape)


def _dense(matrix: Matrix) -> Any:
    try:
        dense = np.asarray(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"A metric takes numbers in an entries-by-entities matrix ({error}).") from error
    if dense.ndim != 2:
        raise InputError(f"A metric takes an entries-by-entities matrix, not one of shape {dense.shape}.")
    return dense


def _same_shape(truth: Tags, other: csr_array) -> tuple[Tags, csr_array]:
    if truth.shape != other.shape:
        raise InputError(f"The true tags have shape {truth.shape}, but the predictions {other.shape}.")
    return truth, other
