"""Building and multiplying sparse matrices, where SciPy's own way is too slow or takes too much memory."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from entitag._util.arrays import BLOCK_CELLS, CACHED_CELLS, Floats, Ints

FEW_PRODUCTS = 10_000  # for fewer, SciPy's checks take longer than its arithmetic


def compact_csr(values: NDArray[Any], columns: Ints, indptr: Ints, shape: tuple[int, int]) -> csr_array:
    """Build a CSR matrix with 32-bit indices, unless it is too large for them.

    The arrays are not checked, since SciPy's checks would take a sixth of the time to tag one entry.
    """
    kind = np.int32 if max(*shape, len(values)) < 2**31 else np.int64
    matrix = copy(_blank_csr(shape))
    matrix.data, matrix.indices = values, columns.astype(kind, copy=False)
    matrix.indptr = indptr.astype(kind, copy=False)
    return matrix


@lru_cache
def _blank_csr(shape: tuple[int, int]) -> csr_array:
    blank = csr_array(shape)
    del blank.indptr  # which can be large
    return blank


def presence(lists: Iterable[Iterable[str]], column: Mapping[str, int]) -> csr_array:
    """Build a boolean matrix with a row for each list of names. Names without a column are left out."""
    found: list[int] = []
    ends = [0]
    for names in lists:
        found += map(column.get, names, repeat(len(column)))
        ends.append(len(found))
    columns = np.array(found, np.int64)
    is_known = columns < len(column)
    indptr = np.append(0, np.cumsum(is_known))[ends]
    matrix = compact_csr(np.ones(indptr[-1], bool), columns[is_known], indptr, (len(ends) - 1, len(column)))
    matrix.sum_duplicates()
    return matrix


def row_cells(matrix: csr_array, rows: Ints) -> tuple[Ints, Ints]:
    """Return, for each stored cell of these rows, its position in `rows` and in the matrix's data.

    For one entry, SciPy takes several times as long to check and build `matrix[rows]` as to fill it.
    """
    return _cells(matrix.indptr, rows)


def expand(lists: Sequence[Sequence[int]], chosen: Ints) -> tuple[Ints, Ints]:
    """Concatenate the chosen lists. Return each item's position in `chosen`, and the items."""
    ends = np.fromiter(accumulate(map(len, lists), initial=0), np.int64, len(lists) + 1)
    owners, cells = _cells(ends, chosen)
    return owners, np.fromiter(chain.from_iterable(lists), np.int64, ends[-1])[cells]


def _cells(indptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    starts = indptr[rows]
    lengths = indptr[rows + 1] - starts
    owners = np.arange(len(rows)).repeat(lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - lengths.cumsum()).repeat(lengths)


def column_counts(matrix: csr_array) -> Ints:
    """The number of stored cells in each column. `np.bincount` would first copy the indices to 64 bits."""
    counts = np.zeros(matrix.shape[1], np.int64)
    np.add.at(counts, matrix.indices, 1)
    return counts


def uneven_blocks(ends: Ints, size: int) -> list[slice]:
    """Split rows into slices of about this many cells. `ends` are the rows' boundaries, as in `indptr`."""
    cuts = {*ends.searchsorted(np.arange(size, ends[-1], size)).tolist()} - {len(ends) - 1}
    return [slice(start, stop) for start, stop in pairwise([0, *sorted(cuts), len(ends) - 1])]


def product_blocks(left: csr_array, right: csr_array) -> list[slice]:
    """Split the left matrix's rows so that each slice's product with the right one takes little memory."""
    n_products = np.append(0, np.diff(right.indptr)[left.indices].cumsum())[left.indptr]
    return uneven_blocks(n_products, BLOCK_CELLS)


def dense_product(left: csr_array, right: csr_array) -> Floats:
    """The product of two sparse matrices, as an array.

    SciPy's sparse product spends most of its time on finding which cells are filled, which is not needed.
    """
    product = np.zeros((left.shape[0], right.shape[1]), np.result_type(left.data, right.data))
    lengths = right.indptr[left.indices + 1] - right.indptr[left.indices]
    if left.shape[0] == 1 and lengths.sum() < FEW_PRODUCTS:
        owners, cells = row_cells(right, left.indices)
        np.add.at(product[0], right.indices[cells], left.data[owners] * right.data[cells])
        return product
    ends = np.append(0, lengths.cumsum())[left.indptr]
    for rows in uneven_blocks(ends, CACHED_CELLS):
        own = slice(left.indptr[rows.start], left.indptr[rows.stop])
        taken = right[left.indices[own]]
        terms = left.data[own].repeat(lengths[own]).astype(product.dtype, copy=False)
        terms *= taken.data
        # The terms of a cell are stored as its duplicates, which `toarray` sums.
        indptr = ends[rows.start : rows.stop + 1] - ends[rows.start]
        compact_csr(terms, taken.indices, indptr, product[rows].shape).toarray(out=product[rows])
    return product
