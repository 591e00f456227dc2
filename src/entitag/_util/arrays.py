"""Aliases for array types, and small operations on dense arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Model files check arrays against these at run time, which the lazy alias `NDArray` would not allow.
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.floating[Any]]]
Ints = np.ndarray[tuple[Any, ...], np.dtype[np.integer[Any]]]
Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
#: A way to multiply two matrices: `np.matmul` or `rowwise_product`.
type Product = Callable[[Floats, Floats], Floats]

BLOCK_CELLS = 1_000_000  # an array of this size takes little memory, and few Python calls for its work
CACHED_CELLS = 200_000  # and one of this size stays in the processor's cache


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


def midranks(values: Floats) -> Floats:
    """Each value's rank from 0, where equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - 1) / 2
