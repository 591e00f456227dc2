"""One fit of a tagger on a corpus, in three stages: the model, the scores, and the suggestions.

Each stage needs only the one before it, and is taken from the cache if it is there. So a command that asks
for another threshold, or for evidence, computes only what is left.
"""

from dataclasses import dataclass, fields
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag.corpus.corpus import Corpus
from entitag.errors import InputError
from entitag.judges.run import JudgeRun
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, keep, ranks, stack, values_at
from entitag.scoring.method import MOST_HELD_OUT, HeldOut
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.checks import CheckedSuggestions, with_checks
from entitag.tagging.example_index import ExampleIndex
from entitag.tagging.fit_cache import FitCache
from entitag.tagging.judging.consultation import Judged
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.judging.opinion import SecondOpinion
from entitag.tagging.outlook import Outlook
from entitag.tagging.pipeline import Assessment, FitResult, Pipeline, Trainer
from entitag.tagging.scored_pairs import ScoredPairs, example_pairs, untagged_parts
from entitag.tagging.suggestion import EntrySuggestions, SuggestionTable
from entitag.tagging.suggestion_columns import from_columns, to_columns
from entitag.tagging.thresholds import Thresholds, check_share
from entitag.words.reading import Reading

#: Scores are kept from this probability up, if no threshold is lower. The review page shows none below it.
LEAST_KEPT = 0.05


class Model(NamedTuple):
    """What was learned from a corpus.

    Attributes:
        pipeline: Scores new entries.
        example_index: Finds the evidence for suggestions.
        outlook: What to expect for the untagged entries.
        held_out: The out-of-fold scores of the examples.
        for_missing: The thresholds for missing tags. They are the pipeline's before any spot check, which
            corrects only the probabilities of untagged entries.
        judged: A judge's ratings of the corpus, if one was asked.
        judgement: What came of asking it.
    """

    pipeline: Pipeline
    example_index: ExampleIndex
    outlook: Outlook | None
    held_out: HeldOut
    for_missing: Thresholds
    judged: Judged | None = None
    judgement: Judgement | None = None


