"""Correcting a pipeline's probabilities by people's answers on random suggestions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints
from entitag.scoring.entries import Examples
from entitag.tagging.calibration import Correction
from entitag.tagging.pipeline import Pipeline
from entitag.tagging.thresholds import Thresholds


class CheckedSuggestions(NamedTuple):
    """Suggestions for untagged entries that were drawn at random, and answered.

    Attributes:
        probabilities: What the model gave each, before any correction.
        is_right: The answers.
        n_examples: For each, the number of entries that the model had learned from.
    """

    probabilities: Floats
    is_right: Bools
    n_examples: Ints


def with_checks(
    pipeline: Pipeline, checks: CheckedSuggestions, examples: Examples, target_precision: float | None
) -> Pipeline:
    """The pipeline with its probabilities corrected by the checks.

    A check counts for less the more the model has learned since. The same tags pass the threshold as before,
    because so few answers would choose it worse, unless a target precision needs a higher one.
    """
    earlier = pipeline.correction or Correction(1.0, 0.0)
    weights = np.minimum(1, checks.n_examples / max(1, len(examples)))
    further = Correction.of_answers(earlier.of(checks.probabilities), checks.is_right, weights)
    pipeline, thresholds = replace(pipeline, correction=earlier.followed_by(further)), pipeline.thresholds
    if target_precision is not None and examples.untagged:
        thresholds = thresholds.raised_to(target_precision, pipeline.score(examples.untagged.entries))
    elif target_precision is None and thresholds.overall < 1:
        per_entity = None if thresholds.per_entity is None else further.of(thresholds.per_entity.clip(0, 1))
        thresholds = Thresholds(float(further.of(np.array(thresholds.overall))), per_entity)
    return replace(pipeline, thresholds=thresholds)
