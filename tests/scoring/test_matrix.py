import numpy as np
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.metrics import f1_score

from entitag._util.arrays import distinct, top_columns
from entitag._util.sparse import dense_product, row_cells
from entitag.scoring.curve import tag_curve
from entitag.scoring.matrix import best_first, from_dense, keep, stack, values_at

values = arrays(np.float32, (6, 4), elements=st.sampled_from([-1, 0, 0.25, 0.5, 1]))
masks = arrays(bool, (6, 4))


def test_zero_is_a_score():
    scores = from_dense(np.array([[0.0, -1.0]]), np.array([3, 1]), 5)
    both = stack([scores, scores], 5)[[1]]
    assert both.indices[best_first(both)[0]].tolist() == [3, 1]


@given(values, masks, masks)
def test_values_are_looked_up_by_pair(dense, stored, wanted):
    scores = keep(from_dense(dense, np.arange(4), 4), stored.ravel())
    assert values_at(scores, csr_array(wanted), 9).tolist() == np.where(stored, dense, 9)[wanted].tolist()


@given(values, masks)
def test_the_curve_agrees_with_scikit_learn(dense, truth):
    curve = tag_curve(from_dense(dense, np.arange(4), 4), csr_array(truth))
    expected = [f1_score(truth.ravel(), dense.ravel() >= cut, zero_division=0) for cut in curve.cuts]
    np.testing.assert_allclose(curve.f1, expected)


@given(st.integers(0, 99), st.integers(1, 3000), st.integers(1, 40))
def test_top_columns_are_the_largest(seed, width, k):
    block = np.random.default_rng(seed).normal(size=(60, width)).round(2)
    top = top_columns(block, k)
    assert all(len(set(row)) == min(k, width) for row in top.tolist())
    assert (np.sort(np.take_along_axis(block, top, axis=1)) == np.sort(block)[:, -k:]).all()


@given(values, values, st.lists(st.integers(0, 5), max_size=9))
def test_the_shortcuts_agree_with_numpy(left, right, rows):
    matrix, rows = csr_array(left), np.array(rows, int)
    owners, cells = row_cells(matrix, rows)
    selected = np.zeros((len(rows), 4))
    selected[owners, matrix.indices[cells]] = matrix.data[cells]
    assert selected.tolist() == left[rows].tolist()
    assert distinct(rows).tolist() == np.unique(rows).tolist()
    for some in (rows, rows[:1]):
        assert dense_product(matrix[some], csr_array(right.T)).tolist() == (left[some] @ right.T).tolist()
