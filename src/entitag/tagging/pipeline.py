"""The one way from examples to tags: fit a method, calibrate its scores, and choose thresholds."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from sklearn.base import clone

from entitag.cores import one_blas_thread
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, Tags, with_values
from entitag.scoring.method import HeldOut, Method
from entitag.storable import FITTED, model_part
from entitag.tagging.calibration import Calibration
from entitag.tagging.thresholds import Thresholds, check_share, choose_thresholds


@model_part("pipeline", shares=("entities",))
@dataclass(frozen=True)
class Pipeline:
    """What `Tagger.fit` ships and `evaluate` measures. Without a calibration, the method's scores stand."""

    method: Annotated[Method, FITTED]
    calibration: Calibration | None
    thresholds: Thresholds

    @one_blas_thread()
    def score(self, entries: Entries) -> Scores:
        """A row per entry and a column per entity, on the scale of the thresholds."""
        return self.calibrated(self.method.score(entries))

    def calibrated(self, scores: Scores) -> Scores:
        """The method's own scores on the scale of the thresholds."""
        return scores if self.calibration is None else with_values(scores, self.calibration(scores.data))


@dataclass(frozen=True)
class Recipe:
    """How a pipeline is fitted.

    Attributes:
        method: The method, which is copied and never fitted itself.
        per_entity_thresholds: Let each entity have its own threshold.
        target_precision: Choose the threshold for this precision, and not for the best F1.
        calibrate: Turn scores into probabilities. The study's protocol leaves them on the method's own scale.
    """

    method: Method
    per_entity_thresholds: bool = False
    target_precision: float | None = None
    calibrate: bool = True

    def __post_init__(self) -> None:
        check_share("target_precision", self.target_precision)

    @property
    def gives_probabilities(self) -> bool:
        """Whether the pipeline's scores will be probabilities."""
        return self.calibrate or self.method.gives_probabilities

    @one_blas_thread()
    def fit(
        self, examples: Examples, *, every_row: bool = False, validation: Examples | None = None
    ) -> tuple[Pipeline, HeldOut]:
        """The pipeline, and the held-out scores that its calibration and thresholds were learned from.

        Those are out-of-fold scores of the examples: all with `every_row`, and else perhaps a sample. The
        study's protocol takes them from `validation` entries instead.
        """
        method: Method = clone(self.method)
        if validation is None:
            rows, held_out = method.fit_held_out(examples, every_row=every_row)
            known = examples.known[rows]
        else:
            rows, held_out = np.arange(len(validation)), method.fit(examples).score(validation.entries)
            known = validation.known
        scores, truth = known.measurable(held_out)
        calibration = (
            Calibration.fit(scores, truth) if self.calibrate and not method.gives_probabilities else None
        )
        pipeline = Pipeline(method, calibration, Thresholds(np.inf))
        thresholds = self.thresholds(pipeline, scores, truth, steady=self.gives_probabilities)
        return replace(pipeline, thresholds=thresholds), HeldOut(rows, pipeline.calibrated(held_out))

    def thresholds(self, pipeline: Pipeline, scores: Scores, truth: Tags, *, steady: bool) -> Thresholds:
        """The pipeline's thresholds, from its method's own scores of entries that it was not fitted on."""
        cuts = pipeline.method.cuts(scores)
        if cuts is not None and pipeline.calibration is not None:
            cuts = pipeline.calibration(cuts)
        return choose_thresholds(
            pipeline.calibrated(scores),
            truth,
            per_entity=self.per_entity_thresholds,
            target_precision=self.target_precision,
            cuts=cuts,
            probabilities=steady,
        )
