import numpy as np
from hypothesis import given, strategies as st

from entitag.words.copies import find_copies


def test_near_copies_join_their_original_and_no_other(sample):
    texts = sample.texts
    changes = ["Re: {}", "{}.", "{} Thanks!", "FW:  {} (edited)"]
    groups = find_copies(texts + [changes[row % 4].format(text) for row, text in enumerate(texts)])
    assert groups[: len(texts)].tolist() == list(range(len(texts)))
    assert (groups[len(texts) :] == groups[: len(texts)]).mean() > 0.99


def test_a_template_makes_no_copies():
    form = "This photograph from the county archive was catalogued by the reading room. It shows {} at {}."
    texts = [form.format(f"subject{a}", f"place{b}") for a in range(30) for b in range(30)]
    assert np.bincount(find_copies(texts)).max() == 1


def test_small_changes_do_not_chain():
    texts = [" ".join(f"w{word}" for word in range(start, start + 60)) for start in range(400)]
    assert 1 < np.bincount(find_copies(texts)).max() < 30


@given(st.lists(st.text("ab A", max_size=8), max_size=12))
def test_exact_copies_always_share_a_group(texts):
    groups = find_copies(texts + [f" {text.upper()}" for text in texts])
    assert groups[: len(texts)].tolist() == groups[len(texts) :].tolist()
    assert (groups[groups] == groups).all()
