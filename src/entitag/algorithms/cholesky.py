"""The inverse of a positive definite matrix as a triangular factor, in fixed strips that the cores share.

LAPACK's `potrf` and `trtri` compute the same, but they need the whole square in memory. Their rounding also
depends on the number of BLAS threads, so they would have to run on one core.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, row_blocks
from entitag._util.cores import in_parallel

STRIP = 384  # wide enough for quick products, and narrow enough to waste little on the triangle's zeros


class InverseFactor:
    """The upper triangle R for which R Rᵀ is the inverse of a positive definite matrix.

    It is held as strips of columns, each of which ends at the diagonal.

    Args:
        size: The matrix's number of rows.
        upper: Gives the matrix's values in some columns, in the rows up to the last of those columns.

    Raises:
        LinAlgError: If the matrix is not positive definite.
    """

    def __init__(self, size: int, upper: Callable[[slice], Floats]) -> None:
        self._ranges = row_blocks(size, 1, STRIP)
        self._strips = in_parallel(upper, self._ranges, "Comparing entries")
        for number in range(len(self._strips)):
            self._invert_strip(number)

    def solve(self, values: csr_array) -> Floats:
        """Return the product of the inverse and a sparse matrix."""
        solution = np.empty(values.shape, np.float32)

        def solve_columns(columns: slice) -> None:
            part = values[:, columns]
            halfway = np.concatenate([strip.T @ part[: len(strip)] for strip in self._strips])
            for number, rows in enumerate(self._ranges):
                solution[rows, columns] = self._times(number, halfway)

        in_parallel(solve_columns, row_blocks(values.shape[1], 1, STRIP), "Solving")
        return solution

    def inverse_among(self, rows: Ints) -> Floats:
        """Return the inverse's values in these ascending rows and the same columns."""
        inverse = np.zeros((len(rows), len(rows)), np.float32)
        for strip in self._strips:
            part = strip[rows[rows < len(strip)]]
            inverse[: len(part), : len(part)] += part @ part.T
        return inverse

    def _times(self, number: int, values: Floats) -> Floats:
        """Multiply one range of R's rows with a matrix, using as many of R's columns as that has rows."""
        rows = self._ranges[number]
        product = np.zeros((rows.stop - rows.start, values.shape[1]), np.float32)
        for columns, strip in zip(self._ranges[number:], self._strips[number:], strict=True):
            if columns.stop <= len(values):
                product += strip[rows] @ values[columns]
        return product

    def _invert_strip(self, new: int) -> None:
        """Overwrite one strip of the matrix with that of R, given R's earlier strips."""
        strip, columns = self._strips[new], self._ranges[new]
        factor = np.empty_like(strip[: columns.start])  # these columns of the Cholesky factor

        def solve(number: int) -> Floats:
            rows = self._ranges[number]
            factor[rows] = self._strips[number].T @ strip[: rows.stop]
            return factor[rows].T @ factor[rows]

        explained = sum(in_parallel(solve, range(new)[::-1], "Solving"))
        strip[columns] = corner = _corner(strip[columns] - explained)

        def invert(number: int) -> None:
            strip[self._ranges[number]] = -self._times(number, factor) @ corner

        in_parallel(invert, range(new), "Solving")


def _corner(block: Floats) -> Floats:
    """Return R for one diagonal block."""
    factor, failure = lapack.spotrf(block.T, lower=True, clean=True)
    if failure or not np.isfinite(factor.diagonal()).all():  # some builds pass over NaN
        raise np.linalg.LinAlgError
    return lapack.strtri(factor, lower=True)[0].T
