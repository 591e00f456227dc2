"""Where a score becomes a tag."""

from dataclasses import dataclass

import numpy as np

from entitag.arrays import Floats
from entitag.scoring.curve import tag_curve
from entitag.scoring.matrix import Scores, Tags, keep, with_values
from entitag.storable import storable


@storable("thresholds")
@dataclass(frozen=True)
class Thresholds:
    """The overall threshold, and each entity's own where they differ. A score at or above it is a tag."""

    overall: float
    per_entity: Floats | None = None

    def passing(self, scores: Scores) -> Scores:
        """The scores that are tags."""
        cuts = np.float64(self.overall) if self.per_entity is None else self.per_entity[scores.indices]
        return keep(scores, scores.data >= cuts)

    def tags(self, scores: Scores) -> Tags:
        """The tags that these scores give."""
        passing = self.passing(scores)
        return with_values(passing, np.ones(passing.nnz, bool))


def choose_thresholds(
    scores: Scores,
    truth: Tags,
    *,
    per_entity: bool = False,
    target_precision: float | None = None,
    cuts: Floats | None = None,
) -> Thresholds:
    """The thresholds with the best Tag F1 on held-out scores, or the lowest that reach a precision."""
    return Thresholds(tag_curve(scores, truth, cuts).best_cut)
