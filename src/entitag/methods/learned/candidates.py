"""Choosing each entry's candidate entities, and holding the data that their features are computed from."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints, along_rows, distinct, top_columns
from entitag._util.sparse import compact_csr, row_cells
from entitag.algorithms.kernel import Profiles
from entitag.corpus.vocabulary import Entity
from entitag.methods.learned.hierarchy import Hierarchy
from entitag.methods.learned.label_statistics import LabelStatistics, by_prominence, by_spelling
from entitag.methods.learned.name_index import NameIndex
from entitag.methods.learned.ridge import Regression
from entitag.methods.learned.usage import Usage
from entitag.scoring.matrix import Scores, from_pairs, keep, pair_keys, ranks, values_at_cells, with_values
from entitag.words.mentions import unpack_mentions
from entitag.words.name_parts import IN_OPENING
from entitag.words.text_reader import TextReader

# How many of an entry's best entities by each measure become candidates, besides every name match. Twice as
# many gained nothing.
BY_RIDGE, BY_CENTROID, BY_NAME, BY_ASSOCIATION, BY_LINK = 28, 8, 8, 6, 6
BY_RIDGE_PER_TAG = 8  # where entries have many tags
BY_NAME_IN_A_MIX = 24  # each of several languages has fewer examples, so names must find more
COVERAGE_WEIGHT = 0.5  # of a name's coverage when it is added to its cosine, which seldom exceeds 0.5
LEAST_SCORE = 1e-4  # a lower score is no evidence, and would only break ties


class HeldParts(NamedTuple):
    """Parts of names that occur in entries: for each, its pair, its column, and its share of the name."""

    pairs: Ints
    columns: Ints
    shares: Floats


class Candidates:
    """The candidate pairs of a batch of entries, ordered by entry and then by entity.

    For held-out entries, `known_entities` limits the candidates to entities that are listed or tagged
    elsewhere, because a new entry could not be given any other.

    Attributes:
        rows: Each pair's entry.
        columns: Each pair's entity.
        name_cosines: Each pair's cosine of entry and name, and `best_name_cosines` its entry's best.
        name_coverage: The share of the name's words that each pair's entry holds.
        mention_rows: The entry of each pair whose entity is named in it.
        mention_columns: The entity of each such pair.
        traits: How each such pair's entity is named.
    """

    def __init__(
        self,
        profiles: Profiles,
        regression: Regression,
        statistics: LabelStatistics,
        names: NameIndex,
        reader: TextReader,
        known_entities: Bools | None = None,
    ) -> None:
        self.profiles, self.regression, self.statistics = profiles, regression, statistics
        self.names, self.reader, self.hierarchy = names, reader, Hierarchy.of(reader.vocabulary)
        self.n_entities = len(statistics.n_tags)
        self.mention_rows, self.mention_columns, self.traits = unpack_mentions(profiles.mentions)
        if known_entities is not None:
            kept = known_entities[self.mention_columns]
            self.mention_rows, self.mention_columns = self.mention_rows[kept], self.mention_columns[kept]
            self.traits = {name: values[kept] for name, values in self.traits.items()}
        # Entries by tagged entities:
        self.centroid_cosines = statistics.centroid_cosines(profiles)
        self.balanced_associations = statistics.association_powers(profiles, balanced=True)
        # Entries by all entities, which is large, so only what the pairs need is kept:
        name_cosines, by_name = names.cosines(profiles), names.coverage(profiles, COVERAGE_WEIGHT)
        if name_cosines is not None:
            by_name += name_cosines

        mentioned = self.mention_rows * self.n_entities + self.mention_columns
        n_by_ridge = max(BY_RIDGE, round(BY_RIDGE_PER_TAG * statistics.tags_per_entry))
        proposed = [
            mentioned,
            self._linked_to_mentioned(),
            self._best(regression.scores, regression.entities, n_by_ridge),
            self._best(by_name, np.arange(self.n_entities), BY_NAME_IN_A_MIX if reader.is_mixed else BY_NAME),
            self._best(self.balanced_associations, statistics.tagged, BY_ASSOCIATION),
        ]
        if profiles.vectors is not None:
            proposed.append(self._best(self.centroid_cosines, statistics.tagged, BY_CENTROID))
        keys = distinct(np.concatenate(proposed))
        if known_entities is not None:
            keys = keys[known_entities[keys % self.n_entities]]
        self.rows, self.columns = np.divmod(keys, self.n_entities)
        self._mentioned = np.searchsorted(keys, mentioned)
        self.name_cosines: Floats = np.zeros(len(keys), np.float32)
        self.best_name_cosines: Floats = self.name_cosines
        if name_cosines is not None:
            self.name_cosines = name_cosines[self.rows, self.columns]
            self.best_name_cosines = self.best_of_entry(name_cosines)
        self.name_coverage = (by_name[self.rows, self.columns] - self.name_cosines) / COVERAGE_WEIGHT

    @cached_property
    def ridge_scores(self) -> Floats:
        """Each pair's ridge score."""
        return self.of_some(self.regression.scores, self.regression.entities)

    @cached_property
    def precision_by_prominence(self) -> Floats:
        """How often an equally prominent mention of each pair's entity was a tag."""
        kinds = by_prominence(self.traits)
        return self.of_mentions(self.statistics.precision_by_prominence[self.mention_columns, kinds])

    @cached_property
    def precision_by_spelling(self) -> Floats:
        """How often a mention of each pair's entity with the same kind of spelling was a tag."""
        kinds = by_spelling(self.traits)
        return self.of_mentions(self.statistics.precision_by_spelling[self.mention_columns, kinds])

    @cached_property
    def opening_coverage(self) -> Floats:
        """The share of the name's words that each pair's entry has in its opening, in any order."""
        parts = self.profiles.name_parts
        return self.names.weighted_coverage(
            with_values(parts, parts.data == IN_OPENING), self.rows, self.columns
        )

    @cached_property
    def held_parts(self) -> HeldParts:
        """The parts of each pair's name that its entry holds."""
        shares = self.names.by_entity
        pairs, cells = row_cells(shares, self.columns)
        is_held = values_at_cells(self.profiles.name_parts, self.rows[pairs], shares.indices[cells]) > 0
        return HeldParts(pairs[is_held], shares.indices[cells[is_held]], shares.data[cells[is_held]])

    @cached_property
    def name_spreads(self) -> Floats:
        """The standard deviation of the cosines of each pair's name; 1 without vectors."""
        directions = self.names.directions
        return np.ones(len(self.rows), np.float32) if directions is None else directions.spreads[self.columns]

    @cached_property
    def name_z_scores(self) -> Floats:
        """Each pair's name cosine over that name's standard deviation, so one weight suits any embedder."""
        return self.name_cosines / self.name_spreads

    @cached_property
    def whitened_cosines(self) -> Floats:
        """Each pair's cosine without the collection's main directions; 0 without vectors."""
        directions, entries, names = self.names.directions, self.profiles.vectors, self.names.vectors
        if directions is None or entries is None or names is None:
            return np.zeros(len(self.rows), np.float32)
        return directions.whitened_cosines(entries, names, self.rows, self.columns)

    @property
    def usage(self) -> Usage:
        """How the collection uses the names. Only models of format 1 lack this, and they never ask."""
        assert self.names.usage is not None
        return self.names.usage

    def as_scores(self, values: Floats) -> Scores:
        """Return a score matrix that holds one of these values for each pair."""
        indptr = np.searchsorted(self.rows, np.arange(len(self.profiles) + 1))
        return compact_csr(values, self.columns, indptr, (len(self.profiles), self.n_entities))

    def of_some(self, scores: Floats, entities: Ints) -> Floats:
        """Look up each pair's score in an array of entries by these entities. Other entities get zero."""
        places, values = np.searchsorted(entities, self.columns), np.zeros(len(self.rows), np.float32)
        scored = places < len(entities)
        scored[scored] = entities[places[scored]] == self.columns[scored]
        values[scored] = scores[self.rows[scored], places[scored]]
        return values

    def of_entities(self, measure: Callable[[Entity], float]) -> Floats:
        """Return the measure of each pair's entity. It has its name in the first language."""
        main = self.reader.main
        return main.once(measure, lambda: np.fromiter(map(measure, main.entities), np.float32))[self.columns]

    def of_mentions(self, values: Floats | Bools | float) -> Floats:
        """Expand a value per mention into a value per pair. Pairs without a mention get zero."""
        spread = np.zeros(len(self.rows), np.float32)
        spread[self._mentioned] = values
        return spread

    def best_of_entry(self, scores: Floats) -> Floats:
        """Return, for each pair, the maximum of zero and its entry's row of scores."""
        return scores.max(axis=1, initial=0)[self.rows]

    def _linked_to_mentioned(self) -> Ints:
        if self.hierarchy.is_flat:
            return self.mention_rows[:0]
        shape = len(self.profiles), self.n_entities
        counts = from_pairs(self.mention_rows, self.mention_columns, self.traits["count"], shape)
        linked = counts @ self.hierarchy.closeness
        return pair_keys(keep(linked, ranks(linked) < BY_LINK))

    def _best(self, scores: Floats, entities: Ints, count: int) -> Ints:
        top = top_columns(scores, count)
        keys = np.arange(len(scores))[:, None] * self.n_entities + entities[top]
        return keys[along_rows(scores, top) > LEAST_SCORE]
