"""A plot of one entity's vectors in two dimensions, with k-means centroids and Gaussian ellipses."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.mixture import GaussianMixture

from entitag._util.arrays import Floats
from entitag._util.cores import one_blas_thread
from entitag.errors import InputError
from entitag.evaluation.analysis import entity_column
from entitag.evaluation.result import Result
from entitag.methods.representations import KMeansRepresentation
from entitag.report.style import COLOURS, add_legend, new_figure

MOST_POINTS = 500
MOST_COMPONENTS = 5
ENTRIES_PER_COMPONENT = 10


@one_blas_thread()
def entity_picture(result: Result, entity: str) -> Figure:
    """An entity's entries on their first two principal axes, with k-means centroids and 2-sigma ellipses.

    The ellipses are those of a Gaussian mixture fitted in the plane, its size chosen by BIC. Of more than
    500 entries, a sample is used.
    """
    examples = result.examples
    if examples.entries.embedder is None:
        raise InputError(f"The picture needs vectors, and {result.name} has none.")
    carries = examples.tags[:, [entity_column(examples.vocabulary.names, entity)]].toarray().ravel()
    if not carries.any():
        raise InputError(f"No entry is tagged {entity!r}, so there is nothing to draw.")
    random = np.random.default_rng(0)
    own, others = (
        result.vectors[random.permutation(np.flatnonzero(rows))[:MOST_POINTS]].astype(float)
        for rows in (carries, ~carries)
    )
    centre = own.mean(axis=0)
    principal = np.linalg.svd(own - centre, full_matrices=False).Vh[:2]
    plane = np.pad(principal, ((0, 2 - len(principal)), (0, 0))).T
    points = (own - centre) @ plane
    # A centroid is scaled to length 1, which would push it out of its cluster here. Draw the cluster's mean.
    clusters = (own @ KMeansRepresentation().fit_entity(own).T).argmax(axis=1)
    centroids = np.array([points[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])

    figure, axes = new_figure()
    axes.plot(
        *points.T, "o", color=COLOURS[0], markersize=4, markeredgewidth=0, alpha=0.7, label="Its entries"
    )
    axes.plot(
        *((others - centre) @ plane).T, ".", color="#c3cad3", markersize=3, zorder=1, label="Other entries"
    )
    axes.plot(
        *centroids.T, "X", color=COLOURS[1], markersize=12, markeredgecolor="white", label="k-means centroids"
    )
    for index, ellipse in enumerate(_ellipses(points)):
        axes.plot(*ellipse.T, color=COLOURS[2], label=None if index else "GMM, 2 sigma")
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    add_legend(figure)
    return figure


def _ellipses(points: Floats) -> list[Floats]:
    n_distinct = len(np.unique(points.round(6), axis=0))
    if n_distinct < 3:
        return []
    sizes = range(1, min(MOST_COMPONENTS, max(1, n_distinct // ENTRIES_PER_COMPONENT)) + 1)
    mixtures = (
        GaussianMixture(size, reg_covar=1e-4, init_params="k-means++", random_state=0).fit(points)
        for size in sizes
    )
    best = min(mixtures, key=lambda mixture: mixture.bic(points))
    angles = np.linspace(0, 2 * np.pi, 80)
    circle = 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    return [
        mean + circle @ np.linalg.cholesky(covariance).T
        for mean, covariance in zip(best.means_, best.covariances_, strict=True)
    ]
