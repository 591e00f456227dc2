import numpy as np
import pytest

from entitag import Corpus, InputError, PrecomputedVectors, study


def corpus_of(*entries):
    return Corpus([str(n) for n in range(len(entries))], *map(list, zip(*entries, strict=True)))


@pytest.fixture
def animals():
    return corpus_of(
        *((f"The otter swims in river number {n}.", ["otter"]) for n in range(6)),
        *((f"The heron wades in pond number {n}.", ["heron"]) for n in range(6)),
        ("A lynx walks alone in the snow.", ["lynx"]),
        ("An otter startles a heron.", ["otter"]),
        ("The heron and the otter share a fish.", []),
        ("Nothing stirs.", []),
    )


def test_disambiguation_counts_a_yes_and_a_no(animals):
    cases = [
        ("an otter", "otter", True),
        ("Otter Street", "otter", False),
        ("a tall bird", "heron", True),
        ("a mole", "mole", True),
    ]
    result = study.measure_disambiguation(animals, cases, "none", "keyword")
    assert result.at(0) == pytest.approx((2 / 3, 2 / 3, 2 / 3))
    assert result.at(np.inf).recall == 0
    assert result.curve.best_f1 >= result.at().f1
    assert result.untagged == ["mole"]


def test_a_case_is_not_trained_on(animals):
    result = study.measure_disambiguation(
        animals, [("...lynx walks alone in the SNOW...", "lynx", True)], method="kmeans"
    )
    assert (result.n_left_out, result.untagged, result.curve.best_f1) == (1, ["lynx"], 0)


def test_vectors_tell_a_god_from_a_pan(sample):
    cases = [
        ("Pan played his pipes to the nymphs of Arcadia.", "Pan", True),
        ("Fry the onions in a pan.", "Pan", False),
    ]
    assert study.measure_disambiguation(sample, cases, method="kmeans").curve.best_f1 == 1


@pytest.mark.parametrize("cases", [[], [("an otter", "otter", "no")]])
def test_cases_need_true_or_false(animals, cases):
    with pytest.raises(InputError, match="True or False"):
        study.measure_disambiguation(animals, cases)


def test_cases_from_tags(sample):
    cases = study.cases_from_tags(sample, n=20)
    tags_of = dict(zip(sample.texts, sample.tags, strict=True))
    assert len(cases) == 20
    assert all(is_about == (entity in tags_of[text]) for text, entity, is_about in cases)


def test_similar_entities():
    corpus = corpus_of(("", ["a"]), ("", ["a"]), ("", ["b"]), ("", ["c"]))
    vectors = PrecomputedVectors(corpus.ids, [[1, 0], [0, 1], [-1, 0], [1, 1]])
    assert study.similar_entities(corpus, "a", vectors) == {
        "a": [("c", pytest.approx(1)), ("b", pytest.approx(-(0.5**0.5)))]
    }
    with pytest.raises(InputError, match="No entity is named 'd'"):
        study.similar_entities(corpus, "d", vectors)


def test_discovery(animals):
    assert study.measure_discovery(animals, "none", "keyword", threshold=0) == study.Discovery(
        threshold=0, new_tags=3, newly_tagged=1, edges=1, isolated=1, edges_before=0, isolated_before=3
    )
    assert study.measure_discovery(animals, method="kmeans", threshold=2).new_tags == 0
