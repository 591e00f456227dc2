"""From candidates to probabilities, in two passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag._util.arrays import Floats, Ints
from entitag._util.cores import in_parallel
from entitag.algorithms.cooccurrence import Context, CoOccurrence, context_features
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.network import Network
from entitag.errors import ModelFileError
from entitag.methods.learned.candidates import Candidates
from entitag.methods.learned.features import first_guess, pair_features
from entitag.methods.learned.prior import Prior
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, pair_rows, stack, values_at, with_values
from entitag.storable import Shape, model_part

#: The second pass is the mean of so many networks. Each leaves out other blocks, and scores those. More
#: networks gained nothing.
N_NETWORKS = 3
#: An unknown pair keeps the probability that it had, with this weight. Otherwise a review that mostly records
#: accepted tags would teach that every candidate is one.
UNKNOWN_WEIGHT = 0.3


class Described(NamedTuple):
    """Candidate pairs with a first guess of their log-odds, and a row of features for each.

    Attributes:
        prior: Two columns: the prior's share in each pair's probability, and that share times its own.
    """

    guesses: Scores
    table: FeatureTable
    prior: Floats

    @classmethod
    def of(cls, candidates: Candidates, features: list[str], prior: Prior | None) -> "Described":
        """The candidates with those of the features that describe a pair by itself."""
        from_prior = np.zeros((len(candidates.rows), 2), np.float32)
        if prior is not None:
            from_prior[:, 0] = prior.shares(candidates)
            from_prior[:, 1] = from_prior[:, 0] * prior(candidates)
        return cls(
            candidates.as_scores(first_guess(candidates)),
            pair_features.compute(candidates, features),
            from_prior,
        )

    @classmethod
    def join(cls, batches: Sequence["Described"]) -> "Described":
        """The candidates of several batches of entries."""
        guesses, tables, priors = zip(*batches, strict=True)
        return cls(stack(guesses, guesses[0].shape[1]), FeatureTable.join(tables), np.concatenate(priors))

    def probabilities(self, log_odds: Floats) -> Scores:
        """The pairs' final probabilities, given what the networks make of them."""
        return with_values(self.guesses, (1 - self.prior[:, 0]) * expit(log_odds) + self.prior[:, 1])


@model_part("stacked-classifier", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class StackedClassifier:
    """Weighs each candidate by itself, and then again beside the entry's other likely tags."""

    first: Network
    second: list[Network]
    cooccurrence: CoOccurrence
    name_vectors: Annotated[Floats | None, Shape("entities", "dimensions")]

    @classmethod
    def fit(
        cls,
        candidates: Described,
        blocks: list[Ints],
        examples: Examples,
        targets: csr_array,
        features: list[str],
        name_vectors: Floats | None,
    ) -> tuple["StackedClassifier", Scores]:
        """Learn from the held-out candidates of these blocks of examples, and give their probabilities."""
        guesses, table, _ = candidates
        known, seed = examples.known[np.concatenate(blocks)], examples.random_state
        labels, is_known = values_at(targets[np.concatenate(blocks)], guesses), known.is_known(guesses)
        weights = np.where(is_known, 1, UNKNOWN_WEIGHT)
        block_of = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])

        first = Network.fit(table, guesses.data, labels, weights, seed)
        log_odds = guesses.data + first(table)
        first_pass = with_values(guesses, log_odds)

        def held_out_context(number: int) -> FeatureTable:
            own, others = first_pass[block_of == number], np.delete(np.arange(len(examples)), blocks[number])
            context = Context.among_likely(own, CoOccurrence.fit(targets[others]), name_vectors)
            return context_features.compute(context, features)

        table += FeatureTable.join(in_parallel(held_out_context, range(len(blocks)), "Learning"))
        turn = block_of[pair_rows(guesses)] % N_NETWORKS

        def fit_second(number: int) -> Network:
            return Network.fit(table, log_odds, labels, weights * (turn != number), seed + 1 + number)

        second = in_parallel(fit_second, range(N_NETWORKS), "Learning")
        for number, network in enumerate(second):
            log_odds[turn == number] += network(table[turn == number])
        return cls(first, second, CoOccurrence.fit(targets), name_vectors), candidates.probabilities(log_odds)

    @property
    def features(self) -> list[str]:
        """The names of all features that have a weight."""
        return list(
            dict.fromkeys(name for network in (self.first, *self.second) for name in network.features)
        )

    def __call__(self, candidates: Candidates, prior: Prior | None) -> Scores:
        """The candidates' probabilities."""
        features = self.features
        guesses, table, _ = described = Described.of(candidates, features, prior)
        log_odds = guesses.data + self.first(table)
        context = Context.among_likely(with_values(guesses, log_odds), self.cooccurrence, self.name_vectors)
        table += context_features.compute(context, features)
        correction = sum(network(table) for network in self.second) / len(self.second)
        return described.probabilities(log_odds + correction)

    def check_usable(self) -> None:
        """Refuse a model that weighs a feature which this release cannot compute."""
        if unknown := set(self.features).difference(pair_features.names(), context_features.names()):
            raise ModelFileError(
                f"it weighs the feature {min(unknown)!r}, which this entitag does not have. Upgrade entitag."
            )
        if not self.second:
            raise ValueError("the classifier has no second pass")
