"""The estimate of how much of the rest is on topic, and the forecast of its precision."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array

from entitag.tagging.outlook import forecast
from entitag.tagging.relevance.share import on_topic_share
from entitag.tagging.thresholds import Thresholds

N_TAGGED, N_UNTAGGED = 1000, 4000


def estimate(share, *, new_subject=False, seed=0):
    """Estimate a known share, where entries on topic are typical unless their subject is new."""
    rng = np.random.default_rng(seed)
    tagged = np.arange(N_TAGGED + N_UNTAGGED) < N_TAGGED
    on_topic = tagged | (rng.random(len(tagged)) < share)
    typicality = rng.normal(size=len(tagged)) + 4 * (tagged if new_subject else on_topic)
    name_confidence = 0.9 * on_topic * (rng.random(len(tagged)) < 0.5)
    return on_topic_share(tagged, typicality, typicality, name_confidence)


@pytest.mark.parametrize("new_subject", [False, True])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.7])
def test_the_share_on_topic_is_found_whatever_the_subject(share, new_subject):
    found = estimate(share, new_subject=new_subject)
    assert found.share == pytest.approx(share, abs=0.06)
    assert found.same_subject != new_subject


@pytest.mark.parametrize("new_subject", [False, True])
def test_chance_does_not_make_a_rest_off_topic(new_subject):
    assert {estimate(1, new_subject=new_subject, seed=seed).share for seed in range(20)} == {1}


@given(st.lists(st.floats(0, 1), min_size=1))
def test_a_forecast_is_a_range_around_the_mean_probability(probabilities):
    share, low, high = forecast(probabilities)
    assert share == pytest.approx(np.mean(probabilities))
    assert 0 <= low <= share <= high <= 1


def test_a_forecast_says_that_it_is_one():
    assert str(forecast([0.85, 0.98])) == "a forecast of 77% to 100%, not checked"
    assert str(forecast([])) == "no forecast, as there are no suggestions"


@given(st.lists(st.floats(0, 1), min_size=1, unique=True), st.floats(0, 1))
def test_a_raised_threshold_keeps_the_most_pairs_that_reach_the_precision(probabilities, precision):
    scores = csr_array([probabilities])
    passing = Thresholds(0.0).raised_to(precision, scores).passing(scores).data
    assert passing.sum() >= precision * len(passing) - 1e-9
    if len(passing) < scores.nnz:
        assert np.sort(scores.data)[-len(passing) - 1 :].mean() < precision + 1e-9
