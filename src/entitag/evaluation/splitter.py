"""Folds that share every entity's entries evenly, and keep copies and groups together."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from entitag._util.arrays import Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.scoring.matrix import Tags, pair_rows, tag_matrix
from entitag.tagging.inputs import as_corpus
from entitag.words.copies import find_copies

MIN_FOLDS = 3

# The stratifier's time grows with the square of the number of entities, so it is given this many at a time.
BAND_WIDTH = 32


@dataclass(frozen=True)
class Splitter:
    """Multilabel iterative stratification, rarest entities first.

    Entries that must stay together move as one unit. Fold sizes differ by at most the largest unit.

    Args:
        n_folds: Three or more, since a round needs folds to train, to validate and to test.
        random_state: The same seed gives the same folds.
    """

    n_folds: int = 5
    random_state: int = 0

    def assign(
        self,
        tags: Tags | Sequence[Sequence[str]],
        texts: Sequence[str] | None = None,
        groups: Sequence[Hashable | None] | None = None,
    ) -> Ints:
        """Assign each entry to a fold, and return the fold numbers, from 0.

        Copies and near copies share a fold, and so do the entries of a group.
        """
        if not isinstance(tags, csr_array):
            tags = tag_matrix(tags, sorted({tag for entry_tags in tags for tag in entry_tags}))
        copies = None if texts is None else find_copies(list(texts)).tolist()
        return self.assign_units(tags, linked_units(tags.shape[0], copies, groups))

    def split(self, texts: Any, tags: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training and test positions of each fold, as scikit-learn expects of a `cv` object."""
        width = np.shape(tags)[1] if getattr(tags, "ndim", 1) == 2 else 0
        corpus = as_corpus(texts, tags, vocabulary=Vocabulary(map(str, range(width))))
        folds = self.assign(corpus.tags, corpus.texts, corpus.groups if groups is None else list(groups))
        for fold in range(self.n_folds):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def get_n_splits(self, texts: Any = None, tags: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_folds

    def assign_units(self, tags: Tags, units: Ints) -> Ints:
        """Assign each entry to a fold. Entries with the same number in `units` share a fold."""
        n_entries = tags.shape[0]
        sizes = np.bincount(units)
        self._check(n_entries, len(sizes))
        counts = csr_array((np.ones(n_entries), (units, np.arange(n_entries)))) @ tags.astype(float)
        balance = _FoldBalancer(counts, sizes, self._stratify(counts), self.n_folds)
        balance.spread_entities()
        balance.level_sizes()
        return balance.folds[units]

    def _check(self, n_entries: int, n_units: int) -> None:
        if self.n_folds < MIN_FOLDS:
            raise InputError(
                f"Training, validating and testing take at least {MIN_FOLDS} folds, not {self.n_folds}."
            )
        if n_units < self.n_folds:
            together = f", or {n_units:,} with copies and groups kept together" * (n_units < n_entries)
            raise InputError(
                f"{self.n_folds} folds need at least as many tagged entries, but there are "
                f"{n_entries:,}{together}. Tag more entries or use fewer folds."
            )

    def _stratify(self, counts: csr_array) -> Ints:
        """Give each unit an initial fold, by stratifying it on the band of entities that holds its rarest."""
        from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

        by_rarity = np.argsort(counts.sum(axis=0), kind="stable")
        counts = counts[:, by_rarity]
        rarest = np.full(counts.shape[0], counts.shape[1])
        np.minimum.at(rarest, pair_rows(counts), counts.indices)
        deciding = np.setdiff1d(rarest, counts.shape[1])
        random = np.random.RandomState(self.random_state)
        stratifier = MultilabelStratifiedKFold(self.n_folds, shuffle=True, random_state=random)
        folds = random.randint(self.n_folds, size=len(rarest))  # Only untagged units keep these.
        for start in range(0, len(deciding), BAND_WIDTH):
            band = deciding[start : start + BAND_WIDTH]
            members = np.flatnonzero(np.isin(rarest, band))
            # The stratifier insists on two columns and a row per fold.
            labels = np.pad(counts[members][:, band].toarray() > 0, ((0, self.n_folds), (0, 1)))
            for fold, (_, rows) in enumerate(stratifier.split(labels, labels)):
                folds[members[rows[rows < len(members)]]] = fold
        return folds


class _FoldBalancer:
    """Moves units between folds to spread each entity's entries evenly.

    The cost that it lowers is the sum, over entities and folds, of the entity's squared count in the fold
    divided by its total count.
    """

    def __init__(self, counts: csr_array, sizes: Ints, folds: Ints, n_folds: int) -> None:
        self.counts, self.sizes, self.folds = counts, sizes, folds
        self.shares = csr_array(counts / np.maximum(counts.sum(axis=0), 1))
        self.own_cost = (self.shares * counts).sum(axis=1)
        self.fold_counts = counts.T @ np.eye(n_folds)[folds]
        self.fold_sizes = np.bincount(folds, sizes, n_folds)

    def spread_entities(self) -> None:
        """Move each unit, largest first, to the fold that is shortest of its entities and of entries."""
        indptr, indices, shares = self.shares.indptr, self.shares.indices, self.shares.data
        n_entries = self.sizes.sum()
        for unit in np.argsort(-self.sizes, kind="stable"):
            span, size = slice(indptr[unit], indptr[unit + 1]), self.sizes[unit]
            costs = shares[span] @ self.fold_counts[indices[span]] + size / n_entries * self.fold_sizes
            costs[self.folds[unit]] -= self.own_cost[unit] + size**2 / n_entries + 1e-9
            self._move(unit, int(costs.argmin()))

    def level_sizes(self) -> None:
        """Move units to the smallest fold, cheapest first, for as long as that evens out the folds' sizes."""
        while True:
            smallest = int(self.fold_sizes.argmin())
            gaps = self.fold_sizes[self.folds] - self.fold_sizes[smallest]
            movable = self.sizes < gaps
            if not movable.any():
                return
            source = self.folds[np.where(movable, gaps, 0).argmax()]
            costs = (
                self.shares @ (self.fold_counts[:, smallest] - self.fold_counts[:, source]) + self.own_cost
            )
            self._move(
                np.where(movable & (self.folds == source), costs / self.sizes, np.inf).argmin(), smallest
            )

    def _move(self, unit: np.intp, fold: int) -> None:
        if fold == self.folds[unit]:
            return
        span = slice(self.counts.indptr[unit], self.counts.indptr[unit + 1])
        for place, sign in ((self.folds[unit], -1), (fold, 1)):
            self.fold_counts[self.counts.indices[span], place] += sign * self.counts.data[span]
            self.fold_sizes[place] += sign * self.sizes[unit]
        self.folds[unit] = fold


def linked_units(n_entries: int, *keys: Sequence[Hashable | None] | None) -> Ints:
    """Number the connected components of the entries, where equal keys link two entries.

    Each of `keys` has a value per entry, such as its group. A value of None links nothing.
    """
    links = []
    for column in keys:
        first_row: dict[Hashable, int] = {}
        for row, key in enumerate(() if column is None else column):
            if key is not None:
                links.append((row, first_row.setdefault(key, row)))
    ends = np.array(links, dtype=np.int32).reshape(-1, 2).T
    graph = csr_array((np.ones(len(links)), tuple(ends)), shape=(n_entries, n_entries))
    return connected_components(graph, directed=False)[1]
