"""The sweep of the number of k-means centroids together with the threshold, overall and per entity."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import resolve_embedder
from entitag.errors import InputError
from entitag.evaluation import trial
from entitag.evaluation.rounds import Round, plan_rounds
from entitag.methods.representations import KMeansRepresentation
from entitag.metrics import tag_f1
from entitag.scoring.curve import sweep, tag_curve
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, ranks, stack
from entitag.tagging.thresholds import Thresholds
from entitag.terminal import progress, table
from entitag.words.detection import found_languages

COUNTS = (1, 2, 3, 5, 8)
#: An entity with fewer validation entries than this keeps the overall choice.
MIN_ENTRIES = 10
#: How many of each entry's highest scores are kept. Lower ones would pass no useful threshold.
KEPT = 100


@dataclass(frozen=True)
class CentroidChoice:
    """A number of centroids, its best threshold, and the F1 that they give on validation entries."""

    n_centroids: int
    threshold: float
    validation_f1: float


@dataclass(frozen=True, repr=False)
class Sweep:
    """What `sweep_centroids` found. It prints as tables.

    Attributes:
        settings: Each number of centroids, over the validation entries of all rounds.
        entities: The best setting of each entity that has enough validation entries.
        test_f1: The mean Tag F1 on test folds when each round chooses on its own validation fold: with the
            study's `rule`, with one number `overall`, and `per_entity`.
        description: Where the folds came from.
    """

    settings: list[CentroidChoice]
    entities: dict[str, CentroidChoice]
    test_f1: dict[str, float]
    description: str

    @property
    def best(self) -> CentroidChoice:
        """The best setting for all entities together."""
        return _best(self.settings)

    def method(self, per_entity: bool = False) -> KMeansRepresentation:
        """Build a k-means method with the best number of centroids, overall or for each entity.

        With `per_entity`, use the method with per-entity thresholds.
        """
        own = {name: setting.n_centroids for name, setting in self.entities.items()}
        return KMeansRepresentation(self.best.n_centroids, own if per_entity else None)

    def to_dict(self) -> dict[str, Any]:
        """All results of the sweep, as JSON values."""
        return {"best": asdict(self.best), **asdict(self)}

    def entity_table(self) -> str:
        """Format each entity's best setting as a text table."""
        return table(["entity", *_HEADER], ([name, *_cells(own)] for name, own in self.entities.items()))

    def __repr__(self) -> str:
        ways = {"rule": "the study's rule", "overall": "one number for all", "per_entity": "one per entity"}
        tested = [[ways[way], f"{f1:.3f}"] for way, f1 in self.test_f1.items()]
        parts = [
            self.description,
            table(_HEADER, map(_cells, self.settings)),
            table(["centroids and threshold, chosen in each round", "test F1"], tested),
            f"Best: {self.best.n_centroids} per entity, with the threshold {self.best.threshold:.3f}.",
        ]
        return "\n\n".join(parts)


def sweep_centroids(
    corpus: Corpus,
    embedder: str | Embedder = "local",
    counts: Iterable[int] = COUNTS,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    language: str = "auto",
    random_state: int = 0,
    **folds: Any,
) -> Sweep:
    """Try each number of centroids with every threshold. All choices are made on validation entries.

    Args:
        corpus: The entries; those without tags are left out.
        embedder: As for `evaluate`.
        counts: The numbers of centroids to try.
        vocabulary: As for `evaluate`.
        language: The language or languages of the texts, as for `Tagger`.
        random_state: Seeds the folds and the clustering.
        **folds: `n_folds`, `new_folds`, `keep_groups` and `rounds`, as for `evaluate`.
    """
    if not (counts := sorted(set(counts))):
        raise InputError("Give at least one number of centroids to try.")
    languages = found_languages(language, corpus.texts)
    corpus, source = corpus.curated(), resolve_embedder(embedder, languages.name)
    examples, rows = Examples.from_corpus(corpus, source, vocabulary, languages, random_state)
    plan = plan_rounds(corpus.select(rows), examples, random_state=random_state, **folds)
    if source is not None and source.count_seen(examples.entries.texts):
        raise InputError(
            f"{source.name} was fine-tuned on some of these entries, which would flatter the sweep."
        )
    setting, steps = trial.Embedded(examples), progress(plan.rounds, "Sweeping", unit="round")
    rounds = [_run(setting.for_round(round_), round_, counts) for round_ in steps]
    names = examples.vocabulary.names
    pooled = {count: stack((r.scores[count] for r in rounds), len(names)) for count in counts}
    settings, own = _choose(pooled, stack((r.truth for r in rounds), len(names)))
    test_f1 = {way: float(np.mean([r.test_f1[way] for r in rounds])) for way in rounds[0].test_f1}
    return Sweep(settings, {names[column]: own[column] for column in own}, test_f1, plan.description)


