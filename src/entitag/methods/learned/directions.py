"""The principal directions of a collection's vectors.

A name whose vector points along them is near to many entries by chance, so its cosines are weaker evidence.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from entitag._util.arrays import Floats, Ints, rowwise_product
from entitag.storable import Shape, model_part

N_AXES = 64  # further axes hardly stand out from the rest
ENOUGH_ENTRIES = 2000
POWER_STEPS = 3  # of power iteration; the axes need only span the right subspace


@model_part("directions", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class Directions:
    """The entries' principal axes, and each name's spread and length along them.

    Attributes:
        damping: The share of a vector's squared component along each axis that whitening removes.
        spreads: For each name, the standard deviation of its cosines with entries.
        lengths: Each name's length once it is whitened.
    """

    axes: Annotated[Floats, Shape("dimensions", "axes")]
    damping: Annotated[Floats, Shape("axes")]
    spreads: Annotated[Floats, Shape("entities")]
    lengths: Annotated[Floats, Shape("entities")]

    @classmethod
    def fit(cls, entries: Floats, names: Floats) -> Directions:
        """Find the axes from the entries' and the names' centred vectors of length 1.

        The mean variance is added in every direction, because the entries may be few.
        """
        entries, size = entries[:: 1 + len(entries) // ENOUGH_ENTRIES], entries.shape[1]
        axes = np.random.default_rng(0).normal(size=(size, min(N_AXES, size))).astype(np.float32)
        for _ in range(POWER_STEPS):
            axes = np.linalg.qr(entries.T @ (entries @ axes)).Q
        projected = entries @ axes
        variances, rotation = np.linalg.eigh(projected.T @ projected / max(len(entries), size))
        axes, variances = axes @ rotation, np.maximum(variances, 0)
        damping, along = variances / (variances + 1 / size), np.square(names @ axes)
        return cls(axes, damping, np.sqrt(along @ variances + 1 / size), _lengths(along, damping))

    def whitened_cosines(self, entries: Floats, names: Floats, rows: Ints, columns: Ints) -> Floats:
        """The cosines of some pairs, once the main directions are damped."""
        projected = rowwise_product(entries, self.axes)
        damped = (entries - rowwise_product(projected * self.damping, self.axes.T)) / _lengths(
            np.square(projected), self.damping
        )[:, None]
        return np.vecdot(damped[rows], names[columns]) / self.lengths[columns]


def _lengths(squares_along: Floats, damping: Floats) -> Floats:
    return np.sqrt(np.maximum(1 - np.vecdot(squares_along, damping), 1e-6))
