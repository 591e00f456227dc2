"""How well predicted tags match true ones. A ratio with nothing to divide by is 0."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Floats
from entitag.metrics.arguments import Matrix, Weighted, ratio, unweighted, with_tags
from entitag.scoring.matrix import Tags, is_tag, keep


class Counts(NamedTuple):
    """Numbers of true tags, of predicted ones, and of those that are both.

    Each is one number, or an array with one for each entity or entry.
    """

    true: Any
    predicted: Any
    right: Any

    @property
    def precision(self) -> Floats:
        """The share of the predicted tags that are true."""
        return ratio(self.right, self.predicted)

    @property
    def recall(self) -> Floats:
        """The share of the true tags that are predicted."""
        return ratio(self.right, self.true)

    @property
    def f1(self) -> Floats:
        """The harmonic mean of precision and recall."""
        return ratio(2 * self.right, self.true + self.predicted)


def tag_f1(truth: Matrix, predicted: Matrix) -> float:
    """The F1 over all (entry, entity) pairs, which is also called micro-averaged F1."""
    return unweighted(weighted_f1, *with_tags(truth, predicted))


def precision(truth: Matrix, predicted: Matrix) -> float:
    """The share of the predicted tags that are true."""
    return unweighted(weighted_precision, *with_tags(truth, predicted))


def recall(truth: Matrix, predicted: Matrix) -> float:
    """The share of the true tags that are predicted."""
    return unweighted(weighted_recall, *with_tags(truth, predicted))


def macro_f1(truth: Matrix, predicted: Matrix) -> float:
    """The mean F1 of the entities that have a true entry."""
    return unweighted(weighted_macro_f1, *with_tags(truth, predicted))


def entity_counts(truth: Matrix, predicted: Matrix) -> Counts:
    """Count each entity's true, predicted and right tags, which give its `precision`, `recall` and `f1`."""
    parts = _true_predicted_right(*with_tags(truth, predicted))
    return Counts(*(np.bincount(part.indices, minlength=part.shape[1]) for part in parts))


# The same metrics as functions of the entries' weights, for bootstrapping.


def weighted_f1(truth: Tags, predicted: Tags) -> Weighted:
    per_entry = _entry_counts(truth, predicted)
    return lambda weights: Counts(*per_entry @ weights).f1


def weighted_precision(truth: Tags, predicted: Tags) -> Weighted:
    per_entry = _entry_counts(truth, predicted)
    return lambda weights: Counts(*per_entry @ weights).precision


def weighted_recall(truth: Tags, predicted: Tags) -> Weighted:
    return weighted_precision(predicted, truth)


def weighted_macro_f1(truth: Tags, predicted: Tags) -> Weighted:
    present = np.unique(truth.indices)
    by_entity = [csr_array(part.T)[present] for part in _true_predicted_right(truth, predicted)]

    def value(weights: Floats) -> Floats:
        counts = Counts(*(part @ weights for part in by_entity))
        return ratio(counts.f1.sum(axis=0), (counts.true > 0).sum(axis=0))

    return value


def _true_predicted_right(truth: Tags, predicted: Tags) -> tuple[Tags, Tags, Tags]:
    return truth, predicted, keep(truth, is_tag(truth, predicted))


def _entry_counts(truth: Tags, predicted: Tags) -> Floats:
    return np.array([np.diff(part.indptr) for part in _true_predicted_right(truth, predicted)], dtype=float)
