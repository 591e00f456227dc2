"""The weights that join the first method's scores and the cross-encoder's into probabilities."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from entitag._util.arrays import Bools, Floats, row_maxima
from entitag.scoring.matrix import Scores, pair_rows, with_values
from entitag.storable import Shape, model_part

#: How far a weight is expected to move, per standard deviation of its feature, from where it starts.
LEEWAY, CALIBRATED_LEEWAY = 2.0, 0.2


@model_part("blend")
@dataclass(frozen=True)
class Blend:
    """A logistic regression on each of the two scores, and on how far each lies below the entry's best."""

    weights: Annotated[Floats, Shape("features")]
    bias: float

    @classmethod
    def fit(cls, first: Scores, second: Floats, correct: Bools, calibrated: bool) -> "Blend":
        """Learn from pairs that neither scorer was trained on.

        Where `first` holds calibrated log-odds, they stand until the pairs show something clearly better.
        """
        start = np.array([1.0, 0, 0, 0]) * calibrated
        if not first.nnz:
            return cls(start, 0.0)
        features = _features(first, second)
        mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
        inputs, given = np.column_stack([(features - mean) / scale, np.ones(len(features))]), features @ start
        penalty = (CALIBRATED_LEEWAY if calibrated else LEEWAY) ** -2

        def loss(change: Floats) -> tuple[float, Floats]:
            log_odds = given + inputs @ change
            log_loss = np.logaddexp(0, log_odds).sum() - log_odds[correct].sum()
            return log_loss + penalty * change @ change / 2, (
                expit(log_odds) - correct
            ) @ inputs + penalty * change

        none = np.zeros(inputs.shape[1])
        change = minimize(loss, none, jac=True).x
        clear_gain = len(change) / 2 * np.log1p(correct.sum())  # by the BIC
        if calibrated and loss(none)[0] - loss(change)[0] < clear_gain:
            return cls(start, 0.0)
        return cls(start + change[:-1] / scale, float(change[-1] - change[:-1] / scale @ mean))

    def check_usable(self) -> None:
        """Refuse weights for other features."""
        if len(self.weights) != 4:
            raise ValueError(f"the blend has {len(self.weights)} weights, and not 4")

    def __call__(self, first: Scores, second: Floats) -> Scores:
        return with_values(
            first, expit(_features(first, second) @ self.weights + self.bias).astype(np.float32)
        )


def _features(first: Scores, second: Floats) -> Floats:
    scores, rows = np.column_stack([first.data, second]).astype(np.float64), pair_rows(first)
    return np.hstack([scores, scores - row_maxima(rows, scores)])
