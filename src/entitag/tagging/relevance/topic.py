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
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.scoring.matrix import Scores, from_pairs, pair_rows, values_at
from entitag.storable import model_part
from entitag.tagging.relevance.share import familiar_share, on_topic_share
from entitag.tagging.relevance.text_ridge import TextRidge, TextRidgeFitter
from entitag.words.mentions import unpack_mentions
from entitag.words.reading import Reading

PENALTY = 7  # the share is only an estimate, so the fit must not be too sharp
# Off-topic entries that look just like tagged ones cannot be seen, and the less sure the classifier is of the
# tagged entries, the more of them there are. So its mean for those, to this power, is the most that it gives.
CEILING_POWER = 0.25
MOST_DISCOUNT = 0.3  # how much too high a method's probabilities run on wholly unfamiliar entries


@dataclass(frozen=True)
class TopicFeatures:
    """The inputs of the topic classifier for some entries. Indexing selects entries.

    Attributes:
        table: Features from the method's probabilities and the mentions, which hold for any subject.
        terms: The hashed terms.
        vectors: The centred vectors, of length 1.
    """

    table: FeatureTable
    terms: csr_array
    vectors: Floats | None

    @classmethod
    def of(cls, probabilities: Scores, reading: Reading, vectors: Floats | None) -> TopicFeatures:
        """Compute the features of entries whose tags have these probabilities if they are on topic."""
        n_entries, rows, values = probabilities.shape[0], pair_rows(probabilities), probabilities.data
        mention_rows, entities, traits = unpack_mentions(reading.mentions)
        counts = from_pairs(mention_rows, entities, traits["count"], probabilities.shape)
        is_named = values_at(counts, probabilities) > 0
        table = {
            "highest": best_of_rows(rows, values, n_entries),
            "highest_named": best_of_rows(rows, values * is_named, n_entries),
            "highest_unnamed": best_of_rows(rows, values * ~is_named, n_entries),
            "total": np.bincount(rows, values, n_entries),
            "length": np.log1p(np.diff(reading.terms.indptr)),
        }
        return cls(FeatureTable.of(table), reading.terms, vectors)

    def __getitem__(self, rows: Bools) -> TopicFeatures:
        vectors = None if self.vectors is None else self.vectors[rows]
        return TopicFeatures(self.table[rows], self.terms[rows], vectors)

    def __add__(self, more: TopicFeatures) -> TopicFeatures:
        return TopicFeatures(
            FeatureTable.join([self.table, more.table]),
            vstack([self.terms, more.terms]),
            None if self.vectors is None or more.vectors is None else np.vstack([self.vectors, more.vectors]),
        )

    def with_text(self, text_scores: Floats) -> FeatureTable:
        """Return the table with the scores of a `TextRidge` as one more feature."""
        return self.table + FeatureTable.of({"text": text_scores})


@model_part("topic-classifier", shares=("dimensions",))
@dataclass(frozen=True)
class TopicClassifier:
    """A classifier of whether an untagged entry is on topic, whose probabilities go up to `ceiling`."""

    text_ridge: TextRidge
    classifier: Logistic
    ceiling: float

    def __call__(self, features: TopicFeatures) -> Floats:
        """Return the probability that each entry is on topic."""
        text_scores = self.text_ridge(features.terms, features.vectors)
        return self.ceiling * expit(self.classifier(features.with_text(text_scores)))


def learn_from_untagged(
    features: TopicFeatures, tagged: Bools, name_confidence: Floats
) -> tuple[TopicClassifier | None, float]:
    """Compare tagged with untagged entries.

    Returns:
        The classifier, or None unless some untagged entries are clearly off topic. Then a factor for their
        tags' probabilities, which is under 1 if those on topic are about other subjects than the tagged ones.
    """
    fitter = TextRidgeFitter(features.terms, features.vectors)
    _, text_scores = fitter.fit(tagged.astype(np.float32))
    table, familiarity = features.with_text(text_scores), 1.0
    share, same_subject = on_topic_share(tagged, _typicality(table, tagged), text_scores, name_confidence)
    if not same_subject:
        table = features.table  # by their words, the new subjects would count as off topic
        familiarity = min(familiar_share(tagged, _typicality(table, tagged)) / share, 1)
    discount = 1 - MOST_DISCOUNT * (1 - familiarity)
    if share == 1:
        return None, discount
    # Many untagged entries are on topic, so a first guess at each is a better target than 0.
    first_guess = expit(_presence_only(table, tagged, share)(table))
    text_ridge, text_scores = fitter.fit(np.where(tagged, 1, first_guess))
    table = features.with_text(text_scores)
    classifier = _presence_only(table, tagged, share)
    ceiling = float(expit(classifier(table[tagged])).mean() ** CEILING_POWER)
    return TopicClassifier(text_ridge, classifier, ceiling), discount


def _typicality(table: FeatureTable, tagged: Bools) -> Floats:
    """Return each row's log-odds of being tagged."""
    return Logistic.fit(table, log_loss(tagged), PENALTY)(table)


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
