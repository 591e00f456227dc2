"""The weights that join the first method's scores and the cross-encoder's into probabilities."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import expit

from entitag._util.arrays import Bools, Floats, row_maxima
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.scoring.matrix import Scores, pair_rows, with_values
from entitag.storable import Shape, model_part

#: The standard deviation of the Gaussian prior on the change in each standardised feature's weight.
PRIOR_STD, CALIBRATED_PRIOR_STD = 2.0, 0.2


@model_part("blend")
@dataclass(frozen=True)
class Blend:
    """A logistic regression on each of the two scores, and on how far each lies below the entry's best."""

    weights: Annotated[Floats, Shape("features")]
    bias: float

    @classmethod
    def fit(cls, first: Scores, second: Floats, correct: Bools, calibrated: bool) -> Blend:
        """Learn from pairs that neither scorer was trained on.

        Where `first` holds calibrated log-odds, they stay unchanged unless the fit is better by the BIC.
        """
        start = np.array([1.0, 0, 0, 0]) * calibrated
        if not first.nnz:
            return cls(start, 0.0)
        table = _features(first, second)
        loss = log_loss(correct, offsets=table.values @ start)
        penalty = (CALIBRATED_PRIOR_STD if calibrated else PRIOR_STD) ** -2
        change, fitted_loss = Logistic.fit_with_loss(table, loss, penalty, bias_penalty=penalty)
        gain = loss(np.zeros(first.nnz))[0] - fitted_loss
        least_gain = (len(start) + 1) / 2 * np.log1p(correct.sum())  # by the BIC
        if calibrated and gain < least_gain:
            return cls(start, 0.0)
        return cls(start + change.weights, change.bias)

    def check_usable(self) -> None:
        """Refuse a loaded blend that does not have one weight for each of the four features."""
        if len(self.weights) != 4:
            raise ValueError(f"the blend has {len(self.weights)} weights, and not 4")

    def __call__(self, first: Scores, second: Floats) -> Scores:
        log_odds = _features(first, second).values @ self.weights + self.bias
        return with_values(first, expit(log_odds).astype(np.float32))


def _features(first: Scores, second: Floats) -> FeatureTable:
    scores, rows = np.column_stack([first.data, second]).astype(np.float64), pair_rows(first)
    gaps = scores - row_maxima(rows, scores)
    return FeatureTable(["first", "second", "first_gap", "second_gap"], np.hstack([scores, gaps]))