class _SweptRound(NamedTuple):
    """One round's validation scores by number of centroids, their true tags, and its test figures."""

    scores: dict[int, Scores]
    truth: Tags
    test_f1: dict[str, float]


def _run(examples: Examples, round_: Round, counts: list[int]) -> _SweptRound:
    rows = round_.train, round_.validation
    if not len(round_.validation):
        held = examples.select(round_.train).blocks(5)[0]
        rows = np.delete(round_.train, held), round_.train[held]
    train, validation, test = (examples.select(part) for part in (*rows, round_.test))

    def scores(count: int | None) -> tuple[Scores, Scores]:
        method = KMeansRepresentation(count).fit(train)
        return _top(method.score(validation.entries)), _top(method.score(test.entries))

    both = {count: scores(count) for count in counts}
    validated = {count: both[count][0] for count in counts}
    settings, own = _choose(validated, validation.tags)

    def tested(chosen: dict[int, CentroidChoice]) -> float:
        each = [chosen.get(column, _best(settings)) for column in range(len(examples.vocabulary))]
        cuts = {count: [s.threshold if s.n_centroids == count else np.inf for s in each] for count in counts}
        return tag_f1(test.tags, sum(Thresholds(0, np.array(cuts[n])).tags(both[n][1]) for n in counts))

    by_rule, on_test = scores(None)
    rule = tag_f1(test.tags, Thresholds(tag_curve(by_rule, validation.tags).best_cut).tags(on_test))
    return _SweptRound(
        validated, validation.tags, {"rule": rule, "overall": tested({}), "per_entity": tested(own)}
    )


def _choose(scores: dict[int, Scores], truth: Tags) -> tuple[list[CentroidChoice], dict[int, CentroidChoice]]:
    """Choose thresholds and numbers of centroids from validation scores.

    Returns the best overall threshold for each number of centroids, and, by column, the best setting of each
    entity that has enough entries.
    """
    curves = {count: tag_curve(matrix, truth) for count, matrix in scores.items()}
    n_true = np.bincount(truth.indices, minlength=truth.shape[1])
    tried: dict[int, list[CentroidChoice]] = {
        int(column): [] for column in np.flatnonzero(n_true >= MIN_ENTRIES)
    }
    for count, matrix in scores.items():
        correct, order = is_tag(matrix, truth), np.argsort(matrix.indices, kind="stable")
        by_column = np.split(order, np.searchsorted(matrix.indices[order], np.arange(1, len(n_true))))
        for column, own in tried.items():
            curve = sweep(matrix.data[by_column[column]], correct[by_column[column]], int(n_true[column]))
            own.append(CentroidChoice(count, curve.best_cut, curve.best_f1))
    overall = [CentroidChoice(count, curve.best_cut, curve.best_f1) for count, curve in curves.items()]
    return overall, {column: best for column, own in tried.items() if (best := _best(own)).validation_f1}


def _best(settings: list[CentroidChoice]) -> CentroidChoice:
    return max(settings, key=lambda setting: setting.validation_f1)  # the fewest centroids win a tie


def _top(scores: Scores) -> Scores:
    return keep(scores, ranks(scores) < KEPT)


_HEADER = ["centroids", "threshold", "validation F1"]


def _cells(setting: CentroidChoice) -> list[object]:
    return [setting.n_centroids, f"{setting.threshold:.3f}", f"{setting.validation_f1:.3f}"]
