"""Representing an entity by a kernel density estimate over its entries."""

from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, row_blocks
from entitag.methods.representations.base import DensityRepresentation
from entitag.storable import Shape, model_part

SHARPNESS = 20  # an entry whose cosine is 0.1 less counts about a seventh as much


@model_part("kde", shares=("entities",))
class KDERepresentation(DensityRepresentation):
    """Each tagged entry is the centre of a kernel, and a score is the entity's share of all the density.

    Args:
        as_published: Score by log density, with Silverman's bandwidth for each entity, and try only the
            study's thresholds. Such scores cannot be compared across entities.
    """

    vectors_: Annotated[Floats, Shape("examples", "dimensions")]
    members_: Annotated[csr_array, Shape("tagged entities", "examples")]

    def __init__(self, as_published: bool = False) -> None:
        self.as_published = as_published

    @property
    def name(self) -> str:
        return "kde"

    def fit_entities(self, vectors: Floats, members: dict[str, Ints]) -> None:
        rows, starts = np.concatenate(list(members.values())), np.cumsum([0, *map(len, members.values())])
        self.vectors_ = vectors
        self.members_ = csr_array(
            (np.ones(len(rows), np.float32), rows, starts), (len(members), len(vectors))
        )

    def score_entities(self, vectors: Floats) -> Floats:
        score = self._log_densities if self.as_published else self._shares
        blocks = row_blocks(len(vectors), len(self.vectors_))
        return np.hstack([score(self.vectors_ @ vectors[rows].T) for rows in blocks]).T

    def _shares(self, cosines: Floats) -> Floats:
        kernels = np.exp(SHARPNESS * (cosines - cosines.max(axis=0)))
        return self.members_ @ kernels / kernels.sum(axis=0)

    def _log_densities(self, cosines: Floats) -> Floats:
        d, densities = self.vectors_.shape[1], []
        for rows in np.split(self.members_.indices, self.members_.indptr[1:-1]):
            variance = (len(rows) * (d + 2) / 4) ** (-2 / (d + 4))
            # Half the squared distance between two vectors of length 1 is 1 - cosine.
            kernels = np.exp((cosines[rows].astype(np.float64) - 1) / variance)
            densities.append(np.log(kernels.mean(axis=0)) - d / 2 * np.log(2 * np.pi * variance))
        return np.array(densities)
