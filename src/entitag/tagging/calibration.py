"""From any method's scores to probabilities."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import isotonic_regression

from entitag.arrays import Floats
from entitag.scoring.matrix import Scores, Tags, is_tag
from entitag.storable import Shape, model_part

REACH = 4  # so many times the range of the seen scores beyond them, the odds have halved or doubled


@model_part("calibration")
@dataclass(frozen=True)
class Calibration:
    """A rising broken line from scores to probabilities."""

    scores: Annotated[Floats, Shape("knots")]
    probabilities: Annotated[Floats, Shape("knots")]

    @classmethod
    def fit(cls, scores: Scores, truth: Tags) -> "Calibration":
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
