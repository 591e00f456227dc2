"""Forecasting the number and precision of the tags for the untagged entries."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from entitag._util.arrays import Floats
from entitag.tagging.suggestion import UNLIKE

if TYPE_CHECKING:
    from entitag.scoring.entries import Examples
    from entitag.tagging.pipeline import Pipeline

MARGIN = 0.145  # the stated precision is this near the real one on about nine in ten benchmark collections


class ShareRange(NamedTuple):
    """An estimate of a share, with the ends of the range in which the true share probably lies."""

    share: float
    low: float
    high: float


class Forecast(ShareRange):
    """The precision to expect of suggestions that nobody has checked. All three are NaN if there are none.

    Attributes:
        share: The mean probability of the suggestions.
        low: The low end of the range in which the real precision usually lies.
        high: Its high end.
    """

    def __str__(self) -> str:
        if np.isnan(self.share):
            return "no forecast, as there are no suggestions"
        return f"a forecast of {self.low:.0%} to {self.high:.0%}, not checked"


def forecast(probabilities: ArrayLike) -> Forecast:
    """Forecast the precision of suggestions for untagged entries from their probabilities."""
    values = np.asarray(probabilities, np.float64)
    if not values.size:
        return Forecast(np.nan, np.nan, np.nan)
    share = float(values.mean())
    return Forecast(share, max(share - MARGIN, 0.0), min(share + MARGIN, 1.0))


class Outlook(NamedTuple):
    """A forecast for untagged entries, from the model's own probabilities. An audit measures real figures.

    Attributes:
        n_entries: The untagged entries.
        n_unlike: Those that look unlike the tagged ones, and are probably about nothing in the vocabulary.
        n_tags: The tags that they get.
        precision: The mean probability of those tags; NaN if there are none.
        n_sampled: The entries that were scored. If that is a sample, the counts are estimates.
        low: The low end of the range in which the real precision usually lies.
        high: Its high end.
    """

    n_entries: int
    n_unlike: int
    n_tags: int
    precision: float
    n_sampled: int
    low: float
    high: float

    @classmethod
    def of_untagged(cls, pipeline: Pipeline, examples: Examples) -> Outlook | None:
        """The outlook for the entries that the examples' untagged sample was drawn from, if there are any."""
        if (sample := examples.untagged) is None:
            return None
        scores, on_topic = pipeline.assess(sample.entries)
        return cls.of(pipeline.thresholds.passing(scores).data, on_topic, sample.population)

    @classmethod
    def of(cls, probabilities: Floats, on_topic: Floats, n_entries: int) -> Outlook:
        """Scale a sample's tag probabilities and on-topic probabilities up to `n_entries` entries."""
        scale = n_entries / len(on_topic)
        n_unlike, n_tags = round(scale * int((on_topic < UNLIKE).sum())), round(scale * len(probabilities))
        precision, low, high = forecast(probabilities)
        return cls(n_entries, n_unlike, n_tags, precision, len(on_topic), low, high)

    @property
    def forecast(self) -> Forecast:
        """The precision with its range."""
        return Forecast(self.precision, self.low, self.high)

    def __str__(self) -> str:
        about = "about " if self.n_sampled < self.n_entries else ""
        verb = "looks" if self.n_unlike == 1 else "look"
        unlike = (
            f"Of the {self.n_entries:,} untagged entries, {about}{self.n_unlike:,} {verb} unlike the "
            "tagged ones."
        )
        if not self.n_tags:
            return f"{unlike} Expect no tags for them."
        return (
            f"{unlike} Expect {about}{self.n_tags:,} tags for the untagged. Their precision: {self.forecast}."
        )
