"""Confidence intervals from resampling test entries, or whole groups of them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from entitag._util.arrays import Floats, Ints, row_blocks
from entitag._util.cores import one_blas_thread
from entitag.evaluation.splitter import linked_units
from entitag.metrics.arguments import Weighted
from entitag.metrics.edges import weighted_edge_f1
from entitag.metrics.rankings import weighted_map_entity, weighted_map_entry, weighted_precision_at_1
from entitag.metrics.tags import weighted_f1, weighted_macro_f1, weighted_precision, weighted_recall

N_RESAMPLES = 500
CONFIDENCE = 0.95
# An interval needs at least this many sampling units (entries, or groups of them). One for edge F1 also needs
# this many edges in a round: with fewer, it depends on which entries share a fold, which resampling misses.
FEWEST_UNITS, FEWEST_EDGES = 10, 30

#: The metrics that have intervals: those of predicted tags, and then those of scores.
TAG_METRICS = {
    "tag_f1": weighted_f1,
    "precision": weighted_precision,
    "recall": weighted_recall,
    "macro_f1": weighted_macro_f1,
    "edge_f1": weighted_edge_f1,
}
SCORE_METRICS = {
    "map_entry": weighted_map_entry,
    "map_entity": weighted_map_entity,
    "precision_at_1": weighted_precision_at_1,
}
RESAMPLED = [*TAG_METRICS, *SCORE_METRICS]


class Interval(NamedTuple):
    """A 95% confidence interval. Both ends are NaN where there is too little to resample."""

    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, resampled: Floats, n_units: int, lowest: float = 0) -> Interval:
        """Compute a percentile bootstrap interval, shifted so that the resamples' mean is the estimate.

        The shift is needed because a resample lacks some rare entities and edges, which biases the metrics
        that average over them. Resamples of few units vary too little, so the interval is widened as
        Student's t interval is.
        """
        resampled = resampled[~np.isnan(resampled)]
        if not len(resampled) or n_units < FEWEST_UNITS:
            return cls(np.nan, np.nan)
        ends = np.quantile(resampled - resampled.mean(), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        tail = (1 + CONFIDENCE) / 2
        ends *= stdtrit(n_units - 1, tail) / ndtri(tail) * np.sqrt(n_units / (n_units - 1))
        if lowest == 0 and estimate in (0, 1):  # the resamples cannot vary, so use the rule of three
            ends = np.array([-3, 3]) / n_units
        return cls(*(estimate + ends).clip(lowest, 1).tolist())

    def __format__(self, spec: str) -> str:
        return "n/a" if np.isnan(self.low) else f"{self.low:{spec}} to {self.high:{spec}}"


class Bootstrap:
    """Bootstrap resamples of the entries, in which a group of entries is drawn as one unit.

    All rounds and configurations share the same resamples, so their comparisons are paired.
    """

    def __init__(self, groups: Sequence[Hashable | None], random_state: int) -> None:
        self.units, self.random_state = linked_units(len(groups), groups), random_state

    @cached_property
    def _times_drawn(self) -> Ints:
        n_units, random = int(self.units.max()) + 1, np.random.default_rng(self.random_state)
        times = np.empty((N_RESAMPLES, n_units), np.uint8)
        for resample in times:
            resample[:] = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)
        return times

    @one_blas_thread()
    def resample(self, metric: Weighted, rows: Ints, width: int) -> Floats:
        """Compute the metric on these entries in each resample, or NaN where none of them was drawn.

        `width` is about how many numbers the metric holds in memory per resample, and sets the batch size.
        """
        times = np.ascontiguousarray(self._times_drawn.take(self.units[rows], axis=1).T)
        values = [metric(times[:, block].astype(float)) for block in row_blocks(N_RESAMPLES, 8 * width)]
        return np.where(times.any(axis=0), np.concatenate(values), np.nan)
