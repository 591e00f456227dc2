"""One method in one round: fit, choose the threshold, and measure on the test entries."""

import logging
import time
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from entitag import metrics
from entitag._util.arrays import Bools, Ints
from entitag._util.cores import one_blas_thread
from entitag.errors import InputError
from entitag.evaluation.judging import RoundJudge
from entitag.evaluation.rounds import Round
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, Tags, widen
from entitag.tagging.judging.consultation import Judged
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.outlook import Outlook
from entitag.tagging.pipeline import FitResult, Pipeline, Trainer
from entitag.tagging.thresholds import Thresholds

log = logging.getLogger(__name__)

NEARLY_ALL = 0.9


class RoundResult(NamedTuple):
    """The results of one round. The matrices have a row per test entry."""

    scores: Scores
    predicted: Tags
    metrics: dict[str, float]
    seconds: float
    outlook: Outlook | None
    has_one_score: bool
    with_judge: JudgedRound | None = None


class JudgedRound(NamedTuple):
    """The results of a round with a judge's help.

    Attributes:
        judged: With its ratings of the test entries, and the taught model for those that it did not rate.
        taught: With the taught model alone.
        is_rated: Whether it rated each test entry.
    """

    judged: RoundResult
    taught: RoundResult
    is_rated: Bools
    judgement: Judgement


@dataclass
class Embedded:
    """The examples under one embedder, shared by all the methods and rounds that use it."""

    examples: Examples
    _by_round: dict[int, Examples] = field(default_factory=dict)

    def for_round(self, round: Round) -> Examples:
        """Return the examples for a round. A trainable embedder is tuned once, on its training rows."""
        if round.number not in self._by_round:
            self._by_round[round.number] = self.examples.with_trained_embedder(round.train)
        return self._by_round[round.number]


@dataclass(frozen=True)
class Trial:
    """All that one round of one configuration needs. It can be pickled and run elsewhere."""

    embedded: Embedded
    trainer: Trainer
    round: Round
    with_outlook: bool = False
    judge: RoundJudge | None = None

    @one_blas_thread()
    def run(self) -> RoundResult:
        """Fit and measure. The test entries' tags are read only after they have been scored."""
        start = time.perf_counter()
        examples, trainer = self.embedded.for_round(self.round), self.trainer
        validation, test = examples.select(self.round.validation), examples.select(self.round.test)
        validation.entries.in_fixed_batches = test.entries.in_fixed_batches = True
        train, entities = examples.select(self.round.train).without_unknown_entities()
        if not train.tags.nnz:
            raise InputError(f"Round {self.round.number} has no tag to train on. Tag more entries.")
        if len(validation) and not trainer.gives_probabilities:  # the study's protocol holds nothing else out
            fitted = trainer.fit(train, validation=validation)
        else:
            fitted = trainer.fit(train)
        measured = partial(self._measure, validation, test, entities, start)
        result = measured(fitted)
        if self.with_outlook:
            result = result._replace(outlook=Outlook.of_untagged(fitted.for_untagged, train))
        if self.judge is None:
            return result
        judged, taught, judgement = self.judge.consult(trainer, fitted, test.entries)
        by_taught = measured(taught or fitted)
        with_judge = JudgedRound(measured(taught or fitted, judged), by_taught, judged.is_rated, judgement)
        return result._replace(with_judge=with_judge)

    def _measure(
        self,
        validation: Examples,
        test: Examples,
        entities: Ints,
        start: float,
        fitted: FitResult,
        judged: Judged | None = None,
    ) -> RoundResult:
        """Measure a model that knows these entities, with any ratings of the test entries blended in."""

        def of_all_entities(matrix: Scores) -> Scores:
            return widen(matrix, entities, len(test.vocabulary))

        trainer, train = self.trainer, fitted.examples
        pipeline, held_out = fitted.for_tagged, fitted.held_out
        known_scores = pipeline.score(test.entries)
        if judged is not None:
            known_scores = judged.in_place_of(known_scores)
        scores, by_predict = (
            of_all_entities(known_scores),
            of_all_entities(pipeline.thresholds.tags(known_scores)),
        )
        if len(validation):
            tuning = validation.tags, of_all_entities(pipeline.score(validation.entries))
            own_scores = pipeline.own_scores(validation.entries)
            thresholds = trainer.thresholds(pipeline, own_scores, tuning[1], validation.tags, steady=False)
            predicted = thresholds.tags(scores)
        else:
            tuning, thresholds, predicted = (
                (train.tags[held_out.rows], held_out.scores),
                pipeline.thresholds,
                by_predict,
            )

        if trainer.gives_probabilities:
            edge_cut = metrics.expected_edge_cut(*tuning)
            values = measure_round(test.tags, scores, predicted, entities, thresholds, by_predict, edge_cut)
        else:
            values = measure_round(test.tags, scores, predicted, entities, thresholds)
        seconds = time.perf_counter() - start
        log.info("Round %d of %s: Tag F1 %.3f.", self.round.number, trainer.method.name, values["tag_f1"])
        has_one_score = gives_one_score(pipeline, test.entries)
        return RoundResult(scores, predicted, values, seconds, None, has_one_score)


def gives_one_score(pipeline: Pipeline, entries: Entries) -> bool:
    """Whether the method gives nearly all the candidates of these entries the same score."""
    counts = np.unique(pipeline.own_scores(entries).data, return_counts=True)[1]
    return bool(counts.max(initial=0) >= NEARLY_ALL * counts.sum())


def measure_round(
    truth: Tags,
    scores: Scores,
    predicted: Tags,
    entities: Ints,
    thresholds: Thresholds,
    by_predict: Tags | None = None,
    edge_cut: float | None = None,
) -> dict[str, float]:
    """All the metrics of a round, by name.

    Args:
        truth: The true tags of the test entries.
        scores: Their scores.
        predicted: The pairs that reach the thresholds.
        entities: The columns of the entities that the model knows.
        thresholds: Those that gave `predicted`.
        by_predict: The tags at the threshold that fitting chose. None if the scores are no probabilities.
        edge_cut: The cut for `expected_edge_f1`, if there were entries to choose it on.
    """
    values = measure(truth, scores, predicted)
    values["unknown_tags"] = 1 - float(np.isin(truth.indices, entities).mean()) if truth.nnz else np.nan
    if by_predict is not None:
        edge_f1 = np.nan if edge_cut is None else metrics.expected_edge_f1(truth, scores, edge_cut)
        values |= {
            "expected_edge_f1": edge_f1,
            "calibration_error": metrics.calibration_error(truth, scores),
            "predict_f1": metrics.tag_f1(truth, by_predict),
            "predict_precision": _precision(truth, by_predict),
        }
    return values | {"threshold": thresholds.overall if np.isfinite(thresholds.overall) else np.nan}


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
        "f1_at_5": metrics.f1_at_k(truth, scores),
        "ndcg": metrics.ndcg(truth, scores),
        **metrics.edge_metrics(truth, predicted),
        **metrics.edge_metrics(truth, predicted, augmented=True),
    }


def _precision(truth: Tags, predicted: Tags) -> float:
    """The precision, or NaN for a round without tags, which must not count as 0 in the mean."""
    return metrics.precision(truth, predicted) if predicted.nnz else np.nan
