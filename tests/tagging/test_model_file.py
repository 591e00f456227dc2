import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from letters import Letters

import entitag
from entitag import ModelFileError, Tagger
from entitag.storable import storable

TEXTS = ["Heracles strangled the lion of Nemea.", "The god of the sea shook the earth."]


@pytest.fixture(scope="module")
def tagger(sample):
    return Tagger().fit(sample)


@pytest.fixture
def path(tagger, tmp_path):
    tagger.save(tmp_path / "model.entitag")
    return tmp_path / "model.entitag"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: change(members[name])}).items():
            archive.writestr(member, content)


@pytest.mark.parametrize("method", ["learned", "keyword", "hybrid", "kmeans", "gmm-diag", "gmm-full", "kde"])
def test_a_loaded_model_suggests_the_same(sample, tmp_path, method):
    tagger = Tagger(method=method, per_entity_thresholds=True).fit(sample)
    tagger.save(tmp_path / "a")
    loaded = Tagger.load(tmp_path / "a")
    assert loaded.suggest(TEXTS, threshold=0.01) == tagger.suggest(TEXTS, threshold=0.01)
    assert loaded.threshold_ == tagger.threshold_
    assert loaded.fit(sample).rank(TEXTS) == tagger.rank(TEXTS)


@pytest.mark.parametrize(
    "stored", sorted((Path(__file__).parent / "stored").glob("*.entitag")), ids=lambda p: p.stem
)
def test_models_of_every_format_still_open(stored):
    expected = json.loads(stored.with_suffix(".json").read_text())
    probabilities = Tagger.load(stored, embedder=Letters()).predict_proba(expected["texts"])
    np.testing.assert_allclose(
        probabilities, expected["probabilities"], atol=5e-3 if "rerank" in stored.stem else 1e-4
    )


def test_the_file_holds_ids_and_no_words(path, sample):
    content = path.read_bytes()
    assert sample.tagged().ids[0].encode() in content
    assert b"thunderbolt" in " ".join(sample.tagged().texts).encode()
    assert b"thunderbolt" not in content


def test_a_later_format_names_both_versions(path):
    rewrite(path, "model.json", lambda text: json.dumps(json.loads(text) | {"format": 99}))
    with pytest.raises(ModelFileError, match=r"format 99.*up to 1"):
        Tagger.load(path)


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:-9000] + b"x" * 99 + b[-8901:]]
)
def test_a_damaged_file_is_named(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelFileError, match=r"model\.entitag is damaged"):
        Tagger.load(path)


def test_pickles_and_unlisted_classes_are_refused(path):
    rewrite(path, "model.json", lambda text: text.replace(b'"object": "judge"', b'"object": "os.system"'))
    with pytest.raises(ModelFileError, match=r"holds a 'os\.system'"):
        Tagger.load(path)
    np.save(pickled := io.BytesIO(), np.array([{}]), allow_pickle=True)
    rewrite(path, "0.npy", lambda _: pickled.getvalue())
    with pytest.raises(ModelFileError, match="damaged"):
        Tagger.load(path)


def test_an_interrupted_save_leaves_the_earlier_file(tagger, path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    earlier = path.read_bytes()
    monkeypatch.setattr(np, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tagger.save(path)
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]


def test_an_embedder_that_is_no_plugin_must_be_given_again(sample, tmp_path):
    tagger = Tagger(Letters()).fit(sample)
    tagger.save(tmp_path / "model")
    with pytest.raises(ModelFileError, match="needs the embedder letters"):
        Tagger.load(tmp_path / "model").predict(TEXTS)
    with pytest.raises(ModelFileError, match="other vectors"):
        Tagger.load(tmp_path / "model", embedder="local")
    assert Tagger.load(tmp_path / "model", embedder=Letters()).rank(TEXTS) == tagger.rank(TEXTS)


def test_a_users_method_is_saved_once_it_is_marked(sample, tmp_path):
    class Mine(entitag.Keyword):
        pass

    tagger = Tagger(method=Mine()).fit(sample)
    with pytest.raises(ModelFileError, match="cannot hold a Mine"):
        tagger.save(tmp_path / "model")
    storable("tests.mine")(Mine)
    tagger.save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").rank(TEXTS) == tagger.rank(TEXTS)
