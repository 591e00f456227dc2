"""Estimating the share of the untagged entries that are on topic, though none of them is known to be.

There are two estimates. Each takes an indicator that off-topic entries lack, and divides its rate among the
untagged entries by its rate among the tagged ones.

- Resembling the most typical tagged entries. This is precise, but mistakes a new subject for being off topic.
- Naming an entity with confidence. This holds for a new subject too, but rests on fewer entries.

If the tagged entries are a random part of those on topic, the two roughly agree, and are pooled. If the texts
resemble the tagged ones far less often than they name entities, the untagged entries are about other
subjects, and only the second estimate counts.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from entitag._util.arrays import Bools, Floats

TYPICAL_SHARES = np.array([0.2, 0.3, 0.4, 0.5])  # a small share of the tagged is purer, but noisier
CONFIDENCE_POWER = 8  # leaves weight only on the most confident mentions
NAMES_POWER = 1.25  # off-topic entries name some entities too; this power corrects the estimate for pooling
NEW_SUBJECT_ODDS_RATIO = 5  # of the estimates by names and by texts; random tagging stays well under it
STANDARD_ERRORS = 3  # a difference within this many standard errors is taken for chance
LEAST_SHARE = 0.002  # keeps logs and odds finite


class OnTopicShare(NamedTuple):
    """The share of the untagged entries that are on topic, and whether those are like the tagged ones."""

    share: float
    same_subject: bool


class _RateRatio(NamedTuple):
    """An indicator's rate among the untagged entries, divided by its rate among the tagged ones.

    Attributes:
        log: The log of the ratio, and at most 0.
        variance: The variance of that log.
        null_variance: Its variance if both sets of entries were alike.
    """

    log: float
    variance: float
    null_variance: float

    @classmethod
    def of(cls, indicator: Floats | Bools, tagged: Bools) -> _RateRatio:
        of_tagged, of_untagged = indicator[tagged].astype(float), indicator[~tagged].astype(float)
        ratio = np.clip(of_untagged.mean() / of_tagged.mean(), LEAST_SHARE, 1)
        variance = _variance_of_log_mean(of_tagged)
        return cls(
            float(np.log(ratio)),
            variance + _variance_of_log_mean(of_untagged),
            variance * len(tagged) / len(of_untagged),
        )

    @classmethod
    def of_highest(cls, scores: Floats, tagged: Bools) -> _RateRatio:
        """Take a high score as the indicator.

        But for chance, every cut overestimates the share, so the one with the lowest upper bound is the best.
        """
        ratios = (cls.of(scores >= cut, tagged) for cut in np.quantile(scores[tagged], 1 - TYPICAL_SHARES))
        return min(ratios, key=lambda ratio: ratio.log + STANDARD_ERRORS * ratio.null_variance**0.5)

    def pooled_with(self, other: _RateRatio) -> _RateRatio:
        """Average two estimates, each weighted by the inverse of its variance."""
        weights = np.array([other.variance, self.variance]) / (self.variance + other.variance)
        logs, variances, null_variances = np.array([self, other]).T
        return _RateRatio(weights @ logs, weights**2 @ variances, weights**2 @ null_variances)

    def to_the_power(self, power: float) -> _RateRatio:
        """Raise the ratio to a power. It keeps its weight in pooling, and its significance."""
        return _RateRatio(power * self.log, self.variance, power**2 * self.null_variance)

    @property
    def share(self) -> float:
        """The ratio, or 1 unless it is significantly less."""
        return float(np.exp(self.log)) if self.log < -STANDARD_ERRORS * self.null_variance**0.5 else 1.0


def on_topic_share(
    tagged: Bools, typicality: Floats, text_scores: Floats, name_confidence: Floats
) -> OnTopicShare:
    """Estimate the share of the untagged entries that are on topic.

    Args:
        tagged: Whether each row is a tagged entry or an untagged one.
        typicality: Scores of how much each entry resembles the tagged ones, by all its features.
        text_scores: Such scores by the text alone, out of fold. They decide whether there is any difference
            to explain, since a method's probabilities differ a little just for being held out.
        name_confidence: The highest probability that one of an entry's mentions is a tag.
    """
    estimate, by_text = _RateRatio.of_highest(typicality, tagged), _RateRatio.of_highest(text_scores, tagged)
    evidence = by_text
    if name_confidence[tagged].any():
        by_names = _RateRatio.of(name_confidence.astype(float) ** CONFIDENCE_POWER, tagged)
        least_by_names = np.exp(by_names.log - by_names.variance**0.5)
        if by_text.share < 1 and logit(least_by_names) - logit(by_text.share) > np.log(
            NEW_SUBJECT_ODDS_RATIO
        ):
            return OnTopicShare(by_names.share, same_subject=False)
        by_names = by_names.to_the_power(NAMES_POWER)
        estimate, evidence = estimate.pooled_with(by_names), by_text.pooled_with(by_names)
    return OnTopicShare(estimate.share if evidence.share < 1 else 1.0, same_subject=True)


def familiar_share(tagged: Bools, typicality: Floats) -> float:
    """Return how often untagged entries are as typical as the median tagged one, relative to tagged ones."""
    return _RateRatio.of(typicality >= np.median(typicality[tagged]), tagged).share


def _variance_of_log_mean(values: Floats) -> float:
    """Return that variance, which is never 0. If all values are 0, it is as if one were not."""
    if not values.any():
        return 1.0
    return max(float(values.var() / values.mean() ** 2), 1 / len(values)) / len(values)
