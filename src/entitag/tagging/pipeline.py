"""Fitting and applying a pipeline: a method, its calibration, the relevance stage and the thresholds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from sklearn.base import clone

from entitag._util.arrays import Floats, Ints
from entitag._util.cores import one_blas_thread
from entitag.algorithms.kernel import Kernel
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import resolve_embedder
from entitag.scoring.entries import Entries, Examples, Seed
from entitag.scoring.matrix import Scores, Tags, keep, scale_rows, with_values
from entitag.scoring.method import HeldOut, Method
from entitag.storable import FITTED, model_part
from entitag.tagging.calibration import Calibration, Correction
from entitag.tagging.relevance.relevance import Relevance
from entitag.tagging.thresholds import Thresholds, check_share, choose_thresholds
from entitag.words.detection import found_languages

# A method that works without tags scores from 0 to 1, and fewer tags than this would only make that worse.
FEWEST_TO_CALIBRATE = 10


class Assessment(NamedTuple):
    """Some entries' scores, and each entry's chance of being about anything in the vocabulary."""

    scores: Scores
    on_topic: Floats


@model_part("pipeline", shares=("entities",))
@dataclass(frozen=True)
class Pipeline:
    """The fitted stages from entries to tags. A stage that is None leaves the scores as they are.

    Attributes:
        calibration: From the method's scores to probabilities, for entries like the tagged ones.
        relevance: Estimates the probability that an entry is on topic, which multiplies its scores.
        correction: Adjusts the resulting probabilities to agree with an audit.
    """

    method: Annotated[Method, FITTED]
    calibration: Calibration | None
    relevance: Relevance | None
    correction: Correction | None
    thresholds: Thresholds

    def score(self, entries: Entries) -> Scores:
        """Score the entries with all stages: a row per entry and a column per entity."""
        return self.assess(entries).scores

    @one_blas_thread()
    def assess(self, entries: Entries) -> Assessment:
        """Score the entries, and estimate for each the probability that it is on topic."""
        scores = self.calibrated(self.own_scores(entries))
        if self.relevance is None:
            return Assessment(scores, np.ones(len(entries)))
        on_topic = self.relevance(entries, scores)
        scores = scale_rows(scores, on_topic * self.relevance.discount)
        return Assessment(scores if self.correction is None else self.correction(scores), on_topic)

    def own_scores(self, entries: Entries) -> Scores:
        """Score the entries with the method alone, before calibration."""
        return _scores(self.method, entries)

    def calibrated(self, own_scores: Scores) -> Scores:
        """Turn the method's own scores into probabilities, if the pipeline has a calibration."""
        if self.calibration is None:
            return own_scores
        return with_values(own_scores, self.calibration(own_scores.data))


