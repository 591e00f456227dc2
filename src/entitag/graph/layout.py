"""Placing the entities of a graph in a disc, so that linked ones are near each other and none overlap."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment, quadratic_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from entitag._util.arrays import Floats
from entitag._util.cores import one_blas_thread
from entitag.scoring.matrix import keep, pair_rows, ranks, with_values

N_LEADING, LINKS_EACH = 36, 3  # the entities of the explorer's opening view, and the links drawn for each
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


@one_blas_thread()
def positions(weights: csr_array) -> Floats:
    """The x and y of each node, from -1 to 1.

    The leading nodes are spread evenly over the whole disc, so that a view of them alone can be read. Each
    further node takes the free spot that is nearest to its closest neighbours among the earlier ones.

    Args:
        weights: A symmetric matrix of the edges' weights, with the most important nodes first.
    """
    n_nodes, strength = weights.shape[0], weights.sum(axis=1)
    cosines = weights.data / np.sqrt(strength[pair_rows(weights)] * strength[weights.indices])
    closeness, n_leading = with_values(weights, cosines), min(n_nodes, N_LEADING)
    places = np.zeros((n_nodes, 2))
    if n_nodes < 2:
        return places
    places[:n_leading] = _spread_evenly(weights[:n_leading, :n_leading])
    spots = _sunflower(5 * n_nodes // 4)
    spots[cdist(places[:n_leading], spots).argsort(axis=1)[:, :2]] = np.inf
    spots = np.concatenate([spots, 1.05 * _sunflower(4 * n_nodes)[-n_leading:]])  # so that they never run out
    for node in range(n_leading, n_nodes):
        own = slice(*closeness.indptr[node : node + 2])
        neighbours, pull = closeness.indices[own], closeness.data[own] ** 3 * (closeness.indices[own] < node)
        target = pull @ places[neighbours] / pull.sum() if pull.any() else _direction(node)
        nearest = cdist(target[None], spots).argmin()
        places[node], spots[nearest] = spots[nearest], np.inf
    return places


def _spread_evenly(weights: csr_array) -> Floats:
    """Lay the nodes out by their heaviest links, snap them to even spots, and swap any to shorten links."""
    backbone = nx.from_scipy_sparse_array(keep(weights, ranks(weights) < LINKS_EACH))
    lengths = nx.floyd_warshall_numpy(backbone, weight=None)
    lengths[np.isinf(lengths)] = lengths[np.isfinite(lengths)].max() + 1
    layout = nx.kamada_kawai_layout(
        backbone, {node: dict(enumerate(row)) for node, row in enumerate(lengths)}
    )
    spots = _sunflower(len(backbone))
    start = linear_sum_assignment(cdist(list(layout.values()), spots, "sqeuclidean"))
    options = {"partial_guess": np.column_stack(start), "rng": np.random.default_rng(0)}
    swapped = quadratic_assignment(lengths == 1, cdist(spots, spots, "sqeuclidean"), "2opt", options)
    return spots[swapped.col_ind]


def _sunflower(n_spots: int) -> Floats:
    """Evenly spaced points of the unit disc, from the centre outwards."""
    steps = np.arange(n_spots)
    return np.sqrt((steps + 0.5) / n_spots)[:, None] * _direction(steps).T


def _direction(step: int | np.ndarray) -> Floats:
    return np.array([np.cos(step * GOLDEN_ANGLE), np.sin(step * GOLDEN_ANGLE)])
