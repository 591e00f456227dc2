"""Learning from the untagged entries which kinds of entry are about nothing in the vocabulary.

The untagged entries are taken for a mixture: some are like the tagged ones, and the others are off topic. So
the tagged entries are distributed like the untagged ones, weighted by their chance of being on topic. Given
the share that is on topic, that chance is fitted as in presence-only modelling.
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
from entitag.tagging.relevance.name_evidence import Named
from entitag.tagging.relevance.share import on_topic_share
from entitag.tagging.relevance.text_ridge import TextRidge, TextRidgeFitter

PENALTY = 30  # the share is only an estimate, so the fit must not be too sharp
SUREST = 0.02  # held-out and final scores differ by chance beyond this, which would tell the two sets apart
# Off-topic entries that look just like tagged ones cannot be seen, so the estimated share runs high. On our
# corpora that overstates the chances by about this much of the off-topic share.
UNSEEN_OFF_TOPIC = 0.1
NEARLY_ALL = 0.98  # from this share on, there is nothing to learn


@dataclass(frozen=True)
class Clues:
    """All that shows whether some entries are on topic. Indexing selects entries.

    Attributes:
        signs: What the method and the names say, in ways that hold for any subject.
        name_sureness: How surely each entry names something.
        mistaken: How surely it names something that it is not tagged with.
        terms: The hashed terms.
        vectors: Centred, and of length 1.
    """

    signs: FeatureTable
    name_sureness: Floats
    mistaken: Floats
    terms: csr_array
    vectors: Floats | None

    @classmethod
    def of(cls, probabilities: Scores, named: Named, terms: csr_array, vectors: Floats | None) -> "Clues":
        """The clues of entries that have these probabilities if they are on topic."""
        n_entries, rows = probabilities.shape[0], pair_rows(probabilities)
        credit = values_at(named.credit, probabilities, -1)
        is_named, given = credit >= 0, probabilities.data
        trusted = given * np.where(is_named, credit, 1)
        chances = trusted / np.maximum(trusted + 1 - given, 1e-9)  # the odds times the credit
        best = {
            "best_named": best_of_rows(rows, chances * is_named, n_entries),
            "best_unnamed": best_of_rows(rows, chances * ~is_named, n_entries),
            "best": best_of_rows(rows, chances, n_entries),
        }
        signs = {
            **best,
            **{f"{name}_log_odds": logit(np.clip(p, SUREST, 1 - SUREST)) for name, p in best.items()},
            "expected_tags": np.bincount(rows, chances, n_entries),
            "length": np.log1p(np.diff(terms.indptr)),
            "name_sureness": named.credited,
        }
        return cls(FeatureTable.of(signs), named.sureness, named.mistaken, terms, vectors)

    def __getitem__(self, rows: Bools) -> "Clues":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Clues(
            self.signs[rows], self.name_sureness[rows], self.mistaken[rows], self.terms[rows], vectors
        )

    def __add__(self, more: "Clues") -> "Clues":
        return Clues(
            FeatureTable.join([self.signs, more.signs]),
            np.concatenate([self.name_sureness, more.name_sureness]),
            np.concatenate([self.mistaken, more.mistaken]),
            vstack([self.terms, more.terms]),
            None if self.vectors is None or more.vectors is None else np.vstack([self.vectors, more.vectors]),
        )


@model_part("topic-classifier", shares=("dimensions",))
@dataclass(frozen=True)
class TopicClassifier:
    """The chance that an untagged entry is on topic."""

    text_ridge: TextRidge
    classifier: Logistic
    ceiling: float

    @classmethod
    def fit(cls, clues: Clues, tagged: Bools, names_tell: bool) -> "TopicClassifier | None":
        """Learn from tagged and untagged entries. None if all seem to be on topic."""
        fitter = TextRidgeFitter(clues.terms, clues.vectors)
        _, looks_tagged = fitter.fit(tagged.astype(np.float32))
        share = on_topic_share(
            tagged, clues.signs, looks_tagged, clues.name_sureness * names_tell, clues.mistaken
        )
        if share >= NEARLY_ALL:
            return None
        # The text learns from what the signs say of the untagged entries, and not from their being untagged.
        # Otherwise it would learn that any new subject is off topic.
        by_signs = expit(_presence_only(clues.signs, tagged, share)(clues.signs))
        text_ridge, text_scores = fitter.fit(np.where(tagged, 1, by_signs))
        classifier = _presence_only(clues.signs + FeatureTable.of({"text": text_scores}), tagged, share)
        return cls(text_ridge, classifier, 1 - UNSEEN_OFF_TOPIC * (1 - share))

    def __call__(self, clues: Clues) -> Floats:
        """Each entry's chance."""
        text_scores = self.text_ridge(clues.terms, clues.vectors)
        return self.ceiling * expit(self.classifier(clues.signs + FeatureTable.of({"text": text_scores})))


def _presence_only(table: FeatureTable, tagged: Bools, share: float) -> Logistic:
    """The log-odds of being on topic that best tell the tagged rows, given the others' share."""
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