@dataclass(frozen=True)
class Fitting:
    """All that one fit is given.

    Attributes:
        corpus: The whole corpus.
        trainer: The method and its settings.
        examples: The entries to learn from.
        rows: Their positions in the corpus.
        checks: The answers of spot checks.
        judge: The judge to consult, if any.
        every_row: Whether all examples need held-out scores, as they do to find their missing tags.
        cache: Where the results are kept.
    """

    corpus: Corpus
    trainer: Trainer
    examples: Examples
    rows: Ints
    checks: CheckedSuggestions | None
    judge: JudgeRun | None
    every_row: bool
    cache: FitCache

    @cached_property
    def model(self) -> Model:
        """The fitted model."""
        # With so few examples all are held out in any case, so one cached model serves all uses.
        is_shared = self.cache.results is not None and len(self.examples) <= MOST_HELD_OUT
        every_row = self.every_row or self.judge is not None or is_shared
        name = "model" if every_row else "model with a held-out sample"
        return self.cache.once(name, lambda: self._fit(every_row), tuple, _unpack_model)

    def candidates(self, threshold: float | None, doubtful: bool, limit: int | None) -> list[ScoredPairs]:
        """The pairs to suggest: the missing tags, the doubtful ones if wanted, and then the new ones."""
        least = LEAST_KEPT if threshold is None else min(float(threshold), LEAST_KEPT)
        name = f"scores from {least!r}"
        parts = self.cache.once(name, lambda: self._score(least), self._pack_scores, self._unpack_scores)
        own = {"missing": self.model.for_missing, "new": self.model.pipeline.thresholds}

        def chosen(part: ScoredPairs) -> ScoredPairs:
            if part.kind == "doubtful":
                return part
            thresholds = own[part.kind] if threshold is None else Thresholds(threshold)
            tags = best(thresholds.passing(part.assessment.scores), limit)
            return part._replace(assessment=Assessment(tags, part.assessment.on_topic))

        return [chosen(part) for part in parts if doubtful or part.kind != "doubtful"]

    def suggestions(self, threshold: float | None, doubtful: bool, limit: int | None) -> SuggestionTable:
        """The `candidates` with their evidence, for each entry of the corpus."""
        return self.cache.once(
            f"suggestions with threshold={threshold!r}, doubtful={doubtful!r}, limit={limit!r}",
            lambda: self._with_evidence(self.candidates(threshold, doubtful, limit)),
            to_columns,
            lambda columns: from_columns(columns, self.corpus),
        )

    def _fit(self, every_row: bool) -> Model:
        trainer, examples = self.trainer, self.examples
        fitted = trainer.fit(examples, every_row=every_row)
        opinion = self.judge and SecondOpinion.of(self.judge, trainer, fitted, self.corpus, self.rows)
        pipeline = opinion.pipeline if opinion else fitted.for_untagged
        if self.checks:
            pipeline = with_checks(pipeline, self.checks, examples, trainer.target_precision)
        return Model(
            pipeline,
            ExampleIndex.of(examples, trainer.method),
            Outlook.of_untagged(pipeline, examples) if examples.tags.nnz else None,
            fitted.held_out,
            fitted.for_untagged.thresholds,
            opinion.corrected_as(pipeline) if opinion else None,
            opinion.judgement if opinion else None,
        )

    def _score(self, least: float) -> list[ScoredPairs]:
        """Score the corpus, and keep the pairs that reach this probability or the model's own thresholds."""
        model, corpus, examples = self.model, self.corpus, self.examples

        def kept(scores: Scores, rows: Ints, own: Thresholds) -> Scores:
            if model.judged is not None:
                scores = model.judged.select(rows).in_place_of(scores)
            lowest = own.overall if own.per_entity is None else own.per_entity.min(initial=least)
            return Thresholds(min(least, float(lowest))).passing(scores)

        def choose_missing(absent: Scores) -> Scores:
            return kept(absent, self.rows, model.for_missing)

        fitted = FitResult(model.pipeline, model.held_out, examples, self.trainer.target_precision)
        parts = list(example_pairs(fitted, self.rows, corpus, choose_missing, doubtful=True))
        for rows, entries in untagged_parts(examples, self.rows, corpus):
            scores, on_topic = assess(model.pipeline, entries, len(examples.vocabulary))
            scores = kept(scores, rows, model.pipeline.thresholds)
            if corpus.rejected is not None:
                scores = KnownPairs.of(corpus.select(rows), examples.vocabulary.names).without_rejected(
                    scores
                )
            parts.append(ScoredPairs(rows, entries, Assessment(scores, on_topic), "new"))
        return parts

    def _with_evidence(self, parts: list[ScoredPairs]) -> SuggestionTable:
        corpus, known, index = self.corpus, self.corpus.known(), self.model.example_index
        table = SuggestionTable(
            EntrySuggestions(text=text, tags=tags)
            for text, tags in zip(corpus.texts, corpus.tags, strict=True)
        )
        for rows, entries, (pairs, on_topic), kind in parts:
            ratings = judge_ratings(self.model.judged, rows, pairs)
            found = index.suggestions(entries, pairs, kind, self.examples.vocabulary, ratings)
            for row, own, chance in zip(rows, found, on_topic.tolist(), strict=True):
                table[row] += (s for s in own if s.entity not in known[row].automatic)
                table[row].on_topic = chance
        return table

    def _pack_scores(self, parts: list[ScoredPairs]) -> object:
        """The scores with the entries' terms and name matches, which finding evidence needs."""

        def reading(entries: Entries) -> dict[str, object] | None:
            if not len(entries):
                return None
            read = entries.read_by(self.model.example_index.kernel.reader)
            return {field.name: getattr(read, field.name) for field in fields(read)}

        return [(part.rows, reading(part.entries), part.assessment, part.kind) for part in parts]

    def _unpack_scores(self, packed: Any) -> list[ScoredPairs]:
        parts = []
        for rows, reading, assessment, kind in packed:
            entries = Entries.of(self.corpus, rows, self.examples.entries.embedder)
            if reading:
                entries.once(self.model.example_index.kernel.reader, partial(Reading, **reading))
            parts.append(ScoredPairs(rows, entries, Assessment(*assessment), kind))
        return parts


def _unpack_model(packed: Any) -> Model:
    pipeline, example_index, outlook, held_out, *others = packed
    return Model(pipeline, example_index, outlook and Outlook(*outlook), HeldOut(*held_out), *others)


def assess(pipeline: Pipeline, entries: Entries, n_entities: int) -> Assessment:
    """As `Pipeline.assess`, also for no entries at all."""
    return pipeline.assess(entries) if len(entries) else Assessment(stack([], n_entities), np.empty(0))


def judge_ratings(judged: Judged | None, rows: Ints, pairs: Scores) -> Floats:
    """A judge's rating of each pair in these rows of the corpus, or NaN where it gave none."""
    return np.full(pairs.nnz, np.nan) if judged is None else values_at(judged.ratings[rows], pairs, np.nan)


def best(tags: Scores, limit: int | None) -> Scores:
    """Keep at most so many of each entry's tags, the likeliest ones."""
    return tags if limit is None else keep(tags, ranks(tags) < limit)


def check_choice(threshold: float | None, limit: int | None) -> None:
    """Refuse a threshold or a limit that cannot be used."""
    check_share("threshold", threshold)
    if limit is not None and (not isinstance(limit, Integral) or limit < 1):
        raise InputError(f"limit must be a whole number from 1 up, not {limit!r}.")
