"""Estimating the share of the untagged entries that are on topic, though none of them is known to be.

There are two ways. Each compares how often untagged and tagged entries show a sign that off-topic ones lack.

- Looking like the most typical tagged entries. This is sharp, but takes a change of subject for being off
  topic.
- Naming an entity surely. This survives a change of subject, but runs high, as off-topic entries name some
  too.
"""

import numpy as np

from entitag._util.arrays import Bools, Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss

FOLDS, PENALTY = 3, 10
TYPICAL = 0.25  # of the tagged entries: fewer would be a purer sign, and a noisier one
FEWEST_TYPICAL = 0.01  # of the untagged entries: a sign that hardly any show cannot be counted
SURE_POWER = 8  # leaves weight only on the surest mentions
HALF_TRUSTED = 5  # an estimate that rests on so many entries counts half
# How well the text tells tagged from untagged among the entries that name something, as an area under the
# ROC curve. Random samples of our corpora stay under the first figure, and changes of subject pass the
# second.
SAME_SUBJECT, NEW_SUBJECT = 0.58, 0.7
FEW_OFF_TOPIC = 0.2  # where names find fewer than this off topic, the look of the texts counts less and less
DOUBT = 2  # a shortfall within so many standard errors is taken for chance
LEAST_SHARE = 0.002


def on_topic_share(
    tagged: Bools, signs: FeatureTable, text_scores: Floats, name_sureness: Floats, mistaken: Floats
) -> float:
    """The share, from rows for tagged and untagged entries. `text_scores` tell those apart, out of fold.

    `mistaken` is the sureness of a tagged entry's names that are no tags.
    """
    typicality = _out_of_fold(signs + FeatureTable.of({"text": text_scores}), tagged)
    cut = min(
        np.quantile(typicality[tagged], 1 - TYPICAL), np.quantile(typicality[~tagged], 1 - FEWEST_TYPICAL)
    )
    by_look = _share_showing(typicality >= cut, tagged)
    sure = name_sureness**SURE_POWER
    if not sure[tagged].any():
        return by_look
    by_names = _share_showing(sure, tagged)
    n_sure = sure[tagged].sum() ** 2 / np.square(sure[tagged]).sum()
    same_subject = np.interp(_area_under_roc(text_scores, tagged, sure), [SAME_SUBJECT, NEW_SUBJECT], [1, 0])
    n_typical = TYPICAL * min(tagged.sum(), by_names * (~tagged).sum())
    look_trusted = same_subject * np.interp(1 - by_names, [0, FEW_OFF_TOPIC], [0, 1]) * _trust(n_typical)
    names_trusted = max(_trust(n_sure), 1 - _trust(TYPICAL * tagged.sum()))
    share = by_look + (1 - look_trusted) * names_trusted * (by_names - by_look)
    # Off-topic entries will hardly name things by chance more often than tagged ones do.
    by_chance = (mistaken[tagged] ** SURE_POWER).mean() / sure[tagged].mean()
    least_by_names = _trust(n_sure) * (by_names - by_chance) / max(1 - by_chance, 1e-9)
    return float(max(share, by_look, least_by_names))


def _trust(n_entries: float) -> float:
    return n_entries / (n_entries + HALF_TRUSTED)


def _share_showing(sign: Floats | Bools, tagged: Bools) -> float:
    """The sign's rate among the untagged over that among the tagged. It is 1 unless it is clearly less."""
    ours, theirs = sign[tagged], sign[~tagged]
    share = max(theirs.mean() / ours.mean(), LEAST_SHARE)
    if share >= 1:
        return 1.0
    # The variance of the log of the ratio, if the two sets were alike.
    variance = ours.var() / ours.mean() ** 2 * (1 / len(ours) + 1 / len(theirs))
    return float(share ** max(0, 1 - DOUBT**2 * variance / np.log(share) ** 2))


def _out_of_fold(table: FeatureTable, tagged: Bools) -> Floats:
    folds, scores = np.arange(len(tagged)) % FOLDS, np.zeros(len(tagged))
    for fold in range(FOLDS):
        others = folds != fold
        scores[~others] = Logistic.fit(table[others], log_loss(tagged[others]), PENALTY)(table[~others])
    return scores


def _area_under_roc(scores: Floats, tagged: Bools, weights: Floats) -> float:
    order = np.argsort(scores)
    ours, theirs = (weights * tagged)[order], (weights * ~tagged)[order]
    return float(ours @ np.cumsum(theirs) / total) if (total := ours.sum() * theirs.sum()) else 0.5
