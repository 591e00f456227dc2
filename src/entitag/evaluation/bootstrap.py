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
# With fewer entries or groups than this, resampling says little. With fewer edges in a round, their F1 hangs
# on which entries share a fold, and resampling cannot show that.
FEWEST_UNITS, FEWEST_EDGES = 10, 30

#: The metrics that have intervals, by whether they measure predicted tags or scores.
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
    def around(cls, estimate: float, resampled: Floats, n_units: int, lowest: float = 0) -> "Interval":
        """The resamples' percentiles, moved so that their mean is the estimate.

        A resample lacks some rare entities and edges, which shifts the metrics that average over them. Few
        units spread too little, so the interval widens as Student's does.
        """
        resampled = resampled[~np.isnan(resampled)]
        if not len(resampled) or n_units < FEWEST_UNITS:
            return cls(np.nan, np.nan)
        ends = np.quantile(resampled - resampled.mean(), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        tail = (1 + CONFIDENCE) / 2
        ends *= stdtrit(n_units - 1, tail) / ndtri(tail) * np.sqrt(n_units / (n_units - 1))
        if lowest == 0 and estimate in (0, 1):  # no resample shows what no entry does: the rule of three
            ends = np.array([-3, 3]) / n_units
        return cls(*(estimate + ends).clip(lowest, 1).tolist())

    def __format__(self, spec: str) -> str:
        return "n/a" if np.isnan(self.low) else f"{self.low:{spec}} to {self.high:{spec}}"


class Bootstrap:
    """One set of resamples for all rounds and configurations, which is what makes comparisons paired."""

    def __init__(self, groups: Sequence[Hashable | None], random_state: int) -> None:
        self.units, self.random_state = linked_units(len(groups), groups), random_state

    @cached_property
    def _times_drawn(self) -> Ints:
        n_units, random = int(self.units.max()) + 1, np.random.default_rng(self.random_state)
        times = np.empty((N_RESAMPLES, n_units), np.uint8)
        for resample in times:
            resample[:] = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)
        return np.ascontiguousarray(times.T)

    @one_blas_thread()
    def resample(self, metric: Weighted, rows: Ints, width: int) -> Floats:
        """The metric of these entries in each resample; NaN where none of them was drawn.

        `width` is about how many numbers the metric holds per resample.
        """
        times = self._times_drawn[self.units[rows]]
        values = [metric(times[:, block].astype(float)) for block in row_blocks(N_RESAMPLES, 8 * width)]
        return np.where(times.any(axis=0), np.concatenate(values), np.nan)
