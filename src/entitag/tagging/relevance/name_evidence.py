"""The probability that a mention is a tag, from how the name is written and not from which entity it is.

A new subject has other entities, but names them in the same way. So this evidence still holds where the
untagged entries are about other things than the tagged ones.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag._util.arrays import Bools, Floats, Ints, best_of_rows
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, from_pairs
from entitag.storable import model_part
from entitag.words.mentions import Traits, earliness, unpack_mentions
from entitag.words.spellings import Spellings, is_ordinary

PENALTY = 1  # there are few weights and many mentions


class MentionScores(NamedTuple):
    """How reliably some entries name entities.

    Attributes:
        spelling_weights: For each mention, a weight from 0 to 1 that is low for a proper name which is
            spelled as an ordinary word.
        confidence: For each entry, the highest probability that one of its mentions is a tag.
        weighted_confidence: The confidence when each probability is multiplied by its spelling weight.
        false_confidence: For each example, the highest probability among its mentions that are not tags.
    """

    spelling_weights: Scores
    confidence: Floats
    weighted_confidence: Floats
    false_confidence: Floats


@model_part("name-evidence", shares=("entities",))
@dataclass(frozen=True)
class NameEvidence:
    """A classifier of whether a mention is a tag, with the statistics of each name's spelling."""

    spellings: Spellings
    classifier: Logistic

    @classmethod
    def fit(cls, examples: Examples) -> tuple["NameEvidence", MentionScores]:
        """Fit on the examples' known pairs, and also score their mentions as if the entries were new."""
        mentions = examples.entries.read_by(examples.reader).mentions
        rows, columns, traits = unpack_mentions(mentions)
        pairs = from_pairs(rows, columns, traits["count"], examples.tags.shape)
        hits, knowable = examples.known.is_yes(pairs), examples.is_knowable(pairs)
        spellings = Spellings.of(examples.vocabulary, mentions, hits, examples.untagged_mentions)
        table, usable = _mention_features(traits), knowable & examples.known.is_known(pairs)
        classifier = Logistic(table.names, np.zeros(len(table.names)), 0.0)
        if usable.any():
            classifier = Logistic.fit(table[usable], log_loss(hits[usable]), PENALTY, bias_penalty=PENALTY)
        evidence = cls(spellings, classifier)
        kept = {name: values[knowable] for name, values in traits.items()}
        return evidence, evidence._mention_scores(
            rows[knowable], columns[knowable], kept, len(examples), hits[knowable]
        )

    def __call__(self, mentions: csr_array) -> MentionScores:
        """Score the mentions of new entries."""
        return self._mention_scores(*unpack_mentions(mentions), mentions.shape[0])

    def _mention_scores(
        self, rows: Ints, columns: Ints, traits: Traits, n_entries: int, own_tags: Bools | int = 0
    ) -> MentionScores:
        ordinary, chances = is_ordinary(traits), expit(self.classifier(_mention_features(traits)))
        spelling_weights = np.where(ordinary, self.spellings.ordinary_weight(columns, own_tags * ordinary), 1)
        return MentionScores(
            from_pairs(rows, columns, spelling_weights, (n_entries, len(self.spellings.prior))),
            best_of_rows(rows, chances, n_entries),
            best_of_rows(rows, chances * spelling_weights, n_entries),
            best_of_rows(rows, chances * (1 - own_tags), n_entries),
        )


def _mention_features(traits: Traits) -> FeatureTable:
    return FeatureTable.of(
        {
            "log_count": np.log(traits["count"]),
            "earliness": earliness(traits),
            **{name: traits[name] for name in ("capital", "lower", "exact", "free")},
        }
    )
