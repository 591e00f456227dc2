"""Choosing and applying the thresholds at which scores become tags."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints
from entitag.errors import InputError
from entitag.scoring.curve import Curve, tag_curve
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, pair_rows, with_values
from entitag.storable import Shape, model_part

# An entity with this many held-out tags moves half way from the overall threshold to its own.
SHRINKAGES = (100, 30, 10, 3)
SHRINKAGE_FOLDS = 5
# Tag F1 is flat around its peak at 0.5 of the best F1, and rare entities gain from a little less.
STEADY_SHARE = 0.42
USUAL_F1, PSEUDO_TAGS = 0.65, 30  # with few tags or none, the best F1 is taken to be about the usual one
# The standard errors by which a choice must beat the plain one. The best cut is the best of very many.
CLEARLY_BETTER_CUT, CLEARLY_BETTER_OFFSETS = 3, 2
LEAST_F1 = 0.3  # where a lower F1 is predicted, the best F1 would only come from tagging entries at random
MARGIN = 1.3  # standard errors above a target precision, so that about nine samples in ten deliver it


@model_part("thresholds", shares=("entities",))
@dataclass(frozen=True)
class Thresholds:
    """The overall threshold, and each entity's own where they differ. A score at or above it is a tag."""

    overall: float
    per_entity: Annotated[Floats | None, Shape("entities")] = None

    def passing(self, scores: Scores) -> Scores:
        """Keep the scores that reach their thresholds."""
        cuts = np.float64(self.overall) if self.per_entity is None else self.per_entity[scores.indices]
        return keep(scores, scores.data >= cuts)

    def lowered_for(self, probabilities: Scores) -> Thresholds:
        """Lower the thresholds to suit the best F1 that these probabilities predict, if they are higher."""
        n_right = np.cumsum(-np.sort(-probabilities.data.astype(np.float64)))
        best_f1 = (2 * n_right / (np.arange(1, len(n_right) + 1) + n_right[-1:])).max(initial=0)
        return self.times(min(1.0, STEADY_SHARE * max(float(best_f1), LEAST_F1) / self.overall))

    def times(self, factor: float) -> Thresholds:
        """Multiply every threshold by a factor."""
        return Thresholds(
            self.overall * factor, None if self.per_entity is None else self.per_entity * factor
        )

    def raised_to(self, precision: float, probabilities: Scores) -> Thresholds:
        """Raise the thresholds until the mean probability of the passing pairs reaches the precision."""
        descending = -np.sort(-self.passing(probabilities).data.astype(np.float64))
        short = np.cumsum(descending) < precision * np.arange(1, len(descending) + 1)
        if not short.any():
            return self
        least = max(self.overall, float(descending[: short.argmax()].min(initial=precision)))
        return Thresholds(least, None if self.per_entity is None else np.maximum(self.per_entity, least))

    def tags(self, scores: Scores) -> Tags:
        """Return a boolean matrix of the pairs that reach their thresholds."""
        passing = self.passing(scores)
        return with_values(passing, np.ones(passing.nnz, bool))


def choose_thresholds(
    scores: Scores,
    truth: Tags,
    *,
    per_entity: bool = False,
    target_precision: float | None = None,
    cuts: Floats | None = None,
    probabilities: bool = False,
) -> Thresholds:
    """The thresholds with the best Tag F1 on held-out scores, or the lowest that reach a precision.

    The threshold is infinite where none reaches the precision. For calibrated `probabilities`, the best
    threshold in the long run is about half the best F1. That is taken, unless a cut does clearly better on
    these scores: on few entries the best cut is mostly luck, and would shut out cases that they do not show.
    """
    check_share("target_precision", target_precision)
    curve = tag_curve(scores, truth, cuts)
    offsets = _entity_offsets(scores, truth, curve) if per_entity and scores.nnz else None
    if offsets is not None and target_precision is not None:
        curve = tag_curve(with_values(scores, scores.data - offsets[scores.indices]), truth)
    overall = curve.best_cut if target_precision is None else lowest_cut(curve, target_precision, truth.nnz)
    if probabilities and target_precision is None and cuts is None:
        overall = _steadier_cut(scores, truth, curve)
    return Thresholds(overall, None if offsets is None else overall + offsets)


