"""The stage of the pipeline that estimates the probability that each entry is on topic."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from entitag._util.arrays import Floats
from entitag.algorithms.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores
from entitag.scoring.method import HeldOut
from entitag.storable import model_part
from entitag.tagging.relevance.name_evidence import MentionScores, NameEvidence
from entitag.tagging.relevance.novelty import Novelty
from entitag.tagging.relevance.topic import TopicClassifier, TopicFeatures

FEWEST_ENTRIES = 10  # comparing tagged with untagged entries needs this many of each
MOST_TAGGED = 6000  # the most tagged entries that are compared; more hardly change a dozen weights


@model_part("relevance", shares=("entities",))
@dataclass(frozen=True)
class Relevance:
    """A model of the probability that an entry is on topic, which multiplies its tags' probabilities.

    Attributes:
        novelty: The detector of foreign text, or None if there were too few tagged entries.
        topic: The classifier learned from the untagged entries, or None if none seemed off topic.
    """

    kernel: Kernel
    names: NameEvidence
    novelty: Novelty | None
    topic: TopicClassifier | None

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> "Relevance":
        """Fit the parts that need no untagged entries: the name evidence and the novelty detector."""
        return cls(kernel, _name_evidence(examples)[0], Novelty.fit(examples, kernel), None)

    def with_untagged(self, examples: Examples, held_out: HeldOut, scores: Scores) -> "Relevance":
        """Return a copy with a topic classifier, fitted on held-out examples and untagged entries.

        `scores` are the probabilities of the untagged sample. Entries that came up in review or in an audit
        were untagged before, and so count as untagged.
        """
        assert examples.untagged is not None
        untagged, known = examples.untagged.entries, examples.known[held_out.rows]
        curated = known.complete & ~known.audited
        if min(curated.sum(), len(untagged)) < FEWEST_ENTRIES:
            return self
        rng = np.random.default_rng(examples.random_state)
        # Entries from review are sampled at the same rate as the untagged entries were.
        shares = np.where(curated, MOST_TAGGED / curated.sum(), len(untagged) / examples.untagged.population)
        taken = rng.random(len(curated)) < shares
        features = self._held_out_features(examples, held_out)[taken] + self._features(
            untagged, scores, self._mention_scores(untagged)
        )
        tagged = np.append(curated[taken], np.zeros(len(untagged), bool))
        # Only entries without an entity show whether its name predicts the tag.
        names_are_informative = known.tags[curated].sum(axis=0).max() < curated.sum()
        return replace(self, topic=TopicClassifier.fit(features, tagged, names_are_informative))

    def __call__(self, entries: Entries, probabilities: Scores) -> Floats:
        """Return the probability that each entry is on topic, given its tags' probabilities if it is."""
        chances = np.ones(len(entries))
        mention_scores = cache(lambda: self._mention_scores(entries))  # often neither step needs it
        # An entry without words is off topic, unless it has a precomputed vector.
        if entries.embedder is None or entries.embedder.embeds_any_text:
            chances *= np.diff(entries.read_by(self.kernel.reader).terms.indptr) > 0
        if self.novelty is not None and ((excess := self.novelty.excess(entries)) > 0).any():
            chances *= self.novelty.chances(excess, mention_scores().weighted_confidence)
        if self.topic is not None:
            chances *= self.topic(self._features(entries, probabilities, mention_scores()))
        return chances

    def of_held_out(self, examples: Examples, held_out: HeldOut) -> Floats:
        """Return the probability of being on topic that each example would have had if untagged."""
        if self.topic is None:
            return np.ones(len(held_out.rows))
        return self.topic(self._held_out_features(examples, held_out))

    def _mention_scores(self, entries: Entries) -> MentionScores:
        return self.names(entries.read_by(self.kernel.reader).mentions)

    def _held_out_features(self, examples: Examples, held_out: HeldOut) -> TopicFeatures:
        mention_scores = MentionScores(*(part[held_out.rows] for part in _name_evidence(examples)[1]))
        return self._features(examples.entries.select(held_out.rows), held_out.scores, mention_scores)

    def _features(
        self, entries: Entries, probabilities: Scores, mention_scores: MentionScores
    ) -> TopicFeatures:
        terms = entries.read_by(self.kernel.reader).terms
        return TopicFeatures.of(probabilities, mention_scores, terms, self.kernel.centred_vectors(entries))


def _name_evidence(examples: Examples) -> tuple[NameEvidence, MentionScores]:
    return examples.once("name evidence", lambda: NameEvidence.fit(examples))
