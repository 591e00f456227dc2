"""Aliases for array types, and small operations on dense and sparse arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Model files check arrays against these at run time, which the lazy alias `NDArray` would not allow.
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.floating[Any]]]
Ints = np.ndarray[tuple[Any, ...], np.dtype[np.integer[Any]]]
Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
#: A way to multiply two matrices: `np.matmul` or `rowwise_product`.
type Product = Callable[[Floats, Floats], Floats]

BLOCK_CELLS = 1_000_000
CACHED_CELLS = 200_000
FEW_PRODUCTS = 10_000  # for fewer, SciPy's checks take longer than its arithmetic


def unit_rows(vectors: Floats) -> Floats:
    """The rows scaled to length 1, as float32. A row of zeros stays zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def row_blocks(n_rows: int, width: int, cells: int | None = None) -> list[slice]:
    """Split the rows into slices small enough that a dense block of this width takes little memory."""
    step = max(1, (cells or BLOCK_CELLS) // max(1, width))
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def rowwise_product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, in which each row has exactly the values that it would have by itself.

    How BLAS rounds a row of a matrix product depends on the row's position and on the number of rows. Such
    errors decide ties among neighbours and candidates, so an entry's result would depend on its batch.
    """
    rows = np.ascontiguousarray(left)[:, None]
    product = np.zeros((len(left), 1, right.shape[1]), np.result_type(left, right))
    # All rows pass over one contiguous strip of the right matrix while it is in the processor's cache.
    if right.flags.c_contiguous:
        for strip in row_blocks(len(right), right.shape[1], CACHED_CELLS):
            product += rows[:, :, strip] @ right[strip]
    else:
        for strip in row_blocks(right.shape[1], len(right), CACHED_CELLS):
            product[:, :, strip] = rows @ right[:, strip]
    return product[:, 0]


def row_maxima(rows: Ints, values: Floats) -> Floats:
    """For each value, the largest of those that belong to the same row."""
    maxima = np.full((rows.max(initial=-1) + 1, *values.shape[1:]), -np.inf, values.dtype)
    np.maximum.at(maxima, rows, values)
    return maxima[rows]


def best_of_rows(rows: Ints, values: Floats, n_rows: int) -> Floats:
    """Return the maximum of each row's values and zero. `rows` gives the row of each value."""
    best = np.zeros(n_rows)
    np.maximum.at(best, rows, values.astype(np.float64))
    return best


def top_columns(block: Floats, k: int) -> Ints:
    """The columns of each row's k largest values, in no order. Ties do not depend on the other rows."""
    n_rows, width = block.shape
    if k >= width:
        return np.broadcast_to(np.arange(width), block.shape)
    if (depth := int((width / k) ** 0.5)) < 4:
        return np.argpartition(block, -k, axis=1)[:, -k:]
    # In a wide block, the k largest lie in the k groups of columns with the largest maxima, or in the rest.
    n_groups = width // depth
    maxima = block[:, : depth * n_groups].reshape(n_rows, depth, n_groups).max(axis=1)
    groups = np.argpartition(maxima, -k, axis=1)[:, -k:, None] + n_groups * np.arange(depth)
    columns = np.empty((n_rows, k * depth + width % depth), np.intp)
    columns[:, : k * depth] = groups.reshape(n_rows, k * depth)
    columns[:, k * depth :] = np.arange(depth * n_groups, width)
    return along_rows(columns, along_rows(block, columns).argpartition(-k, axis=1)[:, -k:])


def distinct(numbers: Ints) -> Ints:
    """Return the unique numbers in ascending order, several times faster than `np.unique`."""
    numbers = np.sort(numbers)
    is_new = np.ones(len(numbers), bool)
    is_new[1:] = numbers[1:] != numbers[:-1]
    return numbers[is_new]


def along_rows(block: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """Return `block[i, columns[i]]` for every row i."""
    return block[np.arange(len(block))[:, None], columns]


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


def uneven_blocks(ends: Ints, size: int) -> list[slice]:
    """Split rows into slices of about this many cells. `ends` are the rows' boundaries, as in `indptr`."""
    cuts = {*ends.searchsorted(np.arange(size, ends[-1], size)).tolist()} - {len(ends) - 1}
    return [slice(start, stop) for start, stop in pairwise([0, *sorted(cuts), len(ends) - 1])]


def product_blocks(left: csr_array, right: csr_array) -> list[slice]:
    """Split the left matrix's rows so that each slice's product with the right one takes little memory."""
    n_products = np.append(0, np.diff(right.indptr)[left.indices].cumsum())[left.indptr]
    return uneven_blocks(n_products, BLOCK_CELLS)


def midranks(values: Floats) -> Floats:
    """Each value's rank from 0, where equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - 1) / 2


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
