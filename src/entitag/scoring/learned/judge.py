"""From candidates to probabilities, in two passes."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag.arrays import Floats, Ints
from entitag.cores import in_parallel
from entitag.scoring.entries import Examples
from entitag.scoring.learned.candidates import Candidates
from entitag.scoring.learned.company import Company
from entitag.scoring.learned.network import Network
from entitag.scoring.matrix import Scores, is_tag, pair_rows, with_values
from entitag.storable import storable

#: The second pass is the mean of so many networks. Each leaves out other blocks, and scores those.
NETWORKS = 3


@storable("judge")
class Judge:
    """Weighs each candidate by itself, and then again in the company of the entry's other likely tags."""

    def __init__(self, name_vectors: Floats | None) -> None:
        self.name_vectors = name_vectors

    def fit(
        self, candidates: Candidates, blocks: list[Ints], examples: Examples, targets: csr_array
    ) -> Scores:
        """Learn from the held-out candidates of these blocks of examples, and give their probabilities."""
        guesses, features = candidates
        rows = np.concatenate(blocks)
        block_of = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        correct, known = is_tag(guesses, examples.tags[rows]), examples.complete[rows][pair_rows(guesses)]
        seed = examples.random_state

        self.first = Network.fit(features, guesses.data, correct, known, seed)
        log_odds = guesses.data + self.first(features)
        first = with_values(guesses, expit(log_odds))

        def held_out_company(number: int) -> Floats:
            own, others = first[block_of == number], np.delete(np.arange(len(examples)), blocks[number])
            return Company(targets[others]).features(own, own, self.name_vectors)

        self.company = Company(targets)
        context = np.concatenate(in_parallel(held_out_company, range(len(blocks)), "Learning"))
        features = np.hstack([features, log_odds[:, None], context])
        turn = block_of[pair_rows(guesses)] % NETWORKS

        def fit_second(number: int) -> Network:
            return Network.fit(features, log_odds, correct, known & (turn != number), seed + 1 + number)

        self.second = in_parallel(fit_second, range(NETWORKS), "Learning")
        for number, network in enumerate(self.second):
            log_odds[turn == number] += network(features[turn == number])
        return with_values(guesses, expit(log_odds))

    def __call__(self, candidates: Candidates) -> Scores:
        guesses, features = candidates
        log_odds = guesses.data + self.first(features)
        first = with_values(guesses, expit(log_odds))
        context = self.company.features(first, first, self.name_vectors)
        features = np.hstack([features, log_odds[:, None], context])
        return with_values(
            guesses, expit(log_odds + sum(network(features) for network in self.second) / NETWORKS)
        )
