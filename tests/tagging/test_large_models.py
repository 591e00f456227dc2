"""The index and the memory mapping that large models get, here with lowered limits."""

import shutil

import numpy as np
import psutil
import pytest
from evaluation_support import WordCounts

from entitag import ModelFileError, Tagger
from entitag.serving.snapshots import load_shared


@pytest.mark.parametrize("embedder", ["none", WordCounts()])
def test_the_index_finds_the_neighbours_that_comparing_all_does(sample, monkeypatch, embedder, tmp_path):
    monkeypatch.setattr("entitag.methods.learned.ridge.MOST_EXACT_ENTRIES", 10)
    texts = [*sample.texts[:40], "", "zzz"]
    exact = Tagger(embedder).fit(sample)
    monkeypatch.setattr("entitag.algorithms.kernel.MOST_WITHOUT_INDEX", 100)
    Tagger(embedder).fit(sample).save(tmp_path / "model")
    indexed = Tagger.load(tmp_path / "model", None if embedder == "none" else embedder)
    assert indexed.method_.kernel_.index is not None
    assert (
        np.mean([set(a) == set(b) for a, b in zip(exact.predict(texts), indexed.predict(texts), strict=True)])
        > 0.9
    )
    for ours, theirs in zip(indexed.suggest(texts, limit=1), exact.suggest(texts, limit=1), strict=True):
        if ours and theirs and ours[0].entity == theirs[0].entity:
            assert ours[0].evidence.similar[:1] == theirs[0].evidence.similar[:1]
    alone = np.vstack([indexed.predict_proba([text]) for text in texts])
    assert alone == pytest.approx(indexed.predict_proba(texts), abs=1e-3)


@pytest.fixture
def model(sample, tmp_path, monkeypatch):
    monkeypatch.setattr("entitag.storage.mapping.LEAST_MAPPED_BYTES", 0)
    Tagger("none").fit(sample).save(tmp_path / "model")
    return tmp_path / "model"


def test_a_mapped_model_survives_being_replaced_and_notices_being_overwritten(model, sample):
    expected, tagger = Tagger.load(model, mapped=False).rank(sample), Tagger.load(model)
    assert str(model) in [mapping.path for mapping in psutil.Process().memory_maps()]
    assert tagger.method_.ridge_.weights.ctypes.data % 64 == 0
    tagger.save(model)
    assert tagger.rank(sample) == expected
    tagger, served = Tagger.load(model), load_shared(model, None)
    model.write_bytes(b"another model")
    assert served.rank(sample) == expected
    with pytest.raises(ModelFileError, match="overwritten while in use"):
        tagger.predict(sample)


def test_damage_is_found_in_a_mapped_model(model):
    data = bytearray(model.read_bytes())
    data[data.rindex(b"\x93NUMPY") + 130] ^= 1
    (damaged := shutil.copy(model, model.with_name("damaged"))).write_bytes(data)
    with pytest.raises(ModelFileError, match="is damaged"):
        Tagger.load(damaged)
