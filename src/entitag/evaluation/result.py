"""The result of evaluating one configuration, which is an embedder with a method."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag._util.tabular import Tabular, columns_of
from entitag.errors import InputError
from entitag.evaluation.analysis import Bucket, EntityTable, ErrorAnalysis, Errors
from entitag.evaluation.bootstrap import (
    FEWEST_EDGES,
    FEWEST_UNITS,
    RESAMPLED,
    SCORE_METRICS,
    TAG_METRICS,
    Bootstrap,
    Interval,
)
from entitag.evaluation.by_language import BY_LANGUAGE, LanguageFigures, LanguageTable
from entitag.evaluation.rest import Rest
from entitag.evaluation.rounds import Round
from entitag.evaluation.trial import RoundResult, measure
from entitag.evaluation.undefined import FEW_EDGES, FEW_UNITS, WHY_UNDEFINED
from entitag.metrics.arguments import Weighted
from entitag.metrics.edges import MIN_WEIGHT, cooccurrence
from entitag.metrics.tags import Counts, tag_f1
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, Tags, stack
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.outlook import Outlook


@dataclass(eq=False, repr=False)
class Result(Tabular):
    """One configuration's metrics, and the test scores behind them. As a data frame, it has a row per round.

    Attributes:
        embedder: The embedder's name, or `none`.
        method: The method's name.
        gives_probabilities: Whether the scores are probabilities.
        examples: All the evaluated entries, with their tags and vocabulary.
        target_precision: What the thresholds aimed at, if not the best F1.
        as_published: Whether the study's protocol was followed.
        rest: The means to score the untagged entries as `suggest` would, if there are any.
        n_trained_on: For a saved model, how many of the entries it was trained on. None otherwise.
        without_judge: If a judge helped, the result of the same configuration without it.
        judgement: If it rated the test entries, what it was asked in all rounds, and the tokens that took.
    """

    embedder: str
    method: str
    gives_probabilities: bool
    examples: Examples
    _rounds: list[Round]
    _round_results: list[RoundResult]
    _bootstrap: Bootstrap
    _embeds_openings: bool = False
    target_precision: float | None = None
    as_published: bool = False
    rest: Rest | None = None
    n_trained_on: int | None = None
    without_judge: Result | None = None
    judgement: Judgement | None = None
    _resamples: dict[str, Floats] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Result of {self.name}: Tag F1 {self.mean['tag_f1']:.3f}>"

    @property
    def name(self) -> str:
        """The method and its embedder, as messages name them: `keyword (no embedder)`."""
        return f"{self.method} ({'no embedder' if self.embedder == 'none' else self.embedder})"

    @property
    def rounds(self) -> list[dict[str, float]]:
        """Each round's metrics, by name. One that is undefined in a round is NaN."""
        return [result.metrics for result in self._round_results]

    @cached_property
    def mean(self) -> dict[str, float]:
        """Each metric's mean over the rounds in which it is defined."""
        return _means(self.rounds)

    @property
    def undefined(self) -> dict[str, str]:
        """For each metric whose mean is NaN, the reason."""
        return {name: WHY_UNDEFINED[name] for name, value in self.mean.items() if np.isnan(value)}

    @property
    def counts(self) -> Counts:
        """The numbers of true, predicted and right tags, over the test entries of all rounds together."""
        return Counts(*(column.sum() for column in self._analysis.counts))

    @property
    def is_of_saved_model(self) -> bool:
        """Whether a fitted model was scored, in place of cross-validation."""
        return self.n_trained_on is not None

    @property
    def seconds(self) -> float:
        """The time that the rounds took together, once the entries were embedded."""
        return sum(result.seconds for result in self._round_results)

    @property
    def outlook(self) -> Outlook | None:
        """What the first round's model expects for the untagged entries; None if the corpus has none."""
        return self._round_results[0].outlook

    def interval(self, metric: str = "tag_f1") -> Interval:
        """The 95% confidence interval of a metric's mean."""
        resamples = self.resamples(metric)
        return Interval.around(self.mean[metric], resamples, self.n_units(metric))

    def why_no_interval(self, metric: str = "tag_f1") -> str:
        """The reason why a metric's interval is undefined, or an empty string if it is not."""
        if metric == "edge_f1" and not self.has_enough_edges:
            return FEW_EDGES
        return self.undefined.get(metric, FEW_UNITS if self.n_units(metric) < FEWEST_UNITS else "")

    def pooled(self, metric: str) -> tuple[float, Interval]:
        """A metric over the test entries of all rounds together, with its interval.

        Unlike `mean`, it agrees with `counts` and `entities`, also where the rounds gave few tags.
        """
        weighted = _weighted(metric, self.truth, self.scores, self.predicted)
        if metric in self.undefined:
            return np.nan, Interval(np.nan, np.nan)
        value = float(weighted(np.ones((len(self.rows), 1)))[0])
        resamples = self._bootstrap.resample(weighted, self.rows, self.truth.nnz)
        return value, Interval.around(value, resamples, self.n_units(metric))

    def n_units(self, metric: str = "tag_f1") -> int:
        """Count the tested entries or groups behind an interval; 0 for edge F1 with too few edges."""
        if metric == "edge_f1" and not self.has_enough_edges:
            return 0
        return len(np.unique(self._bootstrap.units[self.rows]))

    @cached_property
    def has_enough_edges(self) -> bool:
        """Whether the rounds have enough true edges for their figures to mean much."""
        truths = (self.examples.tags[round.test] for round in self._rounds)
        return bool(np.mean([cooccurrence(truth, MIN_WEIGHT).nnz for truth in truths]) >= FEWEST_EDGES)

    @property
    def has_one_score(self) -> bool:
        """Whether the method gives nearly all its candidates one score, so that a threshold does little."""
        return all(result.has_one_score for result in self._round_results)

    def with_judge(self) -> list[Result]:
        """The results of this configuration with the judge, and of the model that it taught, if any."""
        if not (rounds := [result.with_judge for result in self._round_results if result.with_judge]):
            return []

        def variant(name: str, results: list[RoundResult]) -> Result:
            own: dict[str, Any] = {"_round_results": results, "_resamples": {}, "rest": None}
            return replace(self, method=f"{self.method} {name}", without_judge=self, **own)

        judged, taught = (
            variant("+ judge", [r.judged for r in rounds]),
            variant("taught", [r.taught for r in rounds]),
        )
        judged.judgement = Judgement.total([round.judgement for round in rounds])
        return [judged, taught] if self.examples.untagged else [judged]

    @property
    def judge_note(self) -> str:
        """Sentences on how many test entries a judge rated, on its gain there, and on its cost."""
        if (judgement := self.judgement) is None or (plain := self.without_judge) is None:
            return ""
        rounds = [result.with_judge for result in plain._round_results if result.with_judge]
        rated = np.flatnonzero(np.concatenate([round.is_rated for round in rounds]))
        sentences = [f"{judgement.judge} rated {len(rated):,} of the {len(self.rows):,} test entries."]
        if 0 < len(rated) < len(self.rows):
            before, after = (tag_f1(self.truth[rated], result.predicted[rated]) for result in (plain, self))
            sentences.append(f"On those, it took Tag F1 from {before:.3f} to {after:.3f}.")
        if n_ignored := sum(not round.judgement.weight for round in rounds):
            sentences.append(
                f"In {n_ignored} of {len(rounds)} rounds it did not clearly help on the training folds, and "
                "was ignored."
            )
        if judgement.unchecked:
            sentences.append("Too few entries are tagged to learn its weight, so the blend is fixed.")
        return " ".join([*sentences, judgement.cost])

    @property
    def target_note(self) -> str:
        """A sentence on the target precision, if there is one, and on whether it was reached."""
        if self.target_precision is None:
            return ""
        aim = f"The thresholds aim at a precision of {100 * self.target_precision:g}%."
        if n_missed := sum(np.isnan(values["threshold"]) for values in self.rounds):
            if self.is_of_saved_model:
                return f"{aim} That was out of reach when the model was fitted, so it gives no tags."
            return (
                f"{aim} That was out of reach in {n_missed} of {len(self.rounds)} rounds, which gave no tags."
            )
        return aim + (
            " The test entries fell short of it." if self.mean["precision"] < self.target_precision else ""
        )

    @property
    def unknown_note(self) -> str:
        """A sentence on the tags whose entity the model did not know, if there are any."""
        if not (share := self.mean["unknown_tags"]) > 0:
            return ""
        return (
            f"{share:.1%} of the tags could not be found, as their entity is in neither the training "
            "entries nor a vocabulary."
        )

    def resamples(self, metric: str) -> Floats:
        """Return the metric's mean in each bootstrap resample. All results share the resamples."""
        if metric not in self._resamples:
            by_round = []
            for round, result in zip(self._rounds, self._round_results, strict=True):
                truth = self.examples.tags[round.test]
                weighted = _weighted(metric, truth, result.scores, result.predicted)
                resamples = self._bootstrap.resample(weighted, round.test, truth.nnz)
                by_round.append(np.where(np.isnan(result.metrics[metric]), np.nan, resamples))
            self._resamples[metric] = _mean_of_defined(np.array(by_round))
        return self._resamples[metric]

    @cached_property
    def rows(self) -> Ints:
        """The positions in `examples` of the test entries, round after round."""
        return np.concatenate([round.test for round in self._rounds])

    @cached_property
    def truth(self) -> Tags:
        """The true tags of `rows`."""
        return self.examples.tags[self.rows]

    @cached_property
    def scores(self) -> Scores:
        """The scores of `rows`, each from the round that tested it."""
        return stack((result.scores for result in self._round_results), self.truth.shape[1])

    @cached_property
    def predicted(self) -> Tags:
        """The predicted tags of `rows`."""
        return stack((result.predicted for result in self._round_results), self.truth.shape[1])

    @property
    def vectors(self) -> Floats:
        """The vectors of `examples`, as the method used them."""
        return self.examples.entries.vectors_of(self._embeds_openings)

    def entities(self) -> EntityTable:
        """The figures of each entity that is tagged or was predicted, most frequent first."""
        return EntityTable(self._analysis.entities())

    def languages(self) -> LanguageTable:
        """The figures of each language that any test entry was read in."""
        return LanguageTable(self._by_language)

    def errors(self, entity: str, n: int = 10) -> Errors:
        """An entity's highest-scored false positives and lowest-scored false negatives, with their text."""
        return self._analysis.errors(entity, n)

    def sparsity(self) -> list[Bucket]:
        """Return the Tag F1 and number of the tested entities with 1, 2, 3-5, 6-10 and 11+ tagged entries."""
        return self._analysis.sparsity()

    def to_columns(self) -> dict[str, list[Any]]:
        return columns_of(
            [{"round": r.number, **values} for r, values in zip(self._rounds, self.rounds, strict=True)]
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values."""
        return {
            "embedder": self.embedder,
            "method": self.method,
            **({"judgement": asdict(self.judgement)} if self.judgement else {}),
            "mean": self.mean,
            "intervals": {metric: list(self.interval(metric)) for metric in RESAMPLED},
            "undefined": {
                "mean": self.undefined,
                "intervals": {metric: why for metric in RESAMPLED if (why := self.why_no_interval(metric))},
            },
            "counts": {name: int(count) for name, count in self.counts._asdict().items()},
            "trained_on": self.n_trained_on,
            "rounds": self.rounds,
            "languages": {own.language: own.to_dict() for own in self.languages()},
            "seconds": self.seconds,
            "untagged": self.outlook and self.outlook._asdict(),
        }

    @cached_property
    def _by_language(self) -> list[LanguageFigures]:
        languages, texts = self.examples.reader.languages, self.examples.entries.texts
        if len(languages.tags) == 1:
            mean = {name: value for name, value in self.mean.items() if name in BY_LANGUAGE}
            return [LanguageFigures(languages.tags[0], len(self.rows), mean, self.interval())]
        assigned = [np.array([languages.assign(texts[row]) for row in round.test]) for round in self._rounds]
        found = (
            self._in_language(tag, [np.flatnonzero(own == tag) for own in assigned]) for tag in languages.tags
        )
        return [figures for figures in found if figures is not None]

    def _in_language(self, tag: str, chosen: list[Ints]) -> LanguageFigures | None:
        """The figures of some of each round's test entries, given by their positions among those."""
        rounds, resamples, tested = [], [], []
        for round, result, at in zip(self._rounds, self._round_results, chosen, strict=True):
            if len(rows := round.test[at]):
                truth, predicted = self.examples.tags[rows], result.predicted[at]
                values = measure(truth, result.scores[at], predicted)
                rounds.append({name: values[name] for name in BY_LANGUAGE})
                resamples.append(
                    self._bootstrap.resample(TAG_METRICS["tag_f1"](truth, predicted), rows, truth.nnz)
                )
                tested += rows.tolist()
        if not rounds:
            return None
        mean, n_units = _means(rounds), len(np.unique(self._bootstrap.units[tested]))
        interval = Interval.around(mean["tag_f1"], _mean_of_defined(np.array(resamples)), n_units)
        return LanguageFigures(tag, len(tested), mean, interval)

    @cached_property
    def _analysis(self) -> ErrorAnalysis:
        return ErrorAnalysis(self.examples, self.rows, self.scores, self.predicted)


def _weighted(metric: str, truth: Tags, scores: Scores, predicted: Tags) -> Weighted:
    if metric in TAG_METRICS:
        return TAG_METRICS[metric](truth, predicted)
    if metric in SCORE_METRICS:
        return SCORE_METRICS[metric](truth, scores)
    raise InputError(f"{metric!r} has no interval. These have one: {', '.join(RESAMPLED)}.")


def _means(rounds: list[dict[str, float]]) -> dict[str, float]:
    names = list(rounds[0])
    means = _mean_of_defined(np.array([[values[name] for name in names] for values in rounds]))
    return dict(zip(names, means.tolist(), strict=True))


def _mean_of_defined(by_round: Floats) -> Floats:
    return np.ma.masked_invalid(by_round).mean(axis=0).filled(np.nan)
