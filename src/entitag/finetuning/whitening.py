"""A last, linear layer that damps the directions in which the entries of one entity differ.

Those directions mostly stand for the entries' other tags, which otherwise leak into the entity's centroids.
"""

from typing import Any

import numpy as np

from entitag._util.arrays import Floats, unit_rows
from entitag.embedding.local.torch_models import EXTRA, import_torch
from entitag.errors import import_extra
from entitag.scoring.matrix import Tags


def whitening_matrix(vectors: Floats, tags: Tags) -> Floats:
    """Compute the matrix that whitens the scatter within entities, regularised more for fewer entries."""
    (n, d), weights = vectors.shape, tags.astype(np.float64)
    sums, counts = weights.T @ vectors, np.maximum(weights.sum(axis=0), 1)
    scatter = (vectors.T * weights.sum(axis=1)) @ vectors - (sums.T / counts) @ sums
    spreads, axes = np.linalg.eigh(scatter)
    floor = max(spreads.mean(), 1e-6) * (1 + (2 * d / n) ** 2)
    return ((axes / np.sqrt(1 + np.maximum(spreads, 0) / floor)) @ axes.T).astype(np.float32)


def add_whitening_layer(model: Any, vectors: Floats, tags: Tags) -> Floats:
    """Fit a whitening layer on entries' vectors, append it to the model, and return the whitened vectors."""
    torch, modules = import_torch(), import_extra("sentence_transformers.base.modules", EXTRA)
    matrix = whitening_matrix(vectors, tags)
    dense = modules.Dense(*matrix.shape, False, torch.nn.Identity(), torch.tensor(matrix))
    model.append(dense.to(model.device)).append(modules.Normalize())
    return unit_rows(vectors @ matrix)
