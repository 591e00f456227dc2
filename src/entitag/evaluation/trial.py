"""One method in one round: fit, choose the threshold, and measure on the test entries."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from entitag import metrics
from entitag.cores import one_blas_thread
from entitag.evaluation.rounds import Round
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, Tags
from entitag.tagging.pipeline import Recipe


class Outcome(NamedTuple):
    """What a round gave. The matrices have a row per test entry."""

    scores: Scores
    predicted: Tags
    metrics: dict[str, float]
    seconds: float


@dataclass
class Embedded:
    """The examples under one embedder, shared by all the methods and rounds that use it."""

    examples: Examples
    _by_round: dict[int, Examples] = field(default_factory=dict)

    def for_round(self, round: Round) -> Examples:
        """The examples as this round sees them: an embedder that learns does so once, from `train` alone."""
        if round.number not in self._by_round:
            self._by_round[round.number] = self.examples.with_trained_embedder(round.train)
        return self._by_round[round.number]


@dataclass(frozen=True)
class Trial:
    """All that one round of one configuration needs. It can be pickled and run elsewhere."""

    embedded: Embedded
    recipe: Recipe
    round: Round

    @one_blas_thread()
    def run(self) -> Outcome:
        """Fit and measure. The test entries' tags are read only after they have been scored."""
        start = time.perf_counter()
        examples, recipe = self.embedded.for_round(self.round), self.recipe
        train, validation = examples.select(self.round.train), examples.select(self.round.validation)
        if len(validation) and not recipe.gives_probabilities:  # the study's protocol holds nothing else out
            pipeline, held_out = recipe.fit(train, validation=validation)
            thresholds = pipeline.thresholds
        else:
            pipeline, held_out = recipe.fit(train)
            thresholds, tuning = pipeline.thresholds, (train.tags[held_out.rows], held_out.scores)
            if len(validation):
                own_scores = pipeline.method.score(validation.entries)
                thresholds = recipe.thresholds(pipeline, own_scores, validation.tags, steady=False)
                tuning = validation.tags, pipeline.calibrated(own_scores)
        scores = pipeline.score(examples.entries.select(self.round.test))

        truth, predicted = examples.tags[self.round.test], thresholds.tags(scores)
        values = measure(truth, scores, predicted)
        if recipe.gives_probabilities:
            edge_cut, as_shipped = metrics.expected_edge_cut(*tuning), pipeline.thresholds.tags(scores)
            values |= {
                "expected_edge_f1": metrics.expected_edge_f1(truth, scores, edge_cut),
                "calibration_error": metrics.calibration_error(truth, scores),
                "predict_f1": metrics.tag_f1(truth, as_shipped),
                "predict_precision": _precision(truth, as_shipped),
            }
        values["threshold"] = thresholds.overall if np.isfinite(thresholds.overall) else np.nan
        return Outcome(scores, predicted, values, time.perf_counter() - start)


def measure(truth: Tags, scores: Scores, predicted: Tags) -> dict[str, float]:
    """The metrics that every method has, by name."""
    return {
        "tag_f1": metrics.tag_f1(truth, predicted),
        "precision": _precision(truth, predicted),
        "recall": metrics.recall(truth, predicted),
        "macro_f1": metrics.macro_f1(truth, predicted),
        "map_entry": metrics.map_entry(truth, scores),
        "map_entity": metrics.map_entity(truth, scores),
        "precision_at_1": metrics.precision_at_1(truth, scores),
        **metrics.edge_metrics(truth, predicted),
        **metrics.edge_metrics(truth, predicted, augmented=True),
    }


def _precision(truth: Tags, predicted: Tags) -> float:
    """A round that gives no tags gives no wrong ones, so it must not count as 0 in the mean."""
    return metrics.precision(truth, predicted) if predicted.nnz else np.nan
