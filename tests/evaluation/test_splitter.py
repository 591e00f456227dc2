import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from entitag import InputError, Splitter


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "tags",
    [[["heron"]] * 9 + [["lynx"]] * 3, [["heron"]] * 6 + [["heron", "lynx"]] * 3 + [["otter"]] * 3],
    ids=["apart", "together"],
)
def test_rare_tags_are_spread_over_the_folds(tags, seed):
    folds = Splitter(3, seed).assign(tags)
    for name, expected in [("heron", 3), ("lynx", 1)]:
        assert np.bincount(folds[[name in entry for entry in tags]]).tolist() == [expected] * 3


def test_many_entities_are_each_spread_evenly():
    random = np.random.default_rng(0)
    tags = [list(map(str, random.zipf(1.3, random.integers(1, 4)) % 400)) for _ in range(2000)]
    folds = Splitter().assign(tags)
    names = {name for entry in tags for name in entry}
    spreads = [np.ptp(np.bincount(folds[[name in entry for entry in tags]], minlength=5)) for name in names]
    assert np.bincount(folds).tolist() == [400] * 5
    assert np.mean(spreads) < 1
    assert max(spreads) <= 3


entries = st.tuples(st.lists(st.sampled_from("abcdefg"), max_size=3), st.none() | st.integers(0, 12))


@given(st.lists(entries, min_size=3, max_size=60), st.integers(3, 7), st.integers(0, 9))
def test_groups_stay_whole_and_sizes_differ_by_at_most_one_group(rows, n_folds, seed):
    tags, groups = zip(*rows, strict=True)
    named = [group for group in groups if group is not None]
    assume(groups.count(None) + len(set(named)) >= n_folds)
    folds = Splitter(n_folds, seed).assign(tags, groups=groups)
    sizes = np.bincount(folds, minlength=n_folds)
    assert all(len(set(folds[[group == name for group in groups]])) == 1 for name in named)
    assert sizes.min() > 0
    assert np.ptp(sizes) <= max(map(named.count, named), default=1)


def test_the_seed_decides_the_folds():
    tags = [[str(row % 7)] for row in range(50)]
    first, again, other = (Splitter(5, seed).assign(tags).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_copy_links_two_groups():
    texts = ["elm", "oak", "Oak ", "ash", "yew", "fir"]
    folds = Splitter(3).assign([["tree"]] * 6, texts, ["a", "a", "b", "b", None, None])
    assert len(set(folds[:4])) == 1
    assert len(set(folds)) == 3


@pytest.mark.parametrize(
    ("n_folds", "texts", "message"),
    [
        (2, "abcd", "at least 3 folds, not 2"),
        (5, "abcd", "5 folds .* are 4"),
        (3, "aabb", "4, or 2 with copies"),
    ],
)
def test_impossible_folds_are_refused(n_folds, texts, message):
    with pytest.raises(InputError, match=message):
        Splitter(n_folds).assign([["x"]] * 4, list(texts))
