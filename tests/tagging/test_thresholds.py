import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array

from entitag import InputError, metrics
from entitag.scoring.matrix import from_dense, with_values
from entitag.tagging.calibration import Calibration, Correction
from entitag.tagging.thresholds import choose_thresholds


def drawn(seed, shifts=(0,) * 8, n_entries=2000):
    """Scores that are calibrated but for a shift per entity, and tags drawn from them."""
    rng = np.random.default_rng(seed)
    chances = rng.beta(0.3, 1, (n_entries, len(shifts)))
    truth = csr_array(rng.random(chances.shape) < chances)
    return from_dense(chances + shifts, np.arange(len(shifts)), len(shifts)), truth


def test_per_entity_thresholds_undo_each_entitys_bias():
    shifts = np.linspace(-0.3, 0.3, 8)
    scores, truth = drawn(1, shifts)
    overall, own = (choose_thresholds(*drawn(0, shifts), per_entity=wanted) for wanted in (False, True))
    assert metrics.tag_f1(truth, own.tags(scores)) > metrics.tag_f1(truth, overall.tags(scores)) + 0.03


@pytest.mark.parametrize("seed", range(5))
def test_per_entity_thresholds_do_not_lose_where_there_is_no_bias(seed):
    scores, truth = drawn(99, (0,) * 60)
    few = drawn(seed, (0,) * 60, n_entries=40)
    overall, own = (choose_thresholds(*few, per_entity=wanted) for wanted in (False, True))
    assert metrics.tag_f1(truth, own.tags(scores)) > metrics.tag_f1(truth, overall.tags(scores)) - 0.002


@pytest.mark.parametrize("per_entity", [False, True])
def test_a_target_precision_is_delivered(per_entity):
    shifts = np.linspace(-0.2, 0.2, 8)
    thresholds = choose_thresholds(*drawn(0, shifts), per_entity=per_entity, target_precision=0.9)
    scores, truth = drawn(1, shifts)
    assert metrics.precision(truth, thresholds.tags(scores)) == pytest.approx(0.9, abs=0.03)


def test_a_precision_out_of_reach_gives_no_tags():
    scores, truth = from_dense(np.ones((4, 2)), np.arange(2), 2), csr_array(np.eye(4, 2, dtype=bool))
    assert choose_thresholds(scores, truth, target_precision=0.9).tags(scores).nnz == 0


def test_a_percentage_is_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        choose_thresholds(*drawn(0), target_precision=90)


def test_calibration_recovers_probabilities():
    def distorted(scores):
        return with_values(scores, 40 * np.sqrt(scores.data) - 7)

    (seen, seen_truth), (new, truth) = drawn(0), drawn(1)
    calibration = Calibration.fit(distorted(seen), seen_truth)
    assert metrics.calibration_error(truth, with_values(new, calibration(distorted(new).data))) < 0.03


@given(st.integers(0, 1000), st.integers(1, 30))
def test_calibration_keeps_the_order(seed, n_entries):
    probabilities = Calibration.fit(*drawn(seed, n_entries=n_entries))(np.linspace(-9, 9, 200))
    assert (np.diff(probabilities) >= -1e-12).all()
    assert 0 <= probabilities[0] <= probabilities[-1] <= 1


def test_a_target_precision_leaves_a_margin_for_a_small_sample():
    scores, truth = drawn(999, n_entries=20_000)
    chosen = [choose_thresholds(*drawn(seed, n_entries=100), target_precision=0.8) for seed in range(100)]
    precisions = [metrics.precision(truth, t.tags(scores)) for t in chosen if np.isfinite(t.overall)]
    assert len(precisions) > 50
    assert np.mean(np.greater_equal(precisions, 0.8)) > 0.8


def test_answers_on_sure_suggestions_do_not_lift_the_unsure_ones():
    correction = Correction.of_answers(np.linspace(0.9, 0.99, 20), np.arange(20) < 17)
    assert correction.of(np.array(0.97)) < 0.95
    assert correction.of(np.array(0.05)) < 0.1
    assert correction.followed_by(correction.inverse()).of(np.array(0.3)) == pytest.approx(0.3)
