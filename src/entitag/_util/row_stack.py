"""Building a large sparse matrix from blocks of rows, without holding both the blocks and the whole."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag._util.sparse import compact_csr, uneven_blocks


class RowStack:
    """A CSR matrix that grows in place. All its blocks must have the same width and type."""

    def __init__(self) -> None:
        self._data, self._indices = bytearray(), bytearray()
        self._lengths: list[Ints] = []

    def append(self, block: csr_array) -> None:
        """Add rows at the end."""
        self._data += block.data.tobytes()
        self._indices += block.indices.astype(np.int32, copy=False).tobytes()
        self._lengths.append(np.diff(block.indptr))
        self._width, self._dtype = block.shape[1], block.dtype

    def matrix(self) -> csr_array:
        """Return all rows. There must be a block, and none may be added afterwards."""
        indptr = np.append(0, np.concatenate(self._lengths).cumsum(dtype=np.int64))
        data, indices = np.frombuffer(self._data, self._dtype), np.frombuffer(self._indices, np.int32)
        return compact_csr(data, indices, indptr, (len(indptr) - 1, self._width))


def stack_rows(blocks: Iterable[csr_array]) -> csr_array:
    """Concatenate one or more blocks of rows, letting go of each as soon as it is copied."""
    stack = RowStack()
    for block in blocks:
        stack.append(block)
    return stack.matrix()


def map_row_blocks(function: Callable[[csr_array], csr_array], matrix: csr_array, size: int) -> csr_array:
    """Apply a function that works row by row to blocks of about `size` cells, and stack the results."""
    if matrix.nnz <= size:
        return function(matrix)
    return stack_rows(function(matrix[rows]) for rows in uneven_blocks(matrix.indptr, size))
