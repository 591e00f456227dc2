"""All the suggestions of a review as arrays, so that any queue is a mask over them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints
from entitag.review.journal import Journal
from entitag.review.replay import EntryState
from entitag.review.training import fit_candidates
from entitag.scoring.matrix import from_pairs, is_tag, pair_rows
from entitag.tagging.suggestion import Suggestion
from entitag.words.mentions import unpack_mentions

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

LEAST_PROBABILITY, MOST_PER_ENTRY = 0.05, 15
_ARRAYS = ("rows", "columns", "probabilities", "doubtful", "named", "ratings", "is_open", "skipped")


@dataclass
class Pending:
    """The suggestions under review, as arrays with an item for each pair of an entry and an entity.

    The pairs are in the order of the corpus. A pair's place is its index in these arrays.

    Attributes:
        names: The entity of each column.
        threshold: The probability from which the model gives a tag.
        unchecked: Whether the probabilities come from the names alone.
        rows: The position of the pair's entry, and `columns` the column of its entity.
        doubtful: Whether the pair is a tag that looks wrong.
        named: Whether the entry names the entity.
        ratings: A judge's rating of the pair, from 0 to 1, or NaN if it gave none.
        is_open: Whether nobody has decided on the pair.
        skipped: Higher for a pair that was skipped later, and 0 for one that was not.
        judgement: Sentences on what a judge was asked, if there is one.
    """

    names: list[str]
    threshold: float
    unchecked: bool
    rows: Ints
    columns: Ints
    probabilities: Floats
    doubtful: Bools
    named: Bools
    ratings: Floats
    is_open: Bools
    skipped: Ints
    judgement: str = ""

    @classmethod
    def fit(cls, tagger: Tagger, journal: Journal) -> Pending:
        """Fit the tagger on the corpus and its decisions, and collect its suggestions."""
        scored = fit_candidates(
            tagger, journal, threshold=LEAST_PROBABILITY, doubtful=True, limit=MOST_PER_ENTRY
        )
        parts = []
        for rows, entries, (pairs, _), kind in (part for part in scored if len(part.rows)):
            named = unpack_mentions(entries.read_by(tagger.example_index_.kernel.reader).mentions)[:2]
            is_named = is_tag(pairs, from_pairs(*named, np.ones(len(named[0]), bool), pairs.shape))
            is_doubtful = np.full(pairs.nnz, kind == "doubtful")
            ratings = tagger.judge_ratings(rows, pairs)
            parts.append((rows[pair_rows(pairs)], pairs.indices, pairs.data, is_doubtful, is_named, ratings))
        whole = [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
        arrays = (array[whole[0] < len(journal.corpus)] for array in whole)  # without the taught documents
        pending = cls._of(
            journal, tagger.vocabulary_.names, min(tagger.threshold_, 1), tagger.unchecked_, arrays
        )
        pending.judgement = str(tagger.judgement_ or "")
        return pending

    @classmethod
    def of_suggestions(cls, found: Iterable[tuple[int, Suggestion]], journal: Journal) -> Pending:
        """Collect suggestions from a file or an earlier step, each given with its entry's position."""
        column: dict[str, int] = {}
        pairs = {
            (position, column.setdefault(suggestion.entity, len(column))): suggestion
            for position, suggestion in found
        }
        arrays = (
            np.array([position for position, _ in pairs], int),
            np.array([entity for _, entity in pairs], int),
            np.array([s.probability for s in pairs.values()], float),
            np.array([s.kind == "doubtful" for s in pairs.values()], bool),
            np.array([bool(s.evidence.matches) for s in pairs.values()], bool),
            np.array([s.judge_rating for s in pairs.values()], float),
        )
        return cls._of(journal, list(column), 0, False, arrays)

    @classmethod
    def _of(
        cls,
        journal: Journal,
        names: list[str],
        threshold: float,
        unchecked: bool,
        arrays: Iterable[np.ndarray],
    ) -> Pending:
        rows, columns, probabilities, doubtful, named, ratings = arrays
        is_open, skipped = np.ones(len(rows), bool), np.zeros(len(rows), int)
        pairs = rows, columns, probabilities, doubtful, named, ratings, is_open, skipped
        pending = cls(names, threshold, unchecked, *pairs)
        pending._sort()
        for position in np.unique(rows).tolist():
            pending.update(position, journal.entry(position), 1)
        return pending

    @cached_property
    def column(self) -> dict[str, int]:
        """Each entity's column."""
        return {name: column for column, name in enumerate(self.names)}

    def of_entry(self, position: int) -> range:
        """The places of an entry's pairs."""
        return range(*self.rows.searchsorted([position, position + 1]).tolist())

    def place_of(self, position: int, entity: str) -> int | None:
        """The place of one pair, if it is there."""
        return next((place for place in self.of_entry(position) if self.name(place) == entity), None)

    def best_first(self, position: int) -> list[int]:
        """The places of an entry's pairs, the likeliest first."""
        return sorted(self.of_entry(position), key=lambda place: -self.probabilities[place])

    def name(self, place: int) -> str:
        """The entity of a pair."""
        return self.names[self.columns[place]]

    def rating(self, place: int) -> float | None:
        """A judge's rating of a pair, if it gave one."""
        return None if np.isnan(self.ratings[place]) else float(self.ratings[place])

    def update(self, position: int, entry: EntryState, time: int) -> None:
        """Set `is_open` and `skipped` for an entry's pairs from the entry's present state."""
        known = entry.known
        for place in self.of_entry(position):
            name = self.name(place)
            if self.doubtful[place]:
                is_open = name in known.tags and not known.confirmed
            else:
                is_open = not (known.checked or name in known.tags or name in known.rejected)
            self.is_open[place] = is_open and name not in entry.decisions
            self.skipped[place] = time if name in entry.skipped else 0

    def follow_names(self, journal: Journal) -> None:
        """Rename each column after its entity's present name, unless another column has that name."""
        listed = journal.entities.by_name
        for column, name in enumerate(self.names):
            if name not in listed and (new := journal.spelled(name)) not in self.column:
                self.names[column], self.column[new] = new, self.column.pop(name)

    def keep_decided(self, older: Pending, changed: Sequence[int]) -> None:
        """Copy in an older model's pairs that are decided or on a `changed` entry, for undo to reopen."""
        for name in older.names:
            if self.column.setdefault(name, len(self.names)) == len(self.names):
                self.names.append(name)
        kept = np.flatnonzero(~older.is_open | np.isin(older.rows, changed))
        columns = np.array([self.column[name] for name in older.names], int)[older.columns[kept]]
        width = len(self.names)
        is_gone = ~np.isin(older.rows[kept] * width + columns, self.rows * width + self.columns)
        for name in _ARRAYS:
            own = columns if name == "columns" else getattr(older, name)[kept]
            setattr(self, name, np.concatenate([getattr(self, name), own[is_gone]]))
        self._sort()

    def _sort(self) -> None:
        order = np.argsort(self.rows, kind="stable")
        for name in _ARRAYS:
            setattr(self, name, getattr(self, name)[order])
