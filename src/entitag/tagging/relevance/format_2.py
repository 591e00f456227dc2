"""The features of the topic classifiers in model files of format 2. Nothing is fitted on them any more."""

import numpy as np
from scipy.special import logit

from entitag._util.arrays import best_of_rows
from entitag.algorithms.feature_table import FeatureTable
from entitag.scoring.matrix import Scores, pair_rows, values_at
from entitag.tagging.relevance.name_evidence import NameEvidence
from entitag.tagging.relevance.topic import TopicClassifier
from entitag.words.reading import Reading

PROBABILITY_CLIP = 0.02


def is_of_format_2(topic: TopicClassifier) -> bool:
    """Whether the classifier takes the features of `topic_table`."""
    return "name_sureness" in topic.classifier.features


def topic_table(probabilities: Scores, reading: Reading, names: NameEvidence) -> FeatureTable:
    """Compute the features of entries whose tags have these probabilities if they are on topic."""
    n_entries, rows, mentions = probabilities.shape[0], pair_rows(probabilities), reading.mentions
    spelling_weights = values_at(names.spelling_weights(mentions), probabilities, -1)
    is_named, given = spelling_weights >= 0, probabilities.data
    weighted = given * np.where(is_named, spelling_weights, 1)
    chances = weighted / np.maximum(weighted + 1 - given, 1e-9)  # the odds times the weight
    best = {
        "best_named": best_of_rows(rows, chances * is_named, n_entries),
        "best_unnamed": best_of_rows(rows, chances * ~is_named, n_entries),
        "best": best_of_rows(rows, chances, n_entries),
    }
    log_odds = {
        f"{name}_log_odds": logit(np.clip(p, PROBABILITY_CLIP, 1 - PROBABILITY_CLIP))
        for name, p in best.items()
    }
    return FeatureTable.of(
        {
            **best,
            **log_odds,
            "expected_tags": np.bincount(rows, chances, n_entries),
            "length": np.log1p(np.diff(reading.terms.indptr)),
            "name_sureness": names.weighted_confidence(mentions),
        }
    )
