"""Joining a model's probabilities and a judge's ratings into calibrated probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats, midranks
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss

# These keep the log-odds finite. Judges give 0 and 1 freely, so those count for less than the model's.
LEAST_PROBABILITY, LEAST_RATING = 0.001, 0.02
#: The precision of the Gaussian prior on the change in each standardised weight.
PENALTY = 0.25
#: The fall in log loss that the ratings must bring: that of a weight three standard errors from zero.
LEAST_GAIN = 4.5


@dataclass(frozen=True)
class RatingBlend:
    """A logistic regression on the log-odds of the model's probability and of the judge's rating."""

    model_weight: float
    judge_weight: float
    bias: float

    @classmethod
    def fit(cls, probabilities: Floats, ratings: Floats, is_right: Bools) -> RatingBlend | None:
        """Fit the blend on held-out pairs. Return None unless higher ratings clearly predict true tags."""
        if not len(is_right):
            return None
        table = _log_odds(probabilities, ratings)
        own = table.values[:, 0]
        loss = log_loss(is_right, offsets=own)
        _, without_judge = Logistic.fit_with_loss(FeatureTable.of({"model": own}), loss, PENALTY, PENALTY)
        change, with_judge = Logistic.fit_with_loss(table, loss, PENALTY, PENALTY)
        if without_judge - with_judge < LEAST_GAIN or change.weights[1] <= 0:
            return None
        return cls(1 + float(change.weights[0]), float(change.weights[1]), change.bias)

    def __call__(self, probabilities: Floats, ratings: Floats) -> Floats:
        weights = np.array([self.model_weight, self.judge_weight])
        return expit(_log_odds(probabilities, ratings).values @ weights + self.bias)


class RankBlend(RatingBlend):
    """A blend for ratings on an unknown scale, which first maps them to the model's probabilities by rank."""

    def __call__(self, probabilities: Floats, ratings: Floats) -> Floats:
        return super().__call__(probabilities, np.sort(probabilities)[midranks(ratings).astype(int)])


def fixed_blend(gives_probabilities: bool) -> RatingBlend:
    """Return the blend to use when too few entries are tagged to fit one.

    For ratings that are probabilities, it is about the mean of those learned in `benchmarks/judge.py`.
    """
    return RatingBlend(0.35, 0.85, -0.25) if gives_probabilities else RankBlend(0.7, 0.3, 0.0)


def _log_odds(probabilities: Floats, ratings: Floats) -> FeatureTable:
    return FeatureTable.of(
        {
            "model": logit(np.clip(probabilities, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)),
            "judge": logit(LEAST_RATING + (1 - 2 * LEAST_RATING) * ratings),
        }
    )
