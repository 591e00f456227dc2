"""The shortcuts for large sparse matrices give what the plain way gives, however the work is split."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, strategies as st
from scipy.sparse import random_array
from scipy.stats import rankdata

from entitag import Vocabulary
from entitag._util.arrays import midranks
from entitag._util.row_stack import stack_rows
from entitag._util.sparse import dense_product, expand, uneven_blocks
from entitag.algorithms.neighbour_index import BY_WORDS, NeighbourIndex
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

sizes = st.integers(1, 30)


def matrix(n_rows, n_columns, density=0.3, seed=0):
    return random_array((n_rows, n_columns), density=density, format="csr", dtype=np.float32, rng=seed)


@given(sizes, sizes, sizes, st.integers(1, 200))
def test_a_product_in_blocks_gives_each_row_as_if_alone(n_rows, inner, width, block):
    left, right = matrix(n_rows, inner), matrix(inner, width, seed=1)
    with patch("entitag._util.sparse.CACHED_CELLS", block):
        product = dense_product(left, right)
    np.testing.assert_allclose(product, (left @ right).toarray(), atol=1e-5)
    np.testing.assert_array_equal(
        product, np.vstack([dense_product(left[[i]], right) for i in range(n_rows)])
    )


@given(sizes, sizes, st.integers(1, 200), st.sampled_from([0, 0.05, 0.5]))
def test_blocks_of_rows_stack_to_the_whole(n_rows, width, block, density):
    whole = matrix(n_rows, width, density)
    stacked = stack_rows(whole[rows] for rows in uneven_blocks(whole.indptr, block))
    stacked.check_format()
    np.testing.assert_array_equal(stacked.toarray(), whole.toarray())


@given(st.lists(st.lists(st.integers(0, 9)), min_size=3), st.lists(st.integers(0, 2)))
def test_chosen_lists_are_concatenated(lists, chosen):
    pairs = zip(*expand(lists, np.array(chosen, int)), strict=True)
    assert list(pairs) == [(at, item) for at, number in enumerate(chosen) for item in lists[number]]


@given(st.lists(st.integers(0, 5), min_size=1))
def test_midranks_are_scipys(values):
    assert (midranks(np.array(values)) + 1).tolist() == rankdata(values).tolist()


@given(st.sampled_from([5, 300, 9000]), st.integers(1, 7))
def test_the_index_finds_the_nearest_that_are_not_left_out(n_training, step):
    words, queries = matrix(n_training, 40, 0.1), matrix(3, 40, 0.1, seed=1)
    left_out = np.arange(0, n_training, step)
    cosines = (queries @ words.T).toarray()
    cosines[:, left_out] = 0
    found = NeighbourIndex.fit(words, None).search(queries, None, None, left_out)
    for own, rows in zip(cosines, found, strict=True):
        np.testing.assert_allclose(own[rows], np.sort(own[own > 0])[::-1][:BY_WORDS], atol=1e-6)


def test_texts_read_the_same_in_batches_and_in_selections(sample):
    reader = TextReader.current(Vocabulary().with_tags(sample.tags), Languages(("en",)))
    rows = np.arange(len(sample))[::-3]
    expected = reader.read([sample.texts[row] for row in rows[5:]])
    with (
        patch("entitag.words.text_reader.CHARACTERS_AT_ONCE", 1000),
        patch("entitag.words.reading.MATCH_CELLS_AT_ONCE", 50),
    ):
        selected = reader.read(sample.texts)[rows][5:]
        for name in ("terms", "matches", "name_parts", "mentions"):
            for part in ("data", "indices", "indptr"):
                ours, theirs = (getattr(getattr(own, name), part) for own in (selected, expected))
                np.testing.assert_array_equal(ours, theirs)
