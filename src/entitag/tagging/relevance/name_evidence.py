"""The probability that a mention is a tag, from how the name is written and not from which entity it is.

A new subject has other entities, but names them in the same way. So this evidence still holds where the
untagged entries are about other things than the tagged ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag._util.arrays import Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, from_pairs
from entitag.storable import model_part
from entitag.words.mentions import Traits, earliness, unpack_mentions
from entitag.words.spellings import Spellings, is_ordinary

PENALTY = 1  # there are few weights and many mentions


@model_part("name-evidence", shares=("entities",))
@dataclass(frozen=True)
class NameEvidence:
    """A classifier of whether a mention is a tag, with the statistics of each name's spelling."""

    spellings: Spellings
    classifier: Logistic

    @classmethod
    def fit(cls, examples: Examples) -> NameEvidence:
        """Fit on the examples' known pairs."""
        mentions = examples.entries.read_by(examples.reader).mentions
        rows, columns, traits = unpack_mentions(mentions)
        pairs = from_pairs(rows, columns, traits["count"], examples.tags.shape)
        hits, knowable = examples.known.is_yes(pairs), examples.is_knowable(pairs)
        spellings = Spellings.of(examples.vocabulary, mentions, hits, examples.untagged_mentions)
        table, usable = _mention_features(traits), knowable & examples.known.is_known(pairs)
        classifier = Logistic(table.names, np.zeros(len(table.names)), 0.0)
        if usable.any():
            classifier = Logistic.fit(table[usable], log_loss(hits[usable]), PENALTY, bias_penalty=PENALTY)
        return cls(spellings, classifier)

    def __call__(self, mentions: csr_array) -> Scores:
        """Return the probability that each mention is a tag, with a row per entry and a column per entity."""
        rows, columns, traits = unpack_mentions(mentions)
        chances = expit(self.classifier(_mention_features(traits)))
        return from_pairs(rows, columns, chances, (mentions.shape[0], len(self.spellings.prior)))

    def spelling_weights(self, mentions: csr_array) -> Scores:
        """Weigh each mention from 0 to 1: low for a proper name that is spelled as an ordinary word."""
        rows, columns, traits = unpack_mentions(mentions)
        weights = np.where(is_ordinary(traits), self.spellings.ordinary_weight(columns), 1)
        return from_pairs(rows, columns, weights, (mentions.shape[0], len(self.spellings.prior)))

    def weighted_confidence(self, mentions: csr_array) -> Floats:
        """Return, for each entry, the highest product of a mention's probability and its spelling weight."""
        return (self(mentions) * self.spelling_weights(mentions)).max(axis=1).toarray()


def _mention_features(traits: Traits) -> FeatureTable:
    return FeatureTable.of(
        {
            "log_count": np.log(traits["count"]),
            "earliness": earliness(traits),
            **{name: traits[name] for name in ("capital", "lower", "exact", "free")},
        }
    )
