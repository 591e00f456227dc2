"""Calibration: how closely predicted probabilities match observed frequencies."""

from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag.errors import InputError
from entitag.metrics.arguments import Matrix, ratio, with_scores
from entitag.scoring.matrix import is_tag, keep

BIN_EDGES = np.arange(1, 10) / 10


class Bins(NamedTuple):
    """Each non-empty bin's mean probability, share of true pairs, and number of (entry, entity) pairs."""

    promised: Floats
    observed: Floats
    size: Ints


def calibration_bins(truth: Matrix, probabilities: Matrix, minimum: float = 0.1) -> Bins:
    """Group the pairs whose probability is at least `minimum` into bins that are 0.1 wide."""
    tags, scores = with_scores(truth, probabilities)
    if ((scores.data < 0) | (scores.data > 1)).any():
        raise InputError("Calibration needs probabilities, but some scores are not between 0 and 1.")
    scores = keep(scores, scores.data >= minimum)
    _, bins, size = np.unique(np.digitize(scores.data, BIN_EDGES), return_inverse=True, return_counts=True)
    return Bins(np.bincount(bins, scores.data) / size, np.bincount(bins, is_tag(scores, tags)) / size, size)


def calibration_error(truth: Matrix, probabilities: Matrix, minimum: float = 0.1) -> float:
    """Expected calibration error: the mean gap between predicted and observed rates, weighted by bin size.

    Pairs below `minimum` are left out, since the many that are near 0 would hide every error. With no pair
    left, the error is NaN.
    """
    promised, observed, size = calibration_bins(truth, probabilities, minimum)
    return float(ratio(np.abs(promised - observed) @ size, size.sum())) if len(size) else np.nan
