"""From any method's scores to probabilities, and their correction by an audit."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, with_values
from entitag.storable import Shape, model_part

REACH = 4  # so many times the range of the seen scores beyond them, the odds have halved or doubled
# The standard deviations of a correction's prior. They do not depend on how much the checked probabilities
# vary, or answers on sure suggestions alone could move the unsure ones far.
SHIFT_SPREAD, SLOPE_SPREAD = 0.5, 0.25
LEAST_AUDITED = 0.02  # less likely pairs would outnumber the rest, and decide no tag
LEAST_SLOPE = 0.25  # whatever the verdicts, a likelier pair stays likelier


@model_part("calibration")
@dataclass(frozen=True)
class Calibration:
    """An increasing piecewise linear function from scores to probabilities."""

    scores: Annotated[Floats, Shape("knots")]
    probabilities: Annotated[Floats, Shape("knots")]

    @classmethod
    def fit(cls, scores: Scores, truth: Tags) -> Calibration:
        """Isotonic regression on held-out scores, with its steps joined so that rankings are kept."""
        if not scores.nnz:
            return cls(np.zeros(1), np.full(1, 0.5))
        levels, level, counts = np.unique(scores.data, return_inverse=True, return_counts=True)
        hits = np.bincount(level, is_tag(scores, truth))
        steps = isotonic_regression(hits / counts, weights=counts).blocks[:-1]
        sizes = np.add.reduceat(counts, steps)
        centres = np.add.reduceat(levels.astype(np.float64) * counts, steps) / sizes
        smoothed = (np.add.reduceat(hits, steps) + 0.5) / (sizes + 1)
        rates = isotonic_regression(smoothed, weights=sizes).x
        reach = REACH * max(float(levels[-1] - levels[0]), 1e-6)
        knots = [centres[0] - reach, *centres, centres[-1] + reach]
        return cls(
            np.array(knots), np.array([rates[0] / (2 - rates[0]), *rates, 2 * rates[-1] / (1 + rates[-1])])
        )

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.probabilities)


@model_part("correction")
@dataclass(frozen=True)
class Correction:
    """A linear correction of the model's log-odds, fitted to the answers of an audit or a spot check."""

    slope: float
    shift: float

    @classmethod
    def fit(cls, stated: Scores, truth: Tags) -> Correction:
        """Learn from randomly drawn entries whose tags are now known. Few verdicts change little."""
        stated = keep(stated, stated.data > LEAST_AUDITED)
        if not stated.nnz:
            return cls(1.0, 0.0)
        return cls.of_answers(stated.data, is_tag(stated, truth))

    @classmethod
    def of_answers(cls, probabilities: Floats, is_right: Bools, weights: Floats | float = 1) -> Correction:
        """Learn from suggestions that were drawn at random and answered, with a prior of no change."""
        log_odds = logit(np.clip(probabilities, LEAST_AUDITED, 1 - LEAST_AUDITED))
        of_answers = log_loss(is_right, log_odds, weights)

        def loss(changes: Floats) -> tuple[float, Floats]:
            # The last two rows stand at the log-odds 0 and 1, and so give the shift and the change of slope.
            total, gradient = of_answers(changes[:-2])
            shift, slope = changes[-2], changes[-1] - changes[-2]
            prior = (shift / SHIFT_SPREAD) ** 2 / 2 + (slope / SLOPE_SPREAD) ** 2 / 2
            of_slope = slope / SLOPE_SPREAD**2
            return total + prior, np.append(gradient, [shift / SHIFT_SPREAD**2 - of_slope, of_slope])

        change = Logistic.fit(FeatureTable.of({"log_odds": np.append(log_odds, [0, 1])}), loss, 0, 0)
        return cls(max(1 + float(change.weights[0]), LEAST_SLOPE), change.bias)

    def of(self, probabilities: Floats) -> Floats:
        """The corrected probabilities."""
        return expit(self.slope * logit(probabilities) + self.shift)

    def followed_by(self, other: Correction) -> Correction:
        """The correction that applies this one and then another."""
        return Correction(other.slope * self.slope, other.slope * self.shift + other.shift)

    def inverse(self) -> Correction:
        """The correction that undoes this one."""
        return Correction(1 / self.slope, -self.shift / self.slope)

    def __call__(self, stated: Scores) -> Scores:
        return with_values(stated, self.of(stated.data))
