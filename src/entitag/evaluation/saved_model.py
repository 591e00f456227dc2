"""Scoring a fitted model on tagged entries, as one round that trains nothing."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.embedding.embedder import Embedder
from entitag.errors import InputError
from entitag.evaluation.bootstrap import Bootstrap
from entitag.evaluation.result import Result
from entitag.evaluation.rounds import Round
from entitag.evaluation.trial import RoundResult, gives_one_score, measure_round
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import widen
from entitag.tagging.tagger import Tagger
from entitag.tagging.training_texts import text_digests, training_digests


def as_tagger(model: StrPath | Tagger) -> Tagger:
    """The fitted tagger itself, or the one that is saved at this path."""
    if isinstance(model, str | os.PathLike):
        return Tagger.load(model)
    if not isinstance(model, Tagger) or not model.__sklearn_is_fitted__():
        raise InputError("model takes the path of a saved model, or a Tagger that has been fitted.")
    return model


def score_model(
    corpus: Corpus,
    tagger: Tagger,
    random_state: int,
    before_embedding: Callable[[list[Embedder], list[str]], None] | None,
) -> Result:
    """Measure the tags that the model gives the entries that are tagged or marked complete."""
    pipeline, entities = tagger.pipeline_, np.arange(len(tagger.vocabulary_))
    curated = corpus.curated()
    if not any(curated.tags):
        raise InputError("No entry has a tag, other than from review, so there is nothing to score.")
    curated = replace(curated, texts=tagger.text_inputs_.as_fitted(curated.texts))
    languages = tagger.example_index_.kernel.reader.languages
    examples, rows = Examples.from_corpus(curated, tagger.embedder_, tagger.vocabulary_, languages)
    if before_embedding:
        before_embedding([tagger.embedder_] if tagger.embedder_ else [], examples.texts)

    start, entries = time.perf_counter(), examples.entries
    known_scores = pipeline.score(entries)
    scores, predicted = (
        widen(matrix, entities, len(examples.vocabulary))
        for matrix in (known_scores, pipeline.thresholds.tags(known_scores))
    )
    values = measure_round(examples.tags, scores, predicted, entities, pipeline.thresholds, predicted)
    seconds = time.perf_counter() - start
    scored = RoundResult(scores, predicted, values, seconds, None, gives_one_score(pipeline, entries))

    tested, nothing = corpus.select(rows), np.empty(0, int)
    return Result(
        tagger.embedder_.name if tagger.embedder_ else "none",
        pipeline.method.name,
        True,
        examples,
        [Round(0, nothing, nothing, np.arange(len(examples)))],
        [scored],
        Bootstrap(tested.groups or [None] * len(tested), random_state),
        pipeline.method.embeds_openings,
        tagger.target_precision,
        n_trained_on=int(np.isin(text_digests(tagger, tested.texts), training_digests(tagger)).sum()),
    )