def check_share(name: str, value: float | None) -> None:
    """Refuse a probability or precision that is not from 0 to 1."""
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1, such as 0.9, not {value}.")


def _steadier_cut(scores: Scores, truth: Tags, curve: Curve) -> float:
    likely_f1 = (truth.nnz * curve.best_f1 + PSEUDO_TAGS * USUAL_F1) / (truth.nnz + PSEUDO_TAGS)
    steady = STEADY_SHARE * likely_f1
    if not curve.best_f1:
        return steady
    low, high = sorted([steady, curve.best_cut])
    gains = is_tag(scores, truth)[(scores.data >= low) & (scores.data < high)] - curve.best_f1 / 2
    return curve.best_cut if abs(gains.sum()) > CLEARLY_BETTER_CUT * np.linalg.norm(gains) else steady


def lowest_cut(curve: Curve, precision: float, n_true: int) -> float:
    """The lowest cut whose precision is enough even at the low end of Wilson's interval."""
    n_chosen = np.maximum(curve.recall * n_true / np.maximum(curve.precision, 1e-12), 1)
    target = min(precision, 0.999)
    enough = curve.precision >= target + MARGIN * np.sqrt(target * (1 - target) / n_chosen)
    return float(curve.cuts[enough].min(initial=np.inf))


def _entity_offsets(scores: Scores, truth: Tags, curve: Curve) -> Floats | None:
    """How far each entity's threshold lies from the overall one; None unless that clearly helps.

    The shrinkage is cross-validated, and must clearly beat the overall threshold.
    """
    values, columns, correct = scores.data.astype(np.float64), scores.indices, is_tag(scores, truth)
    overall, n_entities = curve.best_cut, scores.shape[1]
    gains = correct - curve.best_f1 / 2  # a tag raises the best F1 when it is right more often than this

    def offsets(used: Bools) -> list[Floats]:
        own = _own_cuts(values[used], columns[used], gains[used], overall, n_entities)
        n_tags = np.bincount(columns[used & correct], minlength=n_entities)
        return [(own - overall) * n_tags / (n_tags + shrinkage) for shrinkage in SHRINKAGES]

    folds = pair_rows(scores) % SHRINKAGE_FOLDS
    changes = np.zeros((len(SHRINKAGES), len(values)), np.float32)
    for fold in range(SHRINKAGE_FOLDS):
        held = folds == fold
        for change, offset in zip(changes, offsets(~held), strict=True):
            chosen = values[held] >= overall + offset[columns[held]]
            change[held] = gains[held] * (chosen.astype(int) - (values[held] >= overall))
    assured = changes.sum(axis=1) - CLEARLY_BETTER_OFFSETS * np.linalg.norm(changes, axis=1)
    return offsets(np.ones(len(values), bool))[assured.argmax()] if assured.max() > 0 else None


def _own_cuts(values: Floats, columns: Ints, gains: Floats, overall: float, n_entities: int) -> Floats:
    """For each entity, the cut nearest to the overall one among those that gain the most."""
    cuts = np.full(n_entities, overall)
    order = np.lexsort((-values, columns))
    for pairs in np.split(order, np.flatnonzero(np.diff(columns[order])) + 1) if len(order) else []:
        edges = np.concatenate([[np.inf], values[pairs], [-np.inf]])
        gained = np.append(0, np.cumsum(gains[pairs]))
        n_chosen = np.where(edges[:-1] > edges[1:], gained, -np.inf).argmax()
        cuts[columns[pairs[0]]] = np.clip(overall, np.nextafter(edges[n_chosen + 1], np.inf), edges[n_chosen])
    return cuts
