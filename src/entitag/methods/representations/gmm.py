"""Representing an entity by a Gaussian mixture."""

import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag.errors import InputError
from entitag.methods.representations.base import DensityRepresentation
from entitag.methods.representations.gaussians import (
    COVARIANCE_PRIOR,
    MAX_COMPONENTS,
    MAX_DIMENSIONS,
    Covariance,
    Gaussian,
    Projection,
    log_density,
    shrunk_mixture,
    whitening,
)
from entitag.storable import Shape, model_part


@model_part("gmm", shares=("entities",))
class GMMRepresentation(DensityRepresentation):
    """Each entity is a mixture of up to five Gaussians, their number chosen by BIC.

    All entities share one whitened space, and each is shrunk toward the corpus as a whole. A score is the log
    of the entity's density over that of the corpus, plus the log of its share of the entries.

    Args:
        covariance: `diag` or `full`.
        as_published: Give each entity its own PCA, score by log-likelihood there, and try only the study's
            thresholds. Such scores cannot be compared across entities.
    """

    covariance: Covariance
    space_: Projection | None
    corpus_: Gaussian | None
    models_: Annotated[list[list[Gaussian] | PublishedMixture], Shape("tagged entities")]

    def __init__(self, covariance: Covariance = "diag", as_published: bool = False) -> None:
        self.covariance = covariance
        self.as_published = as_published

    @property
    def name(self) -> str:
        return f"gmm-{self.covariance}"

    def fit_entities(self, vectors: Floats, members: dict[str, Ints]) -> None:
        if self.covariance not in COVARIANCE_PRIOR:
            raise InputError(f'The covariance must be "diag" or "full", not {self.covariance!r}.')
        self.space_ = self.corpus_ = None
        if not self.as_published:
            self.space_ = whitening(vectors)
            vectors = self.space_(vectors)
            self.corpus_ = Gaussian.axis_aligned(len(vectors), vectors.mean(axis=0), np.ones_like(vectors[0]))
        super().fit_entities(vectors, members)

    def fit_entity(self, vectors: Floats) -> list[Gaussian] | PublishedMixture:
        fit = PublishedMixture.fit if self.as_published else shrunk_mixture
        return fit(vectors, self.covariance, self.random_state_)

    def score_entities(self, vectors: Floats) -> Floats:
        if self.space_ is None or self.corpus_ is None:
            return super().score_entities(vectors)
        points = self.space_(vectors)
        return super().score_entities(points) - self.corpus_.log_density(points)[:, None]

    def score_entity(self, model: list[Gaussian] | PublishedMixture, vectors: Floats) -> Floats:
        return model.score(vectors) if isinstance(model, PublishedMixture) else log_density(model, vectors)


@model_part("published-mixture", shares=("dimensions",))
@dataclass(frozen=True)
class PublishedMixture:
    """The study's model of an entity: a mixture in its own PCA space, or with one entry just that vector."""

    space: Projection
    mixture: list[Gaussian]

    @classmethod
    def fit(cls, vectors: Floats, covariance: Covariance, random_state: int) -> PublishedMixture:
        """Fit with scikit-learn's defaults, as the study does."""
        from sklearn.decomposition import PCA
        from sklearn.mixture import GaussianMixture

        n, d = vectors.shape
        if n == 1:
            return cls(Projection(np.zeros_like(vectors[0]), vectors), [])
        with warnings.catch_warnings(action="ignore"):  # copies of an entry leave components with no points
            pca = PCA(min(MAX_DIMENSIONS, d, n - 1), random_state=random_state)
            points = pca.fit_transform(vectors.astype(np.float64))
            fits = (
                GaussianMixture(size, covariance_type=covariance, random_state=random_state).fit(points)
                for size in range(1, min(MAX_COMPONENTS, n - 1) + 1)
            )
            best = min(fits, key=lambda fit: fit.bic(points))
        parts = zip(best.weights_, best.means_, best.covariances_, strict=True)
        return cls(Projection(pca.mean_, pca.components_), [_as_gaussian(*part) for part in parts])

    def score(self, vectors: Floats) -> Floats:
        """Return each vector's log-likelihood, or its cosine if the entity has only one entry."""
        points = self.space(vectors)
        return log_density(self.mixture, points) if self.mixture else points[:, 0]


def _as_gaussian(weight: float, mean: Floats, covariance: Floats) -> Gaussian:
    if covariance.ndim == 1:
        return Gaussian.axis_aligned(weight, mean, covariance)
    variances, columns = np.linalg.eigh(covariance)
    return Gaussian.rotated(weight, mean, columns.T, variances, rest=1)
