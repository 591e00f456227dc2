from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from scipy.sparse import coo_matrix, csr_array, random_array
from scipy.stats import spearmanr
from sklearn import metrics as reference

from entitag import InputError, metrics
from entitag.metrics import edges, rankings, tags
from entitag.metrics.arguments import with_scores, with_tags


@st.composite
def problems(draw):
    """True tags, and scores with ties, zeros, negatives and unscored pairs (NaN)."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    shape = draw(st.integers(1, 25)), draw(st.integers(2, 8))
    truth = rng.random(shape) < draw(st.sampled_from([0.1, 0.4]))
    scores = np.round(rng.normal(size=shape) + truth, draw(st.integers(0, 2)))
    scores[rng.random(shape) < draw(st.sampled_from([0, 0.4, 1]))] = np.nan
    return truth, scores


def sparse(scores):
    rows, columns = np.nonzero(~np.isnan(scores))
    return coo_matrix((scores[rows, columns].astype(np.float32), (rows, columns)), shape=scores.shape)


def edge_weights(matrix):
    counts = Counter(pair for row in matrix for pair in combinations(np.flatnonzero(row), 2))
    return {pair: count for pair, count in counts.items() if count >= 2}


@given(problems())
def test_tag_metrics_agree_with_scikit_learn(problem):
    truth, predicted = problem[0], problem[1] > 0.5
    assume(truth.any())
    micro = reference.precision_recall_fscore_support(truth, predicted, average="micro", zero_division=0)
    each = reference.f1_score(truth, predicted, average=None, zero_division=0)
    for form in (np.asarray, csr_array, lambda matrix: matrix.astype(int).tolist()):
        pair = form(truth), form(predicted)
        assert (metrics.precision(*pair), metrics.recall(*pair), metrics.tag_f1(*pair)) == pytest.approx(
            micro[:3]
        )
        assert metrics.entity_counts(*pair).f1 == pytest.approx(each)
        assert metrics.macro_f1(*pair) == pytest.approx(each[truth.any(axis=0)].mean())


@given(problems())
def test_mean_average_precision_agrees_with_scikit_learn(problem):
    truth, scores = problem
    assume(truth.any())
    last = np.nan_to_num(scores, nan=-99)
    for metric, lists in [(metrics.map_entry, (truth, last)), (metrics.map_entity, (truth.T, last.T))]:
        each = [reference.average_precision_score(t, s) for t, s in zip(*lists, strict=True) if t.any()]
        assert metric(truth, scores) == pytest.approx(np.mean(each))
        assert metric(csr_array(truth), sparse(scores)) == pytest.approx(np.mean(each))


@given(problems())
def test_precision_at_1_shares_ties_and_misses_unscored_entries(problem):
    truth, scores = problem
    each = [
        0 if np.isnan(s).all() else t[s == np.nanmax(s)].mean() for t, s in zip(truth, scores, strict=True)
    ]
    assert metrics.precision_at_1(truth, sparse(scores)) == pytest.approx(np.mean(each))


@given(problems(), st.booleans())
def test_edge_metrics_agree_with_counting_pairs(problem, augmented):
    truth, predicted = problem[0], problem[1] > 0.3
    true, found = edge_weights(truth), edge_weights(predicted | truth if augmented else predicted)
    shared = true.keys() & found.keys()
    weights = [[graph[pair] for pair in shared] for graph in (true, found)]
    varies = all(len(set(side)) > 1 for side in weights)
    expected = {
        metrics.edge_f1: 2 * len(shared) / max(len(true) + len(found), 1),
        metrics.edge_precision: len(shared) / max(len(found), 1),
        metrics.edge_recall: len(shared) / max(len(true), 1),
        metrics.novel_edges: len(found) - len(shared),
        metrics.weight_correlation: spearmanr(*weights).statistic if varies else np.nan,
    }
    for metric, value in expected.items():
        assert metric(truth, predicted, augmented=augmented) == pytest.approx(value, nan_ok=True)


@given(problems())
def test_expected_edge_f1_agrees_with_scikit_learn(problem):
    truth, probabilities = problem[0], np.round(4 * np.nan_to_num(problem[1]).clip(0, 1)) / 4
    upper = np.triu_indices(truth.shape[1], 1)
    expected, true = (probabilities.T @ probabilities)[upper], (truth.T @ truth.astype(int))[upper] >= 2
    for cut in set(expected) - {0}:
        f1 = reference.f1_score(true, expected >= cut, zero_division=0)
        assert metrics.expected_edge_f1(truth, probabilities, cut) == pytest.approx(f1)


def test_the_expected_edge_cut_is_close_to_the_best_of_all():
    rng = np.random.default_rng(0)
    probabilities = rng.beta(0.02, 0.6, (600, 60))
    truth = rng.random(probabilities.shape) < probabilities
    best = max(metrics.expected_edge_f1(truth, probabilities, cut) for cut in np.linspace(0.1, 4, 100))
    cut = metrics.expected_edge_cut(truth, probabilities)
    assert metrics.expected_edge_f1(truth, probabilities, cut) > best - 0.02


def test_calibration_error_weighs_bins_by_size_and_skips_small_probabilities():
    truth, probabilities = [[1, 0, 0, 1, 1]], [[1.0, 0.9, 0.25, 0.05, np.nan]]
    assert metrics.calibration_error(truth, probabilities) == pytest.approx((2 * 0.45 + 0.25) / 3)
    assert metrics.calibration_error(truth, probabilities, 0) == pytest.approx((2 * 0.45 + 0.25 + 0.95) / 4)
    assert np.isnan(metrics.calibration_error([[1]], [[0.01]]))


@given(problems(), st.integers(0, 100))
def test_weights_equal_repeating_the_entries(problem, seed):
    truth, scores = problem
    weights = np.random.default_rng(seed).integers(0, 3, (len(truth), 2))
    for prepare, other, weighted, plain, repeats in [
        (with_tags, scores > 0, tags.weighted_f1, metrics.tag_f1, weights),
        (with_tags, scores > 0, tags.weighted_macro_f1, metrics.macro_f1, weights),
        (with_tags, scores > 0, edges.weighted_edge_f1, metrics.edge_f1, weights.clip(0, 1)),
        (with_scores, scores, rankings.weighted_map_entry, metrics.map_entry, weights),
        (with_scores, scores, rankings.weighted_map_entity, metrics.map_entity, weights),
    ]:
        expected = [plain(truth.repeat(times, axis=0), other.repeat(times, axis=0)) for times in repeats.T]
        assert weighted(*prepare(truth, other))(weights.astype(float)) == pytest.approx(expected)


def test_a_million_entities_need_no_dense_array():
    scores = random_array((20_000, 1_000_000), density=2e-6, rng=0, format="csr")
    truth = scores > 0
    assert metrics.map_entry(truth, scores) == metrics.map_entity(truth, scores) == 1
    assert metrics.macro_f1(truth, truth) == 1
    assert metrics.novel_edges(truth, truth) == 0


@pytest.mark.parametrize(
    ("metric", "other", "message"),
    [
        (metrics.tag_f1, [[1, 0, 0]], r"shape \(1, 2\)"),
        (metrics.tag_f1, [[0.4, 0.9]], "apply a threshold"),
        (metrics.tag_f1, [["otter"]], "takes numbers"),
        (metrics.map_entry, [0.4, 0.9], "entries-by-entities"),
        (metrics.calibration_error, [[-3, 0.5]], "between 0 and 1"),
    ],
)
def test_unusable_input_is_refused(metric, other, message):
    with pytest.raises(InputError, match=message):
        metric([[1, 0]], other)


@given(st.integers(0, 10_000), st.integers(1, 8))
def test_cut_off_rankings_agree_with_scikit_learn(seed, k):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((12, 8)) < 0.3, rng.random((12, 8)) + 0.1
    tagged = truth.any(axis=1)
    best = scores >= np.sort(scores)[:, [-k]]
    assert metrics.f1_at_k(truth, scores, k) == pytest.approx(
        reference.f1_score(truth[tagged], best[tagged], average="samples")
    )
    for cut in (k, None):
        expected = reference.ndcg_score(truth[tagged], scores[tagged], k=cut)
        assert metrics.ndcg(truth, scores, cut) == pytest.approx(expected)


@given(st.integers(0, 10_000), st.integers(1, 10))
def test_listing_fewer_entities_never_raises_f1_at_k(seed, k):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random((12, 8)) < 0.3, rng.random((12, 8))
    shortened = np.where(scores > rng.random(), scores, np.nan)
    assert metrics.f1_at_k(truth, shortened, k) <= metrics.f1_at_k(truth, scores, k)


def test_an_empty_place_counts_as_a_wrong_entity():
    truth, alone, padded = [[1, 0, 0, 0, 0, 0]], [[0.9] + [np.nan] * 5], [[0.9] + [0.1] * 5]
    assert metrics.f1_at_k(truth, alone) == metrics.f1_at_k(truth, padded) == pytest.approx(1 / 3)
    assert metrics.f1_at_k([[1, 0]], [[0.9, np.nan]]) == pytest.approx(2 / 3)
