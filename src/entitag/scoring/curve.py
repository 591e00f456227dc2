"""Precision, recall and F1 at every threshold."""

from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats
from entitag.scoring.matrix import Scores, Tags, is_tag


class Curve(NamedTuple):
    """Precision, recall and F1 at each threshold in `cuts`, which descend. A score at a cut is a tag."""

    cuts: Floats
    precision: Floats
    recall: Floats
    f1: Floats

    @property
    def best_cut(self) -> float:
        """The cut with the best F1; infinite when nothing was scored."""
        return float(self.cuts[self.f1.argmax()]) if len(self.cuts) else np.inf

    @property
    def best_f1(self) -> float:
        """The best F1 of any cut."""
        return float(self.f1.max(initial=0))


def sweep(values: Floats, correct: Bools, n_true: int, cuts: Floats | None = None) -> Curve:
    """Compute the curve of scored items at the given cuts, or at every score.

    `n_true` is the number of true items, including those that have no score.
    """
    ascending, hits = np.sort(values), np.sort(values[correct])
    cuts = np.unique(ascending if cuts is None else cuts)[::-1]
    n_chosen = len(ascending) - np.searchsorted(ascending, cuts)
    n_right = len(hits) - np.searchsorted(hits, cuts)
    f1 = 2 * n_right / np.maximum(n_chosen + n_true, 1)
    return Curve(cuts, n_right / np.maximum(n_chosen, 1), n_right / max(n_true, 1), f1)


def tag_curve(scores: Scores, truth: Tags, cuts: Floats | None = None) -> Curve:
    """The micro-averaged curve of a score matrix."""
    return sweep(scores.data, is_tag(scores, truth), truth.nnz, cuts)
