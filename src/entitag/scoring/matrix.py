"""The two sparse entries-by-entities matrices that the steps exchange.

In `Scores`, a stored value is a score, even if it is zero or negative. A pair that is not stored was no
candidate: it ranks last and is never a tag. Sparse arithmetic drops stored zeros, so build scores with the
functions here. `Tags` is boolean and stores only its true pairs. Both keep each row's columns sorted.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack

from entitag._util.arrays import Bools, Floats, Ints, along_rows, top_columns
from entitag._util.sparse import compact_csr, presence

Scores: TypeAlias = csr_array  # noqa: UP040  (model files check annotations against the class itself)
Tags: TypeAlias = csr_array  # noqa: UP040

#: The most entities that are scored for one entry.
MAX_CANDIDATES = 1000


def tag_matrix(tags: Iterable[Iterable[str]], names: Sequence[str]) -> Tags:
    """Lists of names as a matrix with a column per name. Other names are left out."""
    return presence(tags, {name: column for column, name in enumerate(names)})


def from_pairs(rows: Ints, columns: Ints, values: Floats | Bools, shape: tuple[int, int]) -> csr_array:
    """Build a matrix from distinct (row, column) pairs in any order, keeping values of zero."""
    return csr_array((values, (rows, columns)), shape=shape)


def from_dense(block: Floats, columns: Ints, n_entities: int) -> Scores:
    """Each row's best scores, from a dense block whose columns stand for the given entities."""
    best = top_columns(block, MAX_CANDIDATES)
    rows = np.repeat(np.arange(len(block)), best.shape[1])
    values = along_rows(block, best).ravel()
    return from_pairs(rows, columns[best].ravel(), values, (len(block), n_entities))


def stack(blocks: Iterable[csr_array], n_entities: int) -> csr_array:
    """Concatenate blocks of rows. No blocks give a matrix without rows."""
    blocks = list(blocks)
    if len(blocks) == 1:
        return blocks[0]
    return vstack(blocks, format="csr") if blocks else csr_array((0, n_entities), dtype=np.float32)


def pair_rows(matrix: csr_array) -> Ints:
    """The row of each stored pair; `matrix.indices` holds the columns."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def pair_keys(matrix: csr_array) -> Ints:
    """One number per stored pair, ascending: row times width plus column."""
    keys = (np.arange(matrix.shape[0]) * matrix.shape[1]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])
    keys += matrix.indices
    return keys


def values_at(matrix: csr_array, pairs: csr_array, missing: float = 0) -> Floats:
    """Return the value of `matrix` at each stored pair of `pairs`, or `missing` where it has none."""
    return values_at_cells(matrix, pair_rows(pairs), pairs.indices, missing)


def values_at_cells(matrix: csr_array, rows: Ints, columns: Ints, missing: float = 0) -> Floats:
    """Return the matrix's value at each of these rows and columns, or `missing` where it has none."""
    keys, wanted = pair_keys(matrix), rows.astype(np.int64) * matrix.shape[1] + columns
    if not len(keys):
        return np.full(len(wanted), missing, np.result_type(matrix.dtype, missing))
    places = keys[:-1].searchsorted(wanted)
    return np.where(keys[places] == wanted, matrix.data[places], missing)


def is_tag(scores: csr_array, tags: Tags) -> Bools:
    """Whether each stored pair of `scores` is one of the tags."""
    return values_at(tags, scores).astype(bool)


def with_values(pairs: csr_array, values: Floats | Bools) -> csr_array:
    """Return a matrix that stores these values at the stored pairs of `pairs`."""
    return compact_csr(values, pairs.indices, pairs.indptr, pairs.shape)


def scale_rows(scores: Scores, factors: Floats) -> Scores:
    """Multiply each row's scores by its factor, keeping every stored pair."""
    return with_values(scores, scores.data * factors[pair_rows(scores)].astype(scores.dtype))


def widen(matrix: csr_array, columns: Ints, n_columns: int) -> csr_array:
    """Return a matrix of `n_columns` columns that has this matrix's at the given, ascending positions."""
    return csr_array(
        (matrix.data, columns[matrix.indices], matrix.indptr), shape=(matrix.shape[0], n_columns)
    )


def keep(matrix: csr_array, wanted: Bools) -> csr_array:
    """Return the matrix with only the stored pairs for which `wanted` is true."""
    places = np.flatnonzero(wanted)
    indptr = places.searchsorted(matrix.indptr)
    return compact_csr(matrix.data[places], matrix.indices[places], indptr, matrix.shape)


def ranks(scores: Scores) -> Ints:
    """Return each stored pair's rank in its row, 0 for the best."""
    rows = pair_rows(scores)
    places = np.empty(scores.nnz, np.int64)
    places[np.lexsort((-scores.data, rows))] = np.arange(scores.nnz) - scores.indptr[rows]
    return places


def best_first(scores: Scores) -> list[list[int]]:
    """For each row, the positions of its stored pairs from the best to the worst."""
    order = np.lexsort((-scores.data, pair_rows(scores))).tolist()
    return [order[start:end] for start, end in pairwise(scores.indptr.tolist())]
