import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import own_methods
import pytest
import Stemmer
from letters import Letters

import entitag
from entitag import ModelFileError, Tagger
from entitag.storable import storable
from entitag.words.rules import WordRules

STORED = Path(__file__).parent / "stored"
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


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.entitag")), ids=lambda p: p.stem)
def test_models_of_every_format_still_open_and_can_be_saved_again(stored, tmp_path):
    expected = json.loads(stored.with_suffix(".json").read_text())
    Tagger.load(stored, embedder=Letters()).save(tmp_path / "again")
    for path in (stored, tmp_path / "again"):
        tagger = Tagger.load(path, embedder=Letters())
        np.testing.assert_allclose(
            tagger.predict_proba(expected["texts"]),
            expected["probabilities"],
            atol=5e-3 if "rerank" in stored.stem else 1e-4,
        )
        assert tagger.suggest(expected["texts"], threshold=0)[0][0].evidence


def parts_of(value):
    """The attributes of every part in a model's JSON."""
    if isinstance(value, dict) and "part" in value:
        yield value["attributes"]["dict"]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(item)


def damaged_copies(source, path, damage):
    """The file again with each attribute damaged in turn. Of parts of one kind, the first is taken."""
    with zipfile.ZipFile(source) as archive:
        text = archive.read("model.json")
    kinds = {tuple(part): number for number, part in reversed(list(enumerate(parts_of(json.loads(text)))))}
    for names, number in kinds.items():
        for name in names:
            index = json.loads(text)
            damage(list(parts_of(index))[number], name)
            path.write_bytes(source.read_bytes())
            rewrite(path, "model.json", lambda _, index=index: json.dumps(index))
            yield name


@pytest.mark.parametrize("stored", sorted(STORED.glob("3-*.entitag")), ids=lambda p: p.stem)
@pytest.mark.parametrize(
    "damage",
    [
        lambda part, name: part.update({f"{name}x": part.pop(name)}),
        lambda part, name: part.pop(name),
        lambda part, name: part.update({name: {"dict": {"a": {"dict": {}}}}}),
    ],
    ids=["renamed", "missing", "of another type"],
)
def test_every_attribute_is_checked_on_loading(stored, tmp_path, damage):
    names = []
    for name in damaged_copies(stored, tmp_path / "model", damage):
        names.append(name)
        with pytest.raises(ModelFileError, match="is damaged"):
            Tagger.load(tmp_path / "model", embedder=Letters())
    assert len(names) > 20


@pytest.mark.parametrize("name", ["1-learned", "2-learned-untagged", "2-learned-local", "2-hybrid", "2-kde"])
@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a[None], lambda a: a * np.nan])
def test_every_array_is_checked_on_loading(name, tmp_path, damage):
    def change(content):
        np.save(changed := io.BytesIO(), damage(np.load(io.BytesIO(content))))
        return changed.getvalue()

    stored, path = STORED / f"{name}.entitag", tmp_path / "model"
    with zipfile.ZipFile(stored) as archive:
        floats = [
            member
            for member in archive.namelist()[1:]
            if (array := np.load(archive.open(member))).size > 2 and array.dtype.kind == "f"
        ]
    for member in floats:
        path.write_bytes(stored.read_bytes())
        rewrite(path, member, change)
        with pytest.raises(ModelFileError, match="is damaged"):
            Tagger.load(path, embedder=Letters())


def test_a_model_from_another_stemmer_is_refused_with_the_remedy(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stemmer = Stemmer.Stemmer
        patch.setattr(Stemmer, "Stemmer", lambda *_: stemmer("dutch_porter"))  # PyStemmer 2.2's Dutch
        Tagger("none", language="nl").fit(["Twee huizen", "Drie schepen"], ["huis", "schip"]).save(
            tmp_path / "m"
        )
        assert Tagger.load(tmp_path / "m").predict(["Een schip"]) == [["schip"]]
    with pytest.raises(
        ModelFileError, match=r"fitted with PyStemmer.*Fit the model again, or run: pip install"
    ):
        Tagger.load(tmp_path / "m")


def test_later_changes_to_the_analysis_reach_only_new_models(tagger, path, sample, monkeypatch):
    texts = ["The road was long and hot. " * 9 + "Then the god of the sea shook the earth. " * 20]
    before = tagger.rank(texts, threshold=0)
    current = WordRules.current
    monkeypatch.setattr(
        WordRules, "current", lambda language, in_a_mix: replace(current(language), opening_words=5)
    )
    monkeypatch.setattr(type(tagger.embedder_), "opening_characters", 200)
    assert Tagger.load(path).rank(texts, threshold=0) == before
    assert Tagger().fit(sample).rank(texts, threshold=0) != before


def test_entities_from_a_data_frame_can_be_saved(sample, tmp_path):
    vocabulary = [entitag.Entity("Zeus", ["Jove"], np.nan, None, 7)]
    Tagger("none", vocabulary=vocabulary).fit(sample).save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").vocabulary_.entities[0] == entitag.Entity(
        "Zeus", ("Jove",), uri="7"
    )


def test_a_users_subclass_of_the_default_is_saved(sample, tmp_path):
    tagger = Tagger("none", own_methods.Damped(0.5)).fit(sample)
    tagger.save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").rank(TEXTS) == tagger.rank(TEXTS)


def test_the_file_holds_ids_and_no_words(path, sample):
    content = path.read_bytes()
    assert sample.tagged().ids[0].encode() in content
    assert b"thunderbolt" in " ".join(sample.tagged().texts).encode()
    assert b"thunderbolt" not in content


def test_a_later_format_names_both_versions(path):
    rewrite(path, "model.json", lambda text: json.dumps(json.loads(text) | {"format": 99}))
    with pytest.raises(ModelFileError, match=r"format 99.*up to 3"):
        Tagger.load(path)


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:-9000] + b"x" * 99 + b[-8901:]]
)
def test_a_damaged_file_is_named(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelFileError, match=r"model\.entitag is damaged"):
        Tagger.load(path)


def test_pickles_and_unlisted_classes_are_refused(path):
    rewrite(
        path,
        "model.json",
        lambda text: text.replace(b'"part": "stacked-classifier"', b'"object": "os.system"'),
    )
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
