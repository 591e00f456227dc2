"""The weights that join the first method's scores and the cross-encoder's into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from entitag.arrays import Bools, Floats
from entitag.scoring.matrix import Scores, pair_rows, with_values
from entitag.storable import storable


@storable("blend")
@dataclass(frozen=True)
class Blend:
    """A logistic regression on each of the two scores, and on how far each lies below the entry's best."""

    weights: Floats
    bias: float

    @classmethod
    def fit(cls, first: Scores, second: Floats, correct: Bools) -> "Blend":
        """Learn from pairs that neither scorer was trained on."""
        from sklearn.linear_model import LogisticRegression

        features = _features(first, second)
        mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
        # One imagined tag that scores high and one mistake that scores low keep a tiny sample sane.
        rows = np.vstack([(features - mean) / scale, np.ones_like(mean), -np.ones_like(mean)])
        model = LogisticRegression().fit(rows, [*correct, True, False])
        weights = model.coef_[0] / scale
        return cls(weights, float(model.intercept_[0] - weights @ mean))

    def __call__(self, first: Scores, second: Floats) -> Scores:
        return with_values(
            first, expit(_features(first, second) @ self.weights + self.bias).astype(np.float32)
        )


def _features(first: Scores, second: Floats) -> Floats:
    scores, rows = np.column_stack([first.data, second]).astype(np.float64), pair_rows(first)
    best = np.full((first.shape[0], 2), -np.inf)
    np.maximum.at(best, rows, scores)
    return np.hstack([scores, scores - best[rows]])
