"""Floors for the default tagger on unlike research corpora: interviews, questions and catalogue titles."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import entitag
from entitag.algorithms.network import Network
from entitag.tagging.outlook import forecast

# The least Tag F1 and MAP, and the most calibration error. Each leaves room for another seed or processor.
FLOORS = {"cosmere": (0.715, 0.835, 0.03), "cooking": (0.62, 0.74, 0.025)}
MIXED_FLOOR = 0.17  # Tag F1 by words alone, learned from one fold
# The least Tag F1 on the rest, by words alone. Two were tagged at random, and two were not.
REST_FLOORS = {
    "cooking, narrowed": 0.54,
    "reuters, dominant tag": 0.86,
    "cooking, three subjects kept": 0.425,
    "reuters, top": 0.82,
}


def shortfalls(corpora, name):
    corpus = entitag.read_corpus(corpora / f"{name}.jsonl.gz")
    names = sorted({tag for tags in corpus.tags for tag in tags})
    mean = entitag.evaluate(corpus, vocabulary=names).best.mean
    tag_f1, map_entry, calibration_error = FLOORS[name]
    met = {
        "tag_f1": mean["tag_f1"] >= tag_f1,
        "map_entry": mean["map_entry"] >= map_entry,
        "calibration_error": mean["calibration_error"] <= calibration_error,
    }
    return {metric: mean[metric] for metric in met if not met[metric]}


@pytest.mark.parametrize("name", FLOORS)
def test_the_default_reaches_its_floors(corpora, name):
    assert shortfalls(corpora, name) == {}


@pytest.mark.parametrize("name", FLOORS)
def test_untrained_networks_fall_below_the_floors(corpora, name, monkeypatch):
    monkeypatch.setattr(Network, "__call__", lambda *_: np.float32(0))
    assert shortfalls(corpora, name).keys() >= {"tag_f1", "calibration_error"}


@pytest.fixture
def battery(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return import_module("partly_tagged").BATTERY


@pytest.mark.parametrize("name", REST_FLOORS)
def test_the_rest_reaches_its_floor_and_its_forecast(corpora, battery, name):
    rest = battery[name].build(corpora).rest()
    assert rest.tag_f1 >= REST_FLOORS[name]
    chosen = rest.probabilities >= rest.threshold
    expected = forecast(rest.probabilities[chosen])
    assert expected.low <= rest.right[chosen].mean() <= expected.high


def test_a_target_precision_holds_on_a_rest_with_a_dominant_tag(corpora, battery):
    rest = battery["reuters, dominant tag"].build(corpora).rest(target_precision=0.8)
    assert rest.right[rest.probabilities >= rest.threshold].mean() >= 0.8
    assert rest.n_tags > rest.n_true / 2


def test_a_mix_of_languages_reaches_its_floor_with_no_setting(corpora):
    vocabulary = entitag.read_vocabulary(corpora / "finna-vocabulary.ttl")
    corpus = entitag.read_corpus(corpora / "finna-mixed.jsonl.gz", vocabulary=vocabulary)
    train, test = (corpus.select(np.flatnonzero(np.equal(corpus.folds, fold))) for fold in (2, 1))
    tagger = entitag.Tagger("none", vocabulary=vocabulary).fit(train)
    assert sorted(tagger.languages_) == ["en", "fi", "sv"]
    assert tagger.score(test) >= MIXED_FLOOR
    alone = [tagger.rank([text], threshold=0)[0] for text in test.texts[:20]]
    assert alone == tagger.rank(test.texts[:20], threshold=0)
