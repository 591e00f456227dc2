"""Floors for the default tagger on two unlike research corpora: long interviews, and short questions."""

import numpy as np
import pytest

import entitag
from entitag.algorithms.network import Network

# The least Tag F1 and MAP, and the most calibration error. Each leaves room for another seed or processor.
FLOORS = {"cosmere": (0.715, 0.835, 0.03), "cooking": (0.62, 0.74, 0.025)}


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
    monkeypatch.setattr(Network, "__call__", lambda self, table: np.float32(0))
    assert shortfalls(corpora, name).keys() >= {"tag_f1", "calibration_error"}