@dataclass(frozen=True)
class Trainer:
    """Fits pipelines with these settings.

    Attributes:
        method: The method, which is copied and never fitted itself.
        per_entity_thresholds: Let each entity have its own threshold.
        target_precision: Choose the threshold for this precision, and not for the best F1.
        calibrate: Turn scores into probabilities. The study's protocol takes the method's own as they are.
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

    def examples(
        self,
        corpus: Corpus,
        embedder: str | Embedder,
        vocabulary: Vocabulary | Iterable[str] | None,
        language: str,
        random_state: Seed,
    ) -> tuple[Examples, Ints]:
        """Build the training examples of a corpus. Return them, and their positions in the corpus."""
        languages = found_languages(language, corpus.texts)
        source = resolve_embedder(embedder, languages.name) if self.method.uses_vectors else None
        examples, rows = Examples.from_corpus(
            corpus,
            source,
            vocabulary,
            languages,
            random_state,
            self.method.most_untagged,
            self.method.needs_tags,
        )
        if self.method.needs_tags:
            examples.check_enough()
        return examples.with_trained_embedder(), rows

    @one_blas_thread()
    def fit(
        self, examples: Examples, *, every_row: bool = False, validation: Examples | None = None
    ) -> FitResult:
        """Fit the method, and then calibrate it and choose the thresholds on held-out scores.

        Those are out-of-fold scores of the examples: all with `every_row`, and else perhaps a sample. The
        study's protocol takes them from `validation` entries instead.
        """
        method: Method = clone(self.method)
        if validation is None:
            rows, own_scores = method.fit_held_out(examples, every_row=every_row)
            known, own_scores = examples.known[rows], keep(own_scores, examples.is_knowable(own_scores, rows))
        else:
            rows, own_scores = np.arange(len(validation)), _scores(method.fit(examples), validation.entries)
            known = validation.known
        scores, truth = known.measurable(own_scores)
        calibration = relevance = None
        if self.calibrate:
            if not method.gives_probabilities and (method.needs_tags or truth.nnz >= FEWEST_TO_CALIBRATE):
                calibration = Calibration.fit(scores, truth)
            relevance = Relevance.fit(
                examples, Kernel.of(examples, method.uses_vectors, method.embeds_openings)
            )
        pipeline = Pipeline(method, calibration, relevance, None, Thresholds(np.inf))
        thresholds = self.thresholds(
            pipeline, scores, pipeline.calibrated(scores), truth, self.gives_probabilities
        )
        held_out = HeldOut(rows, pipeline.calibrated(own_scores))
        return FitResult(replace(pipeline, thresholds=thresholds), held_out, examples, self.target_precision)

    def thresholds(
        self, pipeline: Pipeline, own_scores: Scores, scores: Scores, truth: Tags, steady: bool
    ) -> Thresholds:
        """Choose thresholds from the method's and the pipeline's scores of held-out entries."""
        cuts = pipeline.method.cuts(own_scores)
        if cuts is not None and pipeline.calibration is not None:
            cuts = pipeline.calibration(cuts)
        return choose_thresholds(
            scores,
            truth,
            per_entity=self.per_entity_thresholds,
            target_precision=self.target_precision,
            cuts=cuts,
            probabilities=steady,
        )


@dataclass(frozen=True)
class FitResult:
    """A fitted pipeline in two forms: for entries like the tagged ones, and for the untagged rest.

    Attributes:
        for_tagged: The pipeline as fitted on the examples. Evaluation measures it on tagged test entries.
        held_out: The calibrated held-out scores from which its thresholds were chosen.
    """

    for_tagged: Pipeline
    held_out: HeldOut
    examples: Examples
    target_precision: float | None

    @cached_property
    @one_blas_thread()
    def for_untagged(self) -> Pipeline:
        """The pipeline adapted to a sample of the untagged entries and to any audit. A `Tagger` uses it."""
        pipeline, examples, held_out = self.for_tagged, self.examples, self.held_out
        if (relevance := pipeline.relevance) is None:
            return pipeline
        if untagged := examples.untagged and examples.untagged.entries:
            own_scores = pipeline.own_scores(untagged)
            relevance = relevance.with_untagged(examples, held_out, pipeline.calibrated(own_scores))
        correction = None
        if (audited := examples.known.audited[held_out.rows]).any():
            audit = HeldOut(held_out.rows[audited], held_out.scores[audited])
            stated = scale_rows(audit.scores, relevance.of_held_out(examples, audit) * relevance.discount)
            correction = Correction.fit(stated, examples.tags[audit.rows])
        pipeline = replace(pipeline, relevance=relevance, correction=correction)
        if untagged and self.target_precision is not None:
            thresholds = pipeline.thresholds.raised_to(self.target_precision, pipeline.score(untagged))
        else:
            thresholds = pipeline.thresholds.times(relevance.discount)
            if untagged and relevance.topic is not None:
                thresholds = thresholds.lowered_for(pipeline.score(untagged))
        return replace(pipeline, thresholds=thresholds)


def _scores(method: Method, entries: Entries) -> Scores:
    """Score the entries with the method, or reuse the scores that it gave them during fitting."""
    return entries.once(("scores", method), lambda: method.score(entries))
