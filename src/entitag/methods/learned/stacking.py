"""From candidates to probabilities, in two passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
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
from entitag.methods.learned.features import base_log_odds, pair_features
from entitag.methods.learned.prior import Prior
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, stack, values_at, with_values
from entitag.storable import Shape, model_part

#: The second pass is the mean of this many networks. Each is trained without some blocks, which it then
#: scores. More networks gained nothing.
N_NETWORKS = 3
#: An unknown pair keeps the probability that it had, with this weight. Otherwise a review that mostly records
#: accepted tags would teach that every candidate is one.
UNKNOWN_WEIGHT = 0.3


class CandidateFeatures(NamedTuple):
    """The inputs of the networks for some candidate pairs.

    Attributes:
        base: The log-odds that the networks correct.
        table: A row of features for each pair.
        prior: Two columns: the prior's weight for each pair, and that weight times the prior's probability.
    """

    base: Scores
    table: FeatureTable
    prior: Floats

    @classmethod
    def of(cls, candidates: Candidates, features: list[str], prior: Prior | None) -> CandidateFeatures:
        """Compute those of the named features that do not depend on the entry's other candidates."""
        from_prior = np.zeros((len(candidates.rows), 2), np.float32)
        if prior is not None:
            from_prior[:, 0] = prior.shares(candidates)
            from_prior[:, 1] = from_prior[:, 0] * prior(candidates)
        return cls(
            candidates.as_scores(base_log_odds(candidates)),
            pair_features.compute(candidates, features),
            from_prior,
        )

    @classmethod
    def join(cls, batches: Sequence[CandidateFeatures]) -> CandidateFeatures:
        """Concatenate the features of several batches of entries."""
        base, tables, priors = zip(*batches, strict=True)
        return cls(stack(base, base[0].shape[1]), FeatureTable.join(tables), np.concatenate(priors))

    def probabilities(self, log_odds: Floats) -> Scores:
        """Return the final probabilities: those of the networks' log-odds, mixed with the prior's."""
        return with_values(self.base, (1 - self.prior[:, 0]) * expit(log_odds) + self.prior[:, 1])


@model_part("stacked-classifier", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class StackedClassifier:
    """Scores each candidate by itself, and then again given the entry's other likely tags."""

    first: Network
    second: list[Network]
    cooccurrence: CoOccurrence
    name_vectors: Annotated[Floats | None, Shape("entities", "dimensions")]

    @classmethod
    def fit(
        cls,
        candidates: list[CandidateFeatures],
        blocks: list[Ints],
        examples: Examples,
        targets: csr_array,
        features: list[str],
        name_vectors: Floats | None,
    ) -> tuple[StackedClassifier, Scores]:
        """Learn from the held-out candidates of each block of examples, and give their probabilities.

        The features are large, so those of the second pass are added to `candidates` in place.
        """
        base, rows = stack((own.base for own in candidates), targets.shape[1]), np.concatenate(blocks)
        labels, seed = values_at(targets[rows], base), examples.random_state
        weights = np.where(examples.known[rows].is_known(base), 1, UNKNOWN_WEIGHT)
        first = Network.fit([own.table for own in candidates], base.data, labels, weights, seed)

        def first_pass(number: int) -> Floats:
            base, table, prior = candidates[number]
            log_odds = base.data + first(table, np.matmul)
            cooccurrence = CoOccurrence.fit(targets[np.delete(np.arange(len(examples)), blocks[number])])
            context = Context.among_likely(with_values(base, log_odds), cooccurrence, name_vectors)
            table += context_features.compute(context, features)
            candidates[number] = CandidateFeatures(base, table, prior)
            return log_odds

        log_odds = in_parallel(first_pass, range(len(blocks)), "Learning")
        tables, all_log_odds = [own.table for own in candidates], np.concatenate(log_odds)
        fold = np.repeat(np.arange(len(blocks)) % N_NETWORKS, list(map(len, log_odds)))

        def fit_second(number: int) -> Network:
            return Network.fit(tables, all_log_odds, labels, weights * (fold != number), seed + 1 + number)

        second = in_parallel(fit_second, range(N_NETWORKS), "Learning")
        probabilities = (
            own.probabilities(own_log_odds + network(own.table, np.matmul))
            for own, own_log_odds, network in zip(candidates, log_odds, cycle(second))
        )
        classifier = cls(first, second, CoOccurrence.fit(targets), name_vectors)
        return classifier, stack(probabilities, targets.shape[1])

    @property
    def features(self) -> list[str]:
        """The names of all features that have a weight."""
        return list(
            dict.fromkeys(name for network in (self.first, *self.second) for name in network.features)
        )

    def __call__(self, candidates: Candidates, prior: Prior | None) -> Scores:
        """The candidates' probabilities."""
        features, multiply = self.features, candidates.profiles.multiply
        base, table, _ = candidate_features = CandidateFeatures.of(candidates, features, prior)
        log_odds = base.data + self.first(table, multiply)
        context = Context.among_likely(with_values(base, log_odds), self.cooccurrence, self.name_vectors)
        table += context_features.compute(context, features)
        correction = sum(network(table, multiply) for network in self.second) / len(self.second)
        return candidate_features.probabilities(log_odds + correction)

    def check_usable(self) -> None:
        """Refuse a model that weighs a feature which this release cannot compute."""
        if unknown := set(self.features).difference(pair_features.names(), context_features.names()):
            raise ModelFileError(
                f"it weighs the feature {min(unknown)!r}, which this entitag does not have. Upgrade entitag."
            )
        if not self.second:
            raise ValueError("the classifier has no second pass")
