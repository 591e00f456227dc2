"""How well scores rank the true tags, whatever the threshold."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints
from entitag.metrics.arguments import Matrix, Weighted, ratio, unweighted, with_scores
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, pair_rows, ranks, values_at


def map_entry(truth: Matrix, scores: Matrix) -> float:
    """The mean, over entries with a true tag, of the average precision of their ranking of entities.

    Ties count as in scikit-learn's `average_precision_score`, and unscored entities tie for last.
    """
    return unweighted(weighted_map_entry, *with_scores(truth, scores))


def map_entity(truth: Matrix, scores: Matrix) -> float:
    """The mean, over entities with a true entry, of the average precision of their ranking of entries."""
    return unweighted(weighted_map_entity, *with_scores(truth, scores))


def precision_at_1(truth: Matrix, scores: Matrix) -> float:
    """The share of entries whose best entity is a true tag. A tie counts by its share of true tags."""
    return unweighted(weighted_precision_at_1, *with_scores(truth, scores))


def f1_at_k(truth: Matrix, scores: Matrix, k: int = 5) -> float:
    """The mean, over entries with a true tag, of the F1 of their k best entities. Ties go by column.

    Where an entry has fewer than k scores, each empty place counts as a wrong entity. Otherwise a method
    would gain from listing little.
    """
    tags, scored = with_scores(truth, scores)
    best, n_true = keep(scored, ranks(scored) < k), np.diff(tags.indptr)
    n_right = np.bincount(pair_rows(best), is_tag(best, tags), len(n_true))
    return _mean_of_tagged(ratio(2 * n_right, n_true + min(k, tags.shape[1])), n_true)


def ndcg(truth: Matrix, scores: Matrix, k: int | None = None) -> float:
    """The mean, over entries with a true tag, of the normalised discounted cumulative gain of their k best.

    Ties go by column, and a true tag without a score gains nothing.
    """
    tags, scored = with_scores(truth, scores)
    places, n_true = ranks(scored), np.diff(tags.indptr)
    gains = (is_tag(scored, tags) & (places < (k or np.inf))) / np.log2(places + 2)
    ideal = np.append(0, np.cumsum(1 / np.log2(np.arange(n_true.max(initial=0)) + 2)))
    gained = np.bincount(pair_rows(scored), gains, len(n_true))
    return _mean_of_tagged(ratio(gained, ideal[np.minimum(n_true, k or n_true)]), n_true)


def _mean_of_tagged(values: Floats, n_true: Ints) -> float:
    return float(ratio(values[n_true > 0].sum(), np.count_nonzero(n_true)))


def weighted_map_entry(truth: Tags, scores: Scores) -> Weighted:
    """Return `map_entry` as a function of the entries' weights, for bootstrapping."""
    tagged = np.flatnonzero(np.diff(truth.indptr))
    per_entry = _average_precisions(truth, scores)(np.ones((truth.shape[1], 1)))[:, 0]
    return lambda weights: ratio(per_entry @ weights[tagged], weights[tagged].sum(axis=0))


def weighted_map_entity(truth: Tags, scores: Scores) -> Weighted:
    """Return `map_entity` as a function of the entries' weights, for bootstrapping."""
    average_precisions = _average_precisions(csr_array(truth.T), csr_array(scores.T))

    def value(weights: Floats) -> Floats:
        per_entity = average_precisions(weights)
        # Average precision is 0 only for an entity whose true entries all have weight 0.
        return ratio(per_entity.sum(axis=0), (per_entity > 0).sum(axis=0))

    return value


def weighted_precision_at_1(truth: Tags, scores: Scores) -> Weighted:
    """Return `precision_at_1` as a function of the entries' weights, for bootstrapping."""
    rows, highest = pair_rows(scores), np.full(scores.shape[0], -np.inf)
    np.maximum.at(highest, rows, scores.data.astype(float))
    best = keep(scores, scores.data == highest[rows])
    right = np.bincount(pair_rows(best), is_tag(best, truth), len(highest))
    per_entry = ratio(right, np.diff(best.indptr))
    return lambda weights: ratio(per_entry @ weights, weights.sum(axis=0))


def _average_precisions(truth: Tags, scores: Scores) -> Callable[[Floats], Floats]:
    """Return a function from the columns' weights to the average precision of each row with a true pair.

    Only the true pairs are sorted. Each scored pair is filed under the best true pair of its row that it
    does not fall below, so a running sum along a row's true pairs gives their ranks.
    """
    true_rows, rows = pair_rows(truth), pair_rows(scores)
    true_values = values_at(scores, truth, -np.inf)
    levels = np.unique(true_values)
    keys = true_rows * (len(levels) + 1) - np.searchsorted(levels, true_values, "right")
    order = np.argsort(keys, kind="stable")
    keys, true_columns, unscored = keys[order], truth.indices[order], true_values[order] == -np.inf

    places = np.searchsorted(keys, rows * (len(levels) + 1) - np.searchsorted(levels, scores.data, "right"))
    filed = places < truth.indptr[rows + 1]
    shape = (truth.nnz, truth.shape[1])
    ahead = csr_array((np.ones(filed.sum()), (places[filed], scores.indices[filed])), shape=shape)
    row_start, tie_end = truth.indptr[true_rows], np.searchsorted(keys, keys, "right")
    row_bounds = np.unique(truth.indptr)
    by_row = csr_array(
        (np.ones(truth.nnz), np.arange(truth.nnz), row_bounds), (len(row_bounds) - 1, truth.nnz)
    )

    def running(values: Floats) -> Floats:
        sums = np.zeros((len(values) + 1, values.shape[1]))
        np.cumsum(values, axis=0, out=sums[1:])
        return sums[tie_end] - sums[row_start]

    def value(weights: Floats) -> Floats:
        own, places = weights[true_columns], running(ahead @ weights)
        places[unscored] = weights.sum(axis=0)
        return ratio(by_row @ (own * ratio(running(own), places)), by_row @ own)

    return value
