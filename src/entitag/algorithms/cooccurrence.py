"""Tag co-occurrence, and the features of a candidate that come from its entry's other tags."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag._util.arrays import Floats, Ints, row_blocks, row_maxima
from entitag._util.sparse import dense_product
from entitag.algorithms.feature_table import FeatureSet
from entitag.scoring.matrix import Scores, keep, pair_rows, with_values
from entitag.storable import Shape, model_part

PSEUDO_ENTRIES = 2  # added to an entity's count, so that one shared entry is no certain link
LINK_POWER = 4  # a sum of links to this power approximates the strongest link
# Less likely tags and weaker links add nothing that counts, and leaving them out keeps the products sparse.
LEAST_PROBABILITY, WEAKEST_LINK, WEAKEST_IMPLICATION = 0.02, 0.003, 0.1
LIFT_FLOOR = 0.01  # keeps the log finite where nothing is expected
LEAST_WIDTH = 20_000  # about how many array cells one entry's candidates take with their names' vectors


@model_part("cooccurrence", shares=("entities",))
@dataclass(frozen=True)
class CoOccurrence:
    """How often entities are tagged together in some training entries.

    Only tags are counted. Statistics of held-out scores would leak, as those scores have seen other blocks.

    Attributes:
        n_tags: Each entity's number of tags.
        given: The probability of the column's entity, given the row's.
        implies: The high probabilities in `given`, to the power `LINK_POWER`.
    """

    n_tags: Annotated[Floats, Shape("entities")]
    given: Annotated[csr_array, Shape("entities", "entities")]
    implies: Annotated[csr_array, Shape("entities", "entities")]

    @classmethod
    def fit(cls, tags: csr_array) -> CoOccurrence:
        """Count the co-occurrences in a matrix of tags, which are numbers from 0 to 1."""
        together, n_tags = tags.T.tocsr() @ tags, tags.sum(axis=0)
        together = keep(together, pair_rows(together) != together.indices)
        shares = together.data / (n_tags[pair_rows(together)] + PSEUDO_ENTRIES)
        return cls(
            n_tags,
            keep(with_values(together, shares), shares > WEAKEST_LINK),
            keep(with_values(together, shares**LINK_POWER), shares > WEAKEST_IMPLICATION),
        )


@dataclass
class Context:
    """Candidate pairs together with their entries' other tags, from which context features are computed.

    Attributes:
        pairs: The candidates, with their log-odds so far.
        others: The entries' tags, or the probabilities of their likely ones.
        cooccurrence: The co-occurrence in other entries than these.
        name_vectors: The vector of each entity's name, if there is an embedder.
    """

    pairs: Scores
    others: Scores
    cooccurrence: CoOccurrence
    name_vectors: Floats | None = None

    @classmethod
    def among_likely(cls, pairs: Scores, cooccurrence: CoOccurrence, name_vectors: Floats | None) -> Context:
        """Build the context of untagged entries, in which the other candidates stand in for tags."""
        return cls(pairs, with_values(pairs, expit(pairs.data)), cooccurrence, name_vectors)

    @cached_property
    def probabilities(self) -> Floats:
        """Each pair's probability so far."""
        return expit(self.pairs.data)

    @cached_property
    def rows(self) -> Ints:
        """The row of each pair's entry."""
        return pair_rows(self.pairs)

    @cached_property
    def totals(self) -> Floats:
        """For each pair, the sum of its entry's probabilities."""
        return np.bincount(self.rows, self.probabilities).astype(np.float32)[self.rows]

    @cached_property
    def expected(self) -> Floats:
        """For each pair, the sum over its entry's other tags of the entity's probability given that tag."""
        return self.from_others(lambda others, *cells: dense_product(others, self.cooccurrence.given)[cells])

    def from_others(self, compute: Callable[[Scores, Ints, Ints], Floats]) -> Floats:
        """Return a value per pair, by calling `compute(other tags, rows, columns)` on blocks of entries."""
        pairs, values = self.pairs, np.zeros(self.pairs.nnz, np.float32)
        for block, others in self._blocks:
            at = slice(pairs.indptr[block.start], pairs.indptr[block.stop])
            values[at] = compute(others, self.rows[at] - block.start, pairs.indices[at])
        return values

    @cached_property
    def _blocks(self) -> list[tuple[slice, Scores]]:
        likely = keep(self.others, self.others.data > LEAST_PROBABILITY)
        blocks = row_blocks(likely.shape[0], max(likely.shape[1], LEAST_WIDTH))
        return [(block, likely if len(blocks) == 1 else likely[block]) for block in blocks]


context_features = feature = FeatureSet[Context]()


@feature("first pass")
def log_odds(context: Context) -> Floats:
    return context.pairs.data


@feature("first pass")
def probability(context: Context) -> Floats:
    return context.probabilities


@feature("rivals")
def probability_gap(context: Context) -> Floats:
    return context.probabilities - row_maxima(context.rows, context.probabilities)


@feature("rivals")
def other_probabilities(context: Context) -> Floats:
    return context.totals - context.probabilities


@feature("rivals")
def probability_share(context: Context) -> Floats:
    return context.probabilities / np.maximum(context.totals, 1e-9)


@feature("cooccurrence")
def expected(context: Context) -> Floats:
    return context.expected


@feature("cooccurrence")
def lift(context: Context) -> Floats:
    """The log of how much the entry's other tags raise the entity above its usual rate."""
    return np.log(context.expected + LIFT_FLOOR) - np.log1p(
        context.cooccurrence.n_tags[context.pairs.indices]
    )


@feature("cooccurrence")
def implied(context: Context) -> Floats:
    """The highest probability of the entity given any one of the entry's other tags."""

    def strongest(others: Scores, rows: Ints, columns: Ints) -> Floats:
        powers = dense_product(with_values(others, others.data**LINK_POWER), context.cooccurrence.implies)
        return powers[rows, columns] ** (1 / LINK_POWER)

    return context.from_others(strongest)


@feature("related names")
def related_names(context: Context) -> Floats:
    """The summed cosines of the entity's name to the names of the entry's other tags."""
    if (vectors := context.name_vectors) is None:
        return np.zeros(context.pairs.nnz, np.float32)

    def cosines(others: Scores, rows: Ints, columns: Ints) -> Floats:
        return np.vecdot((others @ vectors)[rows], vectors[columns]) - others.toarray()[rows, columns]

    return context.from_others(cosines)
