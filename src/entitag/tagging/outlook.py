"""Forecasting the number and precision of the tags for the untagged entries."""

from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Floats
from entitag.scoring.entries import Examples
from entitag.tagging.pipeline import Pipeline
from entitag.tagging.suggestion import UNLIKE


class Outlook(NamedTuple):
    """A forecast for untagged entries, from the model's own probabilities. An audit measures real figures.

    Attributes:
        n_entries: The untagged entries.
        n_unlike: Those that look unlike the tagged ones, and are probably about nothing in the vocabulary.
        n_tags: The tags that they get.
        precision: The mean probability of those tags; NaN if there are none.
        n_sampled: The entries that were scored. If that is a sample, the counts are estimates.
    """

    n_entries: int
    n_unlike: int
    n_tags: int
    precision: float
    n_sampled: int

    @classmethod
    def of_untagged(cls, pipeline: Pipeline, examples: Examples) -> "Outlook | None":
        """The outlook for the entries that the examples' untagged sample was drawn from, if there are any."""
        if (sample := examples.untagged) is None:
            return None
        scores, on_topic = pipeline.assess(sample.entries)
        return cls.of(pipeline.thresholds.passing(scores).data, on_topic, sample.population)

    @classmethod
    def of(cls, probabilities: Floats, on_topic: Floats, n_entries: int) -> "Outlook":
        """Scale a sample's tag probabilities and on-topic probabilities up to `n_entries` entries."""
        scale = n_entries / len(on_topic)
        precision = float(probabilities.mean()) if len(probabilities) else np.nan
        n_unlike = int((on_topic < UNLIKE).sum())
        return cls(
            n_entries, round(scale * n_unlike), round(scale * len(probabilities)), precision, len(on_topic)
        )

    def __str__(self) -> str:
        about = "about " if self.n_sampled < self.n_entries else ""
        unlike = (
            f"Of the {self.n_entries:,} untagged entries, {about}{self.n_unlike:,} look unlike the "
            "tagged ones."
        )
        if not self.n_tags:
            return f"{unlike} Expect no tags for them."
        return (
            f"{unlike} Expect {about}{self.n_tags:,} tags for the untagged, with a precision of about "
            f"{self.precision:.2f}."
        )
