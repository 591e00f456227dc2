"""What every method offers."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, clone

from entitag._util.arrays import Floats, Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, stack

HELD_OUT_BLOCKS = 5  # each costs a fit


class HeldOut(NamedTuple):
    """Scores of examples by a method that had not seen their tags. `rows` says which, ascending."""

    rows: Ints
    scores: Scores


class Method(BaseEstimator, ABC):
    """A way to score entities for entries. As in scikit-learn, the constructor only stores settings."""

    #: Whether the method asks for the entries' vectors, given an embedder.
    uses_vectors = True
    #: Whether it cannot work without them.
    needs_vectors = False
    #: Whether it asks for the vectors of the entries' openings, and not of the whole entries.
    embeds_openings = False
    #: Whether the scores are calibrated probabilities already.
    gives_probabilities = False
    #: Whether it needs tagged entries, or can start from a vocabulary alone. Its scores must then be from 0
    #: to 1.
    needs_tags = True
    #: The most untagged entries that fitting has it score, to learn which ones are off topic.
    most_untagged = 6000

    @property
    def name(self) -> str:
        """What tables call this method and, if a plugin offers it, what users type."""
        return type(self).__name__

    @abstractmethod
    def fit(self, examples: Examples) -> Self:
        """Learn from the examples, forgetting any earlier fit."""

    @abstractmethod
    def score(self, entries: Entries) -> Scores:
        """A row per entry and a column per entity of the vocabulary; higher is likelier."""

    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        """Fit on all examples, and score them out of fold. Without `every_row`, a sample will do."""
        parts = examples.blocks(HELD_OUT_BLOCKS)
        scores = []
        for rows in parts:
            others = examples.select(np.delete(np.arange(len(examples)), rows))
            if others.tags.nnz:
                scores.append(clone(self).fit(others).score(examples.entries.select(rows)))
            else:
                scores.append(csr_array((len(rows), len(examples.vocabulary)), dtype=np.float32))
        self.fit(examples)
        in_order = stack(scores, len(examples.vocabulary))[
            np.argsort(np.concatenate([np.empty(0, int), *parts]))
        ]
        return HeldOut(np.arange(len(examples)), in_order)

    def cuts(self, scores: Scores) -> Floats | None:
        """The thresholds to try on these held-out scores, or None to try every one."""
        return None

    def entity_texts(self, vocabulary: Vocabulary) -> list[str]:
        """The texts that fitting embeds besides the entries."""
        return []
