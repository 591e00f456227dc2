"""The inverse of a Cholesky factor, computed in fixed strips that the cores share.

LAPACK's `potrf` and `trtri` compute the same, but their rounding depends on the number of BLAS threads, so
they would have to run on one core. For 10,000 entries and 700 entities the solve then takes 6.2 s, against
3.6 s here on two cores.
"""

import numpy as np
from scipy.linalg import lapack

from entitag._util.arrays import Floats
from entitag._util.cores import in_parallel

STRIP = 384  # wide enough for quick products, and narrow enough to waste little on the triangle's zeros


def invert_factor(matrix: Floats) -> None:
    """Overwrite a positive definite matrix with the upper triangle R for which R Rᵀ is its inverse.

    Only the upper triangle is read.

    Raises:
        LinAlgError: If the matrix is not positive definite.
    """
    strips = _strips(len(matrix))
    for number, strip in enumerate(strips):
        _extend(matrix, strips[:number], strip)


def times_triangle(triangle: Floats, values: Floats) -> Floats:
    """Return the product of an upper triangular matrix and another matrix."""

    def multiply(rows: slice) -> Floats:
        return triangle[rows, rows.start :] @ values[rows.start :]

    return np.concatenate(in_parallel(multiply, _strips(len(triangle)), "Solving"))


def _strips(size: int) -> list[slice]:
    return [slice(start, min(start + STRIP, size)) for start in range(0, size, STRIP)]


def _extend(matrix: Floats, done: list[slice], new: slice) -> None:
    """Compute the `new` columns of R in place, given the strips that are `done`."""
    matrix[new, : new.start] = 0
    given = matrix[: new.start, new].copy()
    factor = np.empty_like(given)  # these columns of the Cholesky factor

    def solve(rows: slice) -> Floats:
        factor[rows] = matrix[: rows.stop, rows].T @ given[: rows.stop]
        return factor[rows].T @ factor[rows]

    matrix[new, new] = corner = _corner(matrix[new, new] - sum(in_parallel(solve, done[::-1], "Solving")))

    def invert(rows: slice) -> None:
        matrix[rows, new] = -(matrix[rows, rows.start : new.start] @ factor[rows.start :]) @ corner

    in_parallel(invert, done, "Solving")


def _corner(block: Floats) -> Floats:
    """Return R for one diagonal block."""
    factor, failure = lapack.spotrf(block.T, lower=True, clean=True)
    if failure or not np.isfinite(factor.diagonal()).all():  # some builds pass over NaN
        raise np.linalg.LinAlgError
    return lapack.strtri(factor, lower=True)[0].T
