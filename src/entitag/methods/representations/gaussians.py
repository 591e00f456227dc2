"""Mixtures of Gaussians as plain arrays, with a regularised fit that works on a handful of points."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from entitag._util.arrays import Floats
from entitag.methods.representations.clusters import cluster
from entitag.storable import Shape, model_part

Covariance = Literal["diag", "full"]

MAX_DIMENSIONS, MAX_COMPONENTS = 100, 5  # the study's
EM_STEPS = 3  # few are needed, because EM starts from k-means
#: The numbers of pseudo-entries that pull a mean toward 0 and a covariance toward the identity.
MEAN_PRIOR = 1
COVARIANCE_PRIOR = {"diag": 50, "full": 200}


@model_part("projection", shares=("dimensions", "components"))
@dataclass(frozen=True)
class Projection:
    """An affine map to fewer dimensions."""

    origin: Annotated[Floats, Shape("dimensions")]
    axes: Annotated[Floats, Shape("components", "dimensions")]

    def __call__(self, vectors: Floats) -> Floats:
        return (vectors - self.origin) @ self.axes.T


@model_part("gaussian", shares=("components",))
@dataclass(frozen=True)
class Gaussian:
    """A weighted Gaussian whose precision matrix is a diagonal plus a low-rank correction.

    A full covariance from n points takes at most n axes, so the many rare entities stay small and quick.
    """

    mean: Annotated[Floats, Shape("components")]
    diagonal: Annotated[Floats, Shape("components")]
    axes: Annotated[Floats, Shape("axes", "components")]
    changes: Annotated[Floats, Shape("axes")]
    log_peak: float

    @classmethod
    def axis_aligned(cls, weight: float, mean: Floats, variances: Floats) -> Gaussian:
        """Build a Gaussian with a diagonal covariance."""
        no_axes = np.empty((0, len(mean)), mean.dtype)
        return cls(mean, 1 / variances, no_axes, variances[:0], _log_peak(weight, variances))

    @classmethod
    def rotated(cls, weight: float, mean: Floats, axes: Floats, variances: Floats, rest: float) -> Gaussian:
        """Build a Gaussian with these variances along these axes, and `rest` in all other directions."""
        log_peak = _log_peak(weight, np.append(variances, np.full(len(mean) - len(axes), rest)))
        return cls(mean, np.full_like(mean, 1 / rest), axes, 1 / variances - 1 / rest, log_peak)

    def log_density(self, points: Floats) -> Floats:
        """The log of the weight times the density at each point."""
        offsets = points - self.mean
        along_axes = np.square(offsets @ self.axes.T) @ self.changes
        return self.log_peak - (np.square(offsets) @ self.diagonal + along_axes) / 2


def log_density(mixture: list[Gaussian], points: Floats) -> Floats:
    """The log of the sum of the weighted densities at each point."""
    return np.logaddexp.reduce([gaussian.log_density(points) for gaussian in mixture])


def whitening(vectors: Floats) -> Projection:
    """Fit a projection onto the leading principal components, with each scaled to variance 1."""
    origin = vectors.mean(axis=0)
    variances, axes = _principal_axes((vectors - origin) / len(vectors) ** 0.5)
    # Whitening a few points in as many dimensions would leave them all equally far apart.
    kept = min(MAX_DIMENSIONS, max(1, len(vectors) // 3))
    return Projection(origin, axes[:kept] / np.sqrt(np.maximum(variances[:kept, None], 1e-9)))


def shrunk_mixture(points: Floats, covariance: Covariance, random_state: int) -> list[Gaussian]:
    """Fit a regularised mixture to whitened points, adding components while the BIC falls.

    The components' weights add up to the number of points.
    """
    n, d = points.shape
    bic_penalty = np.log(n) * (1 + d + (d if covariance == "diag" else d * (d + 1) / 2))
    prior = COVARIANCE_PRIOR[covariance]
    # The prior keeps every density below this peak, so most entities need not try a second component.
    ceiling = n * _log_peak(n, np.full(d, prior / (n + prior)))
    best = [_shrunk_gaussian(points, np.ones(n, points.dtype), covariance)]
    for size in range(2, min(MAX_COMPONENTS, n - 1) + 1):
        to_beat = log_density(best, points).sum() + bic_penalty / 2
        if to_beat >= ceiling:
            break
        shares = cluster(points, size, random_state)
        for _ in range(EM_STEPS):
            mixture = [_shrunk_gaussian(points, share, covariance) for share in shares]
            parts = np.array([gaussian.log_density(points) for gaussian in mixture])
            total = np.logaddexp.reduce(parts)
            shares = np.exp(parts - total)
        if total.sum() <= to_beat:
            break
        best = mixture
    return best


def _shrunk_gaussian(points: Floats, shares: Floats, covariance: Covariance) -> Gaussian:
    weight, prior = max(float(shares.sum()), 1e-9), COVARIANCE_PRIOR[covariance]
    mean = shares @ points / (weight + MEAN_PRIOR)
    spread = (points - mean) * np.sqrt(shares[:, None] / (weight + prior))
    rest = prior / (weight + prior)
    if covariance == "diag":
        return Gaussian.axis_aligned(weight, mean, np.square(spread).sum(axis=0) + rest)
    variances, axes = _principal_axes(spread)
    return Gaussian.rotated(weight, mean, axes, variances + rest, rest)


def _principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The leading eigenvalues and eigenvectors of `rows.T @ rows`, largest first."""
    if len(rows) < rows.shape[1]:
        _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
        return np.square(lengths), axes
    values, columns = np.linalg.eigh(rows.T @ rows)
    return values[::-1], columns.T[::-1].copy()


def _log_peak(weight: float, variances: Floats) -> float:
    return float(np.log(weight) - np.log(2 * np.pi * variances).sum() / 2)
