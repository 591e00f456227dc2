"""The base class of all scoring methods."""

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
#: The built-in methods hold out all of up to this many examples. Of more, a sample of this size suffices.
MOST_HELD_OUT = 12_000


class HeldOut(NamedTuple):
    """Out-of-fold scores of some examples. `rows` holds those examples' positions, ascending."""

    rows: Ints
    scores: Scores


class Method(BaseEstimator, ABC):
    """A way to score entities for entries. As in scikit-learn, the constructor only stores settings."""

    #: Whether the method asks for the entries' vectors, given an embedder.
    uses_vectors = True
    #: Whether the method cannot work without them.
    needs_vectors = False
    #: Whether the method uses the vectors of the entries' openings, and not of the whole entries.
    embeds_openings = False
    #: Whether the scores are calibrated probabilities already.
    gives_probabilities = False
    #: Whether the method needs tagged entries. One that can start from a vocabulary alone must give scores
    #: from 0 to 1.
    needs_tags = True
    #: The most untagged entries that the tagger scores while fitting, to learn which ones are off topic.
    most_untagged = 6000

    @property
    def name(self) -> str:
        """The method's name in tables, which users also type if a plugin offers the method."""
        return type(self).__name__

    @abstractmethod
    def fit(self, examples: Examples) -> Self:
        """Learn from the examples, forgetting any earlier fit."""

    @abstractmethod
    def score(self, entries: Entries) -> Scores:
        """Return scores with a row per entry and a column per entity. Higher is likelier."""

    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        """Fit on all examples, and return out-of-fold scores for them.

        Unless `every_row` is set, a method may score only a sample of the examples.
        """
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
