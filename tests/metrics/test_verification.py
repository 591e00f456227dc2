"""The guarantee behind `accept_verified`, and the exact interval."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import hypergeom

from entitag.metrics.intervals import exact_interval
from entitag.metrics.verification import Checks, checks_needed, vouched_size


def checks_of(is_right, order, n):
    is_open = np.ones(len(order), bool)
    is_open[order[:n]] = False
    return Checks(order, is_right[order[:n]], is_right & ~is_open, is_open)


@pytest.mark.parametrize("size", [200, 3000])
def test_a_collection_just_short_everywhere_passes_at_most_one_time_in_ten(size):
    is_right, rng = np.arange(size) % 5 > 0, np.random.default_rng(0)
    is_right[1] = False
    orders = (rng.permutation(size) for _ in range(400))
    passed = [any(vouched_size(checks_of(is_right, order, n), 0.8) for n in (60, 150)) for order in orders]
    assert np.mean(passed) <= 0.1


def test_the_surest_part_is_found_and_the_poor_rest_is_left():
    rng = np.random.default_rng(0)
    is_right = rng.random(2000) < np.where(np.arange(2000) < 1000, 0.97, 0.3)
    sizes = [vouched_size(checks_of(is_right, rng.permutation(2000), 150), 0.8) for _ in range(30)]
    assert 900 < np.median(sizes) < 1350


def test_the_advice_on_further_checks_holds():
    is_right, order = np.ones(1000, bool), np.random.default_rng(0).permutation(1000)
    n_more = checks_needed(checks_of(is_right, order, 30), 0.9)
    assert not vouched_size(checks_of(is_right, order, 30), 0.9)
    assert vouched_size(checks_of(is_right, order, 30 + n_more), 0.9)
    assert checks_needed(checks_of(~is_right, order, 30), 0.9) is None


@given(st.integers(1, 40), st.data())
def test_the_interval_holds_every_plausible_share(population, data):
    n_checked = data.draw(st.integers(1, population))
    n_right, possible = data.draw(st.integers(0, n_checked)), np.arange(population + 1)
    draws = hypergeom(population, possible, n_checked)
    plausible = possible[(draws.sf(n_right - 1) > 0.025) & (draws.cdf(n_right) > 0.025)] / population
    assert exact_interval(n_right, n_checked, population) == (plausible[0], plausible[-1])
