"""Results entity by entity, pooled over the rounds' test entries."""

from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag._util.tabular import Tabular
from entitag.errors import InputError
from entitag.metrics.tags import Counts, entity_counts
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, values_at, with_values

BUCKETS = {"1": (1, 1), "2": (2, 2), "3-5": (3, 5), "6-10": (6, 10), "11+": (11, np.inf)}


class EntityResult(NamedTuple):
    """One entity's number of tagged entries in the whole corpus, and its metrics on the test entries.

    The precision is NaN if the entity was never predicted, and the recall is NaN if no test entry has it.
    """

    name: str
    n_entries: int
    precision: float
    recall: float
    f1: float
    false_positives: int
    false_negatives: int


class EntityTable(Tabular, list[EntityResult]):
    """A list of `EntityResult` rows, which converts to a data frame."""

    def to_columns(self) -> dict[str, list[Any]]:
        return {name: [getattr(entity, name) for entity in self] for name in EntityResult._fields}


class Mistake(NamedTuple):
    """A false positive or false negative. Its score is None if the method did not consider the entity."""

    id: str
    text: str
    score: float | None


class Errors(NamedTuple):
    """An entity's mistakes, worst first."""

    false_positives: list[Mistake]
    false_negatives: list[Mistake]


class Bucket(NamedTuple):
    """The entities whose number of tagged entries is in one range: how many were tested, and their Tag F1.

    The F1 is NaN if no test entry has one of them.
    """

    label: str
    n_entities: int
    f1: float


class ErrorAnalysis:
    """Computes `Result.entities`, `Result.errors` and `Result.sparsity` from the pooled test entries."""

    def __init__(self, examples: Examples, rows: Ints, scores: Scores, predicted: Tags) -> None:
        self.tested, self.scores, self.predicted = examples.select(rows), scores, predicted
        self.names = examples.vocabulary.names
        self.columns = {name: column for column, name in enumerate(self.names)}
        self.frequency = np.bincount(examples.tags.indices, minlength=len(self.names))
        self.counts = entity_counts(self.tested.tags, predicted)

    def entities(self) -> list[EntityResult]:
        counts = self.counts
        wrong, missed = counts.predicted - counts.right, counts.true - counts.right
        precision = np.where(counts.predicted > 0, counts.precision, np.nan)
        recall = np.where(counts.true > 0, counts.recall, np.nan)
        columns = (self.frequency, precision, recall, counts.f1, wrong, missed)
        every = map(EntityResult, self.names, *(column.tolist() for column in columns), strict=True)
        tested = (entity for entity, n in zip(every, counts.true + counts.predicted, strict=True) if n)
        return sorted(tested, key=lambda entity: -entity.n_entries)

    def errors(self, entity: str, n: int) -> Errors:
        column = self.columns[entity] if entity in self.columns else entity_column(self.names, entity)
        wrong, missed = self._mistakes
        return Errors(self._worst(wrong, column, -1, n), self._worst(missed, column, 1, n))

    def sparsity(self) -> list[Bucket]:
        buckets = []
        for label, (least, most) in BUCKETS.items():
            inside = (self.frequency >= least) & (self.frequency <= most)
            total = Counts(*(column[inside].sum() for column in self.counts))
            n_tested = int(np.count_nonzero(self.counts.true[inside]))
            buckets.append(Bucket(label, n_tested, float(total.f1) if total.true else np.nan))
        return buckets

    @cached_property
    def _mistakes(self) -> list[csr_array]:
        """The scores of the false positives and of the false negatives, with a row per entity."""
        truth = self.tested.tags
        both = [keep(a, ~is_tag(a, b)) for a, b in ((self.predicted, truth), (truth, self.predicted))]
        return [csr_array(with_values(pairs, values_at(self.scores, pairs, -np.inf)).T) for pairs in both]

    def _worst(self, mistakes: csr_array, column: int, sign: int, n: int) -> list[Mistake]:
        span, entries = slice(*mistakes.indptr[column : column + 2]), self.tested.entries
        worst = np.argsort(sign * mistakes.data[span], kind="stable")[:n]
        return [
            Mistake(
                entries.ids[row] if entries.ids else str(row),
                entries.texts[row],
                score if score > -np.inf else None,
            )
            for row, score in zip(
                mistakes.indices[span][worst], mistakes.data[span][worst].tolist(), strict=True
            )
        ]


def entity_column(names: list[str], entity: str) -> int:
    """Return the entity's index in `names`, or raise an error that suggests the closest name."""
    if entity not in names:
        close = "".join(f" Did you mean {name!r}?" for name in get_close_matches(entity, names, 1))
        raise InputError(f"No entity is named {entity!r}.{close}")
    return names.index(entity)
