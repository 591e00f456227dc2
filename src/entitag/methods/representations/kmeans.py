"""Representing an entity by a few k-means centroids."""

from numbers import Integral
from typing import Annotated

import numpy as np

from entitag._util.arrays import Floats, Ints, unit_rows
from entitag.errors import InputError
from entitag.methods.representations.base import EntityRepresentation
from entitag.methods.representations.clusters import RESTARTS, cluster
from entitag.scoring.matrix import Scores
from entitag.storable import Shape, model_part


@model_part("kmeans", shares=("entities",))
class KMeansRepresentation(EntityRepresentation):
    """Each entity is a few centroids of length 1, and a score is the best cosine to one of them.

    Args:
        n_centroids: The most centroids per entity. By default, 1 under 5 entries, 2 under 10, and else 3.
        per_entity: Other numbers for some entities, by name. `sweep_centroids` finds both settings.
        as_published: Cluster with scikit-learn and try only the study's thresholds, 0.30 to 0.90.
    """

    n_centroids: int | None
    per_entity: dict[str, int] | None
    as_published: bool
    centroids_: Annotated[Floats, Shape("centroids", "dimensions")]
    starts_: Annotated[Ints, Shape("tagged entities", below="centroids")]

    def __init__(
        self,
        n_centroids: int | None = None,
        per_entity: dict[str, int] | None = None,
        as_published: bool = False,
    ) -> None:
        self.n_centroids = n_centroids
        self.per_entity = per_entity
        self.as_published = as_published

    @property
    def name(self) -> str:
        return "kmeans"

    def fit_entity(self, vectors: Floats, count: int | None = None) -> Floats:
        """Cluster one entity's vectors, and return the centroids."""
        if count is None:
            count = published_count(len(vectors)) if self.n_centroids is None else self.n_centroids
        if not isinstance(count, Integral) or count < 1:
            raise InputError(f"The number of centroids must be a whole number from 1 up, not {count!r}.")
        if not self.as_published or count == 1:
            return unit_rows(cluster(vectors, count, self.random_state_) @ vectors)
        from sklearn.cluster import KMeans

        count = min(count, len(np.unique(vectors, axis=0)))
        means = KMeans(count, n_init=RESTARTS, random_state=self.random_state_).fit(vectors)
        return unit_rows(means.cluster_centers_)

    def score_entity(self, model: Floats, vectors: Floats) -> Floats:
        return (vectors @ model.T).max(axis=1)

    def fit_entities(self, vectors: Floats, members: dict[str, Ints]) -> None:
        counts = self.per_entity or {}
        centroids = [self.fit_entity(vectors[rows], counts.get(name)) for name, rows in members.items()]
        self.centroids_ = np.concatenate(centroids)
        self.starts_ = np.cumsum([0, *map(len, centroids[:-1])])

    def score_entities(self, vectors: Floats) -> Floats:
        return np.maximum.reduceat(vectors @ self.centroids_.T, self.starts_, axis=1)

    def cuts(self, scores: Scores) -> Floats | None:
        return np.arange(30, 95, 5) / 100 if self.as_published else None


def published_count(n_entries: int) -> int:
    """The study's number of centroids for an entity with this many entries."""
    return 1 if n_entries < 5 else 2 if n_entries < 10 else 3
