"""The pipeline's stage that allows for an entry being about nothing in the vocabulary."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from entitag._util.arrays import Floats
from entitag.algorithms.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores
from entitag.scoring.method import HeldOut
from entitag.storable import model_part
from entitag.tagging.relevance.name_evidence import Named, NameEvidence
from entitag.tagging.relevance.novelty import Novelty
from entitag.tagging.relevance.topic import Clues, TopicClassifier

FEWEST_ENTRIES = 10  # of tagged ones and of untagged ones, to compare them
MOST_TAGGED = 6000  # to compare with; more hardly change a dozen weights


@model_part("relevance", shares=("entities",))
@dataclass(frozen=True)
class Relevance:
    """The chance that an entry is on topic, which multiplies all its probabilities.

    Attributes:
        novelty: Recognises foreign text, unless there were too few tagged entries.
        topic: Learned from the untagged entries, if there were any and some seemed off topic.
    """

    kernel: Kernel
    names: NameEvidence
    novelty: Novelty | None
    topic: TopicClassifier | None

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> "Relevance":
        """Learn what can be learned from the examples alone."""
        return cls(kernel, _name_evidence(examples)[0], Novelty.fit(examples, kernel), None)

    def with_untagged(self, examples: Examples, held_out: HeldOut, scores: Scores) -> "Relevance":
        """Also learn from untagged entries, given their probabilities, beside the held-out examples.

        Entries that came up in review or in an audit were untagged before, and count among those.
        """
        assert examples.untagged is not None
        untagged, known = examples.untagged.entries, examples.known[held_out.rows]
        curated = known.complete & ~known.audited
        if min(curated.sum(), len(untagged)) < FEWEST_ENTRIES:
            return self
        rng = np.random.default_rng(examples.random_state)
        # The sample of the untagged entries is matched by a like share of those from review.
        shares = np.where(curated, MOST_TAGGED / curated.sum(), len(untagged) / examples.untagged.population)
        taken = rng.random(len(curated)) < shares
        clues = self._held_out_clues(examples, held_out)[taken] + self._clues(
            untagged, scores, self._named(untagged)
        )
        tagged = np.append(curated[taken], np.zeros(len(untagged), bool))
        # Only entries without an entity show whether its name is a sign of it.
        names_tell = known.tags[curated].sum(axis=0).max() < curated.sum()
        return replace(self, topic=TopicClassifier.fit(clues, tagged, names_tell))

    def __call__(self, entries: Entries, probabilities: Scores) -> Floats:
        """Each entry's chance, given the probabilities that it has if it is on topic."""
        chances = np.ones(len(entries))
        named = cache(lambda: self._named(entries))  # often neither step needs it
        if entries.embedder is None or entries.embedder.embeds_any_text:  # or else a vector may say it all
            chances *= np.diff(entries.read_by(self.kernel.reader).terms.indptr) > 0
        if self.novelty is not None and ((excess := self.novelty.excess(entries)) > 0).any():
            chances *= self.novelty.chances(excess, named().credited)
        if self.topic is not None:
            chances *= self.topic(self._clues(entries, probabilities, named()))
        return chances

    def of_held_out(self, examples: Examples, held_out: HeldOut) -> Floats:
        """The chance that each of these examples would have had as an untagged entry."""
        if self.topic is None:
            return np.ones(len(held_out.rows))
        return self.topic(self._held_out_clues(examples, held_out))

    def _named(self, entries: Entries) -> Named:
        return self.names(entries.read_by(self.kernel.reader).mentions)

    def _held_out_clues(self, examples: Examples, held_out: HeldOut) -> Clues:
        named = Named(*(part[held_out.rows] for part in _name_evidence(examples)[1]))
        return self._clues(examples.entries.select(held_out.rows), held_out.scores, named)

    def _clues(self, entries: Entries, probabilities: Scores, named: Named) -> Clues:
        terms = entries.read_by(self.kernel.reader).terms
        return Clues.of(probabilities, named, terms, self.kernel.centred_vectors(entries))


def _name_evidence(examples: Examples) -> tuple[NameEvidence, Named]:
    return examples.once("name evidence", lambda: NameEvidence.fit(examples))
