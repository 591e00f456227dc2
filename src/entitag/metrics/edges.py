"""How well predicted tags recover which entities occur together.

Two entities share an edge when at least two entries carry both. That count is the edge's weight.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, midranks
from entitag._util.sparse import product_blocks
from entitag.metrics.arguments import Matrix, Weighted, with_scores, with_tags
from entitag.metrics.tags import Counts
from entitag.scoring.curve import tag_curve
from entitag.scoring.matrix import Tags, is_tag, keep, pair_keys, pair_rows, stack, values_at

MIN_WEIGHT = 2
_EXPECTED_CUTS = np.geomspace(0.05, 20, 301)  # 2% apart


def cooccurrence(matrix: csr_array, minimum: float = 0) -> csr_array:
    """Compute each pair of entities' co-occurrence weight, and keep the weights that reach `minimum`.

    The weight is the sum, over entries, of the product of the two entities' values. The result is entities by
    entities, and holds each pair once, above the diagonal.
    """
    values = matrix.astype(float)
    by_entity, blocks = csr_array(values.T), []
    for rows in product_blocks(by_entity, values):  # most weights are too small to keep
        sums = by_entity[rows] @ values
        blocks.append(keep(sums, (sums.indices > rows.start + pair_rows(sums)) & (sums.data >= minimum)))
    return stack(blocks, matrix.shape[1]).sorted_indices()


def supporting_entries(tags: Tags, edges: csr_array) -> Tags:
    """Return an edges-by-entries matrix that marks the entries which carry both entities of each edge."""
    rows, places = pair_rows(tags), np.arange(tags.nnz)
    n_later = tags.indptr[rows + 1] - places - 1
    first = np.repeat(places, n_later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(n_later) - n_later, n_later)
    keys = tags.indices[first].astype(np.int64) * tags.shape[1] + tags.indices[second]
    known = pair_keys(edges)
    edge = np.searchsorted(known, keys)
    found = np.append(known, -1)[edge] == keys
    pairs = (edge[found], rows[first[found]])
    return csr_array((np.ones(found.sum(), bool), pairs), shape=(edges.nnz, tags.shape[0]))


def edge_metrics(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> dict[str, float]:
    """Compute all five edge metrics at once, and return them by name.

    With `augmented`, the true tags are added to the predicted ones first, so that recall is 1, and the
    names start with `augmented_`.
    """
    tags, guesses = with_tags(truth, predicted)
    true_edges = cooccurrence(tags, MIN_WEIGHT)
    edges = cooccurrence(tags + guesses if augmented else guesses, MIN_WEIGHT)
    true_weights = values_at(true_edges, edges)
    shared = true_weights > 0
    counts = Counts(true_edges.nnz, edges.nnz, shared.sum())
    values = {
        "edge_f1": counts.f1,
        "edge_precision": counts.precision,
        "edge_recall": counts.recall,
        "novel_edges": counts.predicted - counts.right,
        "weight_correlation": _spearman(true_weights[shared], edges.data[shared]),
    }
    return {"augmented_" * augmented + name: float(np.asarray(value)) for name, value in values.items()}


def edge_f1(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> float:
    """The F1 of the predicted edges against the true ones."""
    return _edge_metric("edge_f1", truth, predicted, augmented)


def edge_precision(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> float:
    """The share of the predicted edges that are true."""
    return _edge_metric("edge_precision", truth, predicted, augmented)


def edge_recall(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> float:
    """The share of the true edges that are predicted."""
    return _edge_metric("edge_recall", truth, predicted, augmented)


def novel_edges(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> int:
    """The number of edges that are predicted but not true."""
    return int(_edge_metric("novel_edges", truth, predicted, augmented))


def weight_correlation(truth: Matrix, predicted: Matrix, *, augmented: bool = False) -> float:
    """Spearman's correlation of the weights of the edges in both graphs; NaN unless both sets vary."""
    return _edge_metric("weight_correlation", truth, predicted, augmented)


def expected_edge_cut(truth: Matrix, probabilities: Matrix) -> float:
    """Choose the `cut` for `expected_edge_f1`. Call this on validation entries.

    Edges are few, so the cut with the highest F1 is partly luck. The F1 curve is therefore smoothed first.
    """
    tags, scores = with_scores(truth, probabilities)
    curve = tag_curve(cooccurrence(scores, _EXPECTED_CUTS[0]), cooccurrence(tags, MIN_WEIGHT), _EXPECTED_CUTS)
    return float(curve.cuts[gaussian_filter1d(curve.f1, sigma=5, mode="nearest").argmax()])


def expected_edge_f1(truth: Matrix, probabilities: Matrix, cut: float) -> float:
    """Edge F1 when a pair is an edge if the sum of the products of its probabilities reaches `cut`."""
    tags, scores = with_scores(truth, probabilities)
    true_edges, edges = cooccurrence(tags, MIN_WEIGHT), cooccurrence(scores, cut)
    return float(Counts(true_edges.nnz, edges.nnz, is_tag(edges, true_edges).sum()).f1)


def weighted_edge_f1(truth: Tags, predicted: Tags) -> Weighted:
    """Return `edge_f1` as a function of the entries' weights, for bootstrapping."""
    true_edges, edges = cooccurrence(truth, MIN_WEIGHT), cooccurrence(predicted, MIN_WEIGHT)
    supports = supporting_entries(truth, true_edges), supporting_entries(predicted, edges)
    in_both = is_tag(true_edges, edges), is_tag(edges, true_edges)

    def value(weights: Floats) -> Floats:
        drawn = (weights > 0).astype(np.float32)  # An entry drawn twice must not form edges with its copy.
        true, found = (support @ drawn >= MIN_WEIGHT for support in supports)
        right: Ints = (true[in_both[0]] & found[in_both[1]]).sum(axis=0)
        return Counts(true.sum(axis=0), found.sum(axis=0), right).f1

    return value


def _edge_metric(name: str, truth: Matrix, predicted: Matrix, augmented: bool) -> float:
    return edge_metrics(truth, predicted, augmented=augmented)["augmented_" * augmented + name]


def _spearman(first: Floats, second: Floats) -> float:
    varies = len(first) > 1 and np.ptp(first) > 0 and np.ptp(second) > 0
    return float(np.corrcoef(midranks(first), midranks(second))[0, 1]) if varies else np.nan
