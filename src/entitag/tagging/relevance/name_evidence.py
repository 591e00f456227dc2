"""How surely an entry names an entity, from the way that it does so and not from which entity it is.

A new subject has other entities but names them in the same way. So this stays fair where the untagged
entries are about other things than the tagged ones.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from entitag._util.arrays import Bools, Floats, Ints, best_of_rows
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.algorithms.spellings import Spellings, is_ordinary
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, from_pairs
from entitag.storable import model_part
from entitag.words.mentions import Traits, earliness, unpack_mentions

PENALTY = 1  # there are few weights and many mentions


class Named(NamedTuple):
    """The names in some entries.

    Attributes:
        credit: For each pair whose entity is named, how far its spelling can be trusted.
        sureness: For each entry, the probability that its best mention is a tag.
        credited: The same, weighed by that trust.
        mistaken: For each example, the sureness of its best mention that is no tag.
    """

    credit: Scores
    sureness: Floats
    credited: Floats
    mistaken: Floats


@model_part("name-evidence", shares=("entities",))
@dataclass(frozen=True)
class NameEvidence:
    """The chance that a mention is a tag."""

    spellings: Spellings
    classifier: Logistic

    @classmethod
    def fit(cls, examples: Examples) -> tuple["NameEvidence", Named]:
        """Learn from the examples' known pairs, and judge their names as if they were new entries."""
        mentions = examples.entries.read_by(examples.reader).mentions
        rows, columns, traits = unpack_mentions(mentions)
        pairs = from_pairs(rows, columns, traits["count"], examples.tags.shape)
        hits, knowable = examples.known.is_yes(pairs), examples.is_knowable(pairs)
        spellings = Spellings.of(examples, mentions, hits)
        table, usable = _features(traits), knowable & examples.known.is_known(pairs)
        classifier = Logistic(table.names, np.zeros(len(table.names)), 0.0)
        if usable.any():
            classifier = Logistic.fit(table[usable], log_loss(hits[usable]), PENALTY, bias_penalty=PENALTY)
        evidence = cls(spellings, classifier)
        kept = {name: values[knowable] for name, values in traits.items()}
        return evidence, evidence._named(
            rows[knowable], columns[knowable], kept, len(examples), hits[knowable]
        )

    def __call__(self, mentions: csr_array) -> Named:
        """The names in new entries."""
        return self._named(*unpack_mentions(mentions), mentions.shape[0])

    def _named(
        self, rows: Ints, columns: Ints, traits: Traits, n_entries: int, own_tags: Bools | int = 0
    ) -> Named:
        ordinary, chances = is_ordinary(traits), expit(self.classifier(_features(traits)))
        credit = np.where(ordinary, self.spellings.ordinary_credit(columns, own_tags * ordinary), 1)
        return Named(
            from_pairs(rows, columns, credit, (n_entries, len(self.spellings.prior))),
            best_of_rows(rows, chances, n_entries),
            best_of_rows(rows, chances * credit, n_entries),
            best_of_rows(rows, chances * (1 - own_tags), n_entries),
        )


def _features(traits: Traits) -> FeatureTable:
    return FeatureTable.of(
        {
            "log_count": np.log(traits["count"]),
            "earliness": earliness(traits),
            **{name: traits[name] for name in ("capital", "lower", "exact", "free")},
        }
    )
