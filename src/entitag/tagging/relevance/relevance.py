"""The stage of the pipeline that estimates the probability that each entry is on topic."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import vstack

from entitag._util.arrays import Floats
from entitag.algorithms.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, keep
from entitag.scoring.method import HeldOut
from entitag.storable import model_part
from entitag.tagging.relevance import format_2
from entitag.tagging.relevance.name_evidence import NameEvidence
from entitag.tagging.relevance.novelty import Novelty
from entitag.tagging.relevance.topic import TopicClassifier, TopicFeatures, learn_from_untagged

FEWEST_ENTRIES = 10  # comparing tagged with untagged entries needs this many of each
MOST_TAGGED = 6000  # the most tagged entries that are compared; more hardly change a few weights


@model_part("relevance", shares=("entities",))
@dataclass(frozen=True)
class Relevance:
    """A model of the probability that an entry is on topic, which multiplies its tags' probabilities.

    Attributes:
        novelty: The detector of foreign text, or None if there were too few tagged entries.
        topic: The classifier learned from the untagged entries, or None if none seemed off topic.
        discount: A further factor for all probabilities, under 1 if the untagged entries have new subjects.
    """

    kernel: Kernel
    names: NameEvidence
    novelty: Novelty | None
    topic: TopicClassifier | None = None
    discount: float = 1.0

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> Relevance:
        """Fit the parts that need no untagged entries: the name evidence and the novelty detector."""
        return cls(kernel, NameEvidence.fit(examples), Novelty.fit(examples, kernel))

    def with_untagged(self, examples: Examples, held_out: HeldOut, scores: Scores) -> Relevance:
        """Return a copy with a topic classifier and a discount, from held-out examples and untagged entries.

        `scores` are the probabilities of the untagged sample. Entries that came up in review or in an audit
        were untagged before, and so count as untagged.
        """
        assert examples.untagged is not None
        untagged, known = examples.untagged.entries, examples.known[held_out.rows]
        curated = known.complete & ~known.audited
        if min(int(curated.sum()), len(untagged)) < FEWEST_ENTRIES:
            return self
        rng = np.random.default_rng(examples.random_state)
        # Entries from review are sampled at the same rate as the untagged entries were.
        shares = np.where(curated, MOST_TAGGED / curated.sum(), len(untagged) / examples.untagged.population)
        taken = rng.random(len(curated)) < shares
        features = self._held_out_features(examples, held_out)[taken] + self._features(untagged, scores)
        tagged = np.append(curated[taken], np.zeros(len(untagged), bool))
        named = self.names(examples.entries.read_by(self.kernel.reader).mentions)
        named = keep(named, examples.is_knowable(named))[held_out.rows[taken]]
        name_confidence = vstack([named, self.names(examples.untagged_mentions)]).max(axis=1).toarray()
        # Only entries without an entity show whether its name predicts the tag.
        names_are_informative = known.tags[curated].sum(axis=0).max() < curated.sum()
        topic, discount = learn_from_untagged(features, tagged, name_confidence * names_are_informative)
        return replace(self, topic=topic, discount=discount)

    def __call__(self, entries: Entries, probabilities: Scores) -> Floats:
        """Return the probability that each entry is on topic, given its tags' probabilities if it is."""
        chances, reading = np.ones(len(entries)), entries.read_by(self.kernel.reader)
        # An entry without words is off topic, unless it has a precomputed vector.
        if entries.embedder is None or entries.embedder.embeds_any_text:
            chances *= np.diff(reading.terms.indptr) > 0
        if self.novelty is not None and ((excess := self.novelty.excess(entries)) > 0).any():
            chances *= self.novelty.chances(excess, self.names.weighted_confidence(reading.mentions))
        if self.topic is not None:
            features = self._features(entries, probabilities)
            if format_2.is_of_format_2(self.topic):
                features = replace(features, table=format_2.topic_table(probabilities, reading, self.names))
            chances *= self.topic(features)
        return chances

    def of_held_out(self, examples: Examples, held_out: HeldOut) -> Floats:
        """Return the probability of being on topic that each example would have had if untagged."""
        if self.topic is None:
            return np.ones(len(held_out.rows))
        return self.topic(self._held_out_features(examples, held_out))

    def _held_out_features(self, examples: Examples, held_out: HeldOut) -> TopicFeatures:
        return self._features(examples.entries.select(held_out.rows), held_out.scores)

    def _features(self, entries: Entries, probabilities: Scores) -> TopicFeatures:
        reading = entries.read_by(self.kernel.reader)
        return TopicFeatures.of(probabilities, reading, self.kernel.centred_vectors(entries))
