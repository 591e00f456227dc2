"""Learning from the untagged entries which kinds of entry are about nothing in the vocabulary.

The untagged entries are modelled as a mixture: some are like the tagged ones, and the others are off topic.
So the tagged entries are distributed like the untagged ones, weighted by their probability of being on topic.
Given the share that is on topic, that probability is fitted as in presence-only modelling.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array, vstack
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats, best_of_rows
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic
from entitag.scoring.matrix import Scores, pair_rows, values_at
from entitag.storable import model_part
from entitag.tagging.relevance.name_evidence import MentionScores
from entitag.tagging.relevance.share import on_topic_share
from entitag.tagging.relevance.text_ridge import TextRidge, TextRidgeFitter

PENALTY = 30  # the share is only an estimate, so the fit must not be too sharp
PROBABILITY_CLIP = 0.02  # nearer 0 or 1, held-out and final scores differ enough to reveal which is which
# Off-topic entries that look just like tagged ones cannot be seen, so the estimated share runs high. On our
# corpora that overstates the chances by about this much of the off-topic share.
UNSEEN_OFF_TOPIC = 0.1
NEARLY_ALL = 0.98  # from this share on, there is nothing to learn


@dataclass(frozen=True)
class TopicFeatures:
    """The inputs of the topic classifier for some entries. Indexing selects entries.

    Attributes:
        table: Features from the method's probabilities and the mentions, which hold for any subject.
        name_confidence: The highest probability that one of an entry's mentions is a tag.
        false_confidence: The highest such probability among its mentions that are not tags.
        terms: The hashed terms.
        vectors: The centred vectors, of length 1.
    """

    table: FeatureTable
    name_confidence: Floats
    false_confidence: Floats
    terms: csr_array
    vectors: Floats | None

    @classmethod
    def of(
        cls, probabilities: Scores, mention_scores: MentionScores, terms: csr_array, vectors: Floats | None
    ) -> "TopicFeatures":
        """Compute the features of entries whose tags have these probabilities if they are on topic."""
        n_entries, rows = probabilities.shape[0], pair_rows(probabilities)
        spelling_weights = values_at(mention_scores.spelling_weights, probabilities, -1)
        is_named, given = spelling_weights >= 0, probabilities.data
        weighted = given * np.where(is_named, spelling_weights, 1)
        chances = weighted / np.maximum(weighted + 1 - given, 1e-9)  # the odds times the weight
        best = {
            "best_named": best_of_rows(rows, chances * is_named, n_entries),
            "best_unnamed": best_of_rows(rows, chances * ~is_named, n_entries),
            "best": best_of_rows(rows, chances, n_entries),
        }
        table = {
            **best,
            **{
                f"{name}_log_odds": logit(np.clip(p, PROBABILITY_CLIP, 1 - PROBABILITY_CLIP))
                for name, p in best.items()
            },
            "expected_tags": np.bincount(rows, chances, n_entries),
            "length": np.log1p(np.diff(terms.indptr)),
            "name_sureness": mention_scores.weighted_confidence,
        }
        return cls(
            FeatureTable.of(table), mention_scores.confidence, mention_scores.false_confidence, terms, vectors
        )

    def __getitem__(self, rows: Bools) -> "TopicFeatures":
        vectors = None if self.vectors is None else self.vectors[rows]
        return TopicFeatures(
            self.table[rows],
            self.name_confidence[rows],
            self.false_confidence[rows],
            self.terms[rows],
            vectors,
        )

    def __add__(self, more: "TopicFeatures") -> "TopicFeatures":
        return TopicFeatures(
            FeatureTable.join([self.table, more.table]),
            np.concatenate([self.name_confidence, more.name_confidence]),
            np.concatenate([self.false_confidence, more.false_confidence]),
            vstack([self.terms, more.terms]),
            None if self.vectors is None or more.vectors is None else np.vstack([self.vectors, more.vectors]),
        )


@model_part("topic-classifier", shares=("dimensions",))
@dataclass(frozen=True)
class TopicClassifier:
    """A classifier of whether an untagged entry is on topic."""

    text_ridge: TextRidge
    classifier: Logistic
    ceiling: float

    @classmethod
    def fit(
        cls, features: TopicFeatures, tagged: Bools, names_are_informative: bool
    ) -> "TopicClassifier | None":
        """Learn from tagged and untagged entries. Return None if nearly all seem to be on topic."""
        fitter = TextRidgeFitter(features.terms, features.vectors)
        _, looks_tagged = fitter.fit(tagged.astype(np.float32))
        share = on_topic_share(
            tagged,
            features.table,
            looks_tagged,
            features.name_confidence * names_are_informative,
            features.false_confidence,
        )
        if share >= NEARLY_ALL:
            return None
        # For an untagged entry, the text regression's target is the other features' prediction, and not 0.
        # Otherwise the regression would learn that any new subject is off topic.
        without_text = expit(_presence_only(features.table, tagged, share)(features.table))
        text_ridge, text_scores = fitter.fit(np.where(tagged, 1, without_text))
        classifier = _presence_only(features.table + FeatureTable.of({"text": text_scores}), tagged, share)
        return cls(text_ridge, classifier, 1 - UNSEEN_OFF_TOPIC * (1 - share))

    def __call__(self, features: TopicFeatures) -> Floats:
        """Return the probability that each entry is on topic."""
        text_scores = self.text_ridge(features.terms, features.vectors)
        return self.ceiling * expit(self.classifier(features.table + FeatureTable.of({"text": text_scores})))


def _presence_only(table: FeatureTable, tagged: Bools, share: float) -> Logistic:
    """Fit the log-odds of being on topic from tagged rows, and untagged rows with this on-topic share."""
    odds_of_tagged = tagged.sum() / (share * (~tagged).sum())  # for a row that is surely on topic

    def shift(log_odds: Floats) -> float:
        untagged = log_odds[~tagged]
        ends = logit(share) - untagged.max() - 1, logit(share) - untagged.min() + 1
        return brentq(lambda bias: expit(untagged + bias).mean() - share, *ends, xtol=1e-8)

    def loss(log_odds: Floats) -> tuple[float, Floats]:
        on_topic = np.maximum(expit(log_odds + shift(log_odds)), 1e-12)
        odds = odds_of_tagged * on_topic
        slopes = (odds / (1 + odds) - tagged) * (1 - on_topic)
        # Raising any row's log-odds lowers the shift, and with it those of all rows.
        leverage = np.maximum(on_topic * (1 - on_topic), 1e-12) * ~tagged
        slopes -= slopes.sum() * leverage / leverage.sum()
        return float(np.log1p(odds).sum() - np.log(odds[tagged]).sum()), slopes

    fitted = Logistic.fit(table, loss, PENALTY)
    return replace(fitted, bias=fitted.bias + shift(fitted(table)))
