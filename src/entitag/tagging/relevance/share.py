"""Estimating the share of the untagged entries that are on topic, though none of them is known to be.

Two estimates are combined. Each takes an indicator that off-topic entries lack, and divides its rate among
the untagged entries by its rate among the tagged ones.

- Resembling the most typical tagged entries. This is precise, but mistakes a new subject for being off topic.
- Naming an entity with confidence. This holds for a new subject too, but overestimates the share, because
  off-topic entries also name some entities.
"""

import numpy as np

from entitag._util.arrays import Bools, Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss

FOLDS, PENALTY = 3, 10
TYPICAL = 0.25  # the share of tagged entries that count as typical; less would be purer, but noisier
FEWEST_TYPICAL = 0.01  # the least share of untagged entries that count as typical, so there is a rate
CONFIDENCE_POWER = 8  # leaves weight only on the most confident mentions
HALF_RELIABLE = 5  # an estimate that rests on this many entries gets half weight
# How well the text tells tagged from untagged among the entries that name something, as an area under the
# ROC curve. Random samples of our corpora stay under the first figure, and changes of subject pass the
# second.
SAME_SUBJECT, NEW_SUBJECT = 0.58, 0.7
FEW_OFF_TOPIC = 0.2  # if names put the off-topic share below this, typicality gets less and less weight
STANDARD_ERRORS = 2  # a shortfall within this many standard errors is taken for chance
LEAST_SHARE = 0.002


def on_topic_share(
    tagged: Bools, table: FeatureTable, text_scores: Floats, name_confidence: Floats, false_confidence: Floats
) -> float:
    """Estimate the share of the untagged entries that are on topic.

    Args:
        tagged: Whether each row is a tagged entry or an untagged one.
        table: The entries' features.
        text_scores: Out-of-fold scores of how much each text resembles the tagged ones.
        name_confidence: The highest probability that one of an entry's mentions is a tag.
        false_confidence: The highest such probability among a tagged entry's mentions that are not tags.
    """
    typicality = _out_of_fold(table + FeatureTable.of({"text": text_scores}), tagged)
    cut = min(
        np.quantile(typicality[tagged], 1 - TYPICAL), np.quantile(typicality[~tagged], 1 - FEWEST_TYPICAL)
    )
    by_typicality = _rate_ratio(typicality >= cut, tagged)
    confident = name_confidence**CONFIDENCE_POWER
    if not confident[tagged].any():
        return by_typicality
    by_names = _rate_ratio(confident, tagged)
    n_confident = confident[tagged].sum() ** 2 / np.square(confident[tagged]).sum()
    same_subject = np.interp(
        _area_under_roc(text_scores, tagged, confident), [SAME_SUBJECT, NEW_SUBJECT], [1, 0]
    )
    n_typical = TYPICAL * min(tagged.sum(), by_names * (~tagged).sum())
    typicality_weight = (
        same_subject * np.interp(1 - by_names, [0, FEW_OFF_TOPIC], [0, 1]) * _reliability(n_typical)
    )
    names_weight = max(_reliability(n_confident), 1 - _reliability(TYPICAL * tagged.sum()))
    share = by_typicality + (1 - typicality_weight) * names_weight * (by_names - by_typicality)
    # Off-topic entries will hardly name things by chance more often than tagged ones do.
    by_chance = (false_confidence[tagged] ** CONFIDENCE_POWER).mean() / confident[tagged].mean()
    least_by_names = _reliability(n_confident) * (by_names - by_chance) / max(1 - by_chance, 1e-9)
    return float(max(share, by_typicality, least_by_names))


def _reliability(n_entries: float) -> float:
    """Return a weight from 0 to 1 for an estimate that rests on this many entries."""
    return n_entries / (n_entries + HALF_RELIABLE)


def _rate_ratio(indicator: Floats | Bools, tagged: Bools) -> float:
    """Divide the indicator's rate among the untagged by that among the tagged entries.

    The result is 1 unless the ratio is significantly less.
    """
    of_tagged, of_untagged = indicator[tagged], indicator[~tagged]
    share = max(of_untagged.mean() / of_tagged.mean(), LEAST_SHARE)
    if share >= 1:
        return 1.0
    # The variance of the log of the ratio, if the two sets were alike.
    variance = of_tagged.var() / of_tagged.mean() ** 2 * (1 / len(of_tagged) + 1 / len(of_untagged))
    return float(share ** max(0, 1 - STANDARD_ERRORS**2 * variance / np.log(share) ** 2))


def _out_of_fold(table: FeatureTable, tagged: Bools) -> Floats:
    """Return each row's cross-validated log-odds of being tagged."""
    folds, scores = np.arange(len(tagged)) % FOLDS, np.zeros(len(tagged))
    for fold in range(FOLDS):
        others = folds != fold
        scores[~others] = Logistic.fit(table[others], log_loss(tagged[others]), PENALTY)(table[~others])
    return scores


def _area_under_roc(scores: Floats, tagged: Bools, weights: Floats) -> float:
    order = np.argsort(scores)
    of_tagged, of_untagged = (weights * tagged)[order], (weights * ~tagged)[order]
    return (
        float(of_tagged @ np.cumsum(of_untagged) / total)
        if (total := of_tagged.sum() * of_untagged.sum())
        else 0.5
    )
