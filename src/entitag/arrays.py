"""Names for the array types that pass between the steps, and the operations that all steps share."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, get_index_dtype

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

BLOCK_CELLS = 2_000_000


def unit_rows(vectors: Floats) -> Floats:
    """The rows scaled to length 1, as float32. A row of zeros stays zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))


def row_blocks(n_rows: int, width: int) -> list[slice]:
    """Slices of rows few enough that a dense block of that width stays small."""
    step = max(1, BLOCK_CELLS // max(1, width))
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def row_maxima(rows: Ints, values: Floats) -> Floats:
    """For each value, the largest of those that belong to the same row."""
    maxima = np.full((rows.max(initial=-1) + 1, *values.shape[1:]), -np.inf, values.dtype)
    np.maximum.at(maxima, rows, values)
    return maxima[rows]


def best_of_rows(rows: Ints, values: Floats, n_rows: int) -> Floats:
    """For each row, the largest of its values, or zero if that is more."""
    best = np.zeros(n_rows)
    np.maximum.at(best, rows, values.astype(np.float64))
    return best


def top_columns(block: Floats, k: int) -> Ints:
    """The columns of each row's k largest values, in no order."""
    n_rows, width = block.shape
    if k >= width:
        return np.broadcast_to(np.arange(width), block.shape)
    if (depth := int((width / k) ** 0.5)) < 4 or (block.size < 50_000 and width < 2000):
        return np.argpartition(block, -k, axis=1)[:, -k:]
    # In a wide block, the k largest lie in the k piles of columns with the largest maxima, or are left over.
    n_piles = width // depth
    maxima = block[:, : depth * n_piles].reshape(n_rows, depth, n_piles).max(axis=1)
    piles = np.argpartition(maxima, -k, axis=1)[:, -k:, None] + n_piles * np.arange(depth)
    left_over = np.broadcast_to(np.arange(depth * n_piles, width), (n_rows, width % depth))
    columns = np.hstack([piles.reshape(n_rows, k * depth), left_over])
    best = np.argpartition(np.take_along_axis(block, columns, axis=1), -k, axis=1)[:, -k:]
    return np.take_along_axis(columns, best, axis=1)


def compact_csr(values: NDArray[Any], columns: Ints, indptr: Ints, shape: tuple[int, int]) -> csr_array:
    """A sparse matrix whose indices take half the memory, where they fit."""
    kind = get_index_dtype((), maxval=max(*shape, len(values)))
    return csr_array((values, columns.astype(kind, copy=False), indptr.astype(kind, copy=False)), shape=shape)


def presence(lists: Iterable[Iterable[str]], column: Mapping[str, int]) -> csr_array:
    """A boolean row for each list of names. Names that have no column are left out."""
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
