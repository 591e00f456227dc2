"""Embedders, methods and formats that a script registers by name."""

import numpy as np
import pytest
from evaluation_support import field_notes

import entitag
from entitag import InputError, ModelFileError, Tagger
from entitag.corpus.formats.records import installed_formats
from entitag.embedding.lookup import installed_embedders
from entitag.methods.registry import installed_methods


@pytest.fixture(autouse=True)
def forget_registrations():
    yield
    for catalogue in (installed_embedders, installed_methods, installed_formats):
        catalogue.cache_clear()


def define_embedder(name="vowels"):
    class Vowels(entitag.Embedder):
        provider = name

        def embed_batch(self, texts):
            return [[1, *map(text.count, "aeiou")] for text in texts]

    return Vowels


def test_a_registered_embedder_works_by_name_and_its_models_load(tmp_path):
    notes = field_notes()
    entitag.register(define_embedder())
    tagger = Tagger("vowels").fit(notes)
    tagger.save(tmp_path / "model")
    assert Tagger.load(tmp_path / "model").rank(notes) == tagger.rank(notes)

    installed_embedders.cache_clear()  # as in a new process
    with pytest.raises(ModelFileError, match="vowels"):
        Tagger.load(tmp_path / "model").rank(notes)
    entitag.register(define_embedder())
    assert Tagger.load(tmp_path / "model").rank(notes) == tagger.rank(notes)


def test_registering_again_replaces_the_class():
    first, second = entitag.register(define_embedder()), entitag.register(define_embedder())
    assert type(entitag.get_embedder("vowels")) is second is not first


def test_methods_and_formats_are_registered_by_the_same_call(tmp_path):
    @entitag.register
    class Names(entitag.Keyword):
        name = "names"

    @entitag.register
    class Arrows(entitag.Format):
        name, extensions = "arrows", (".arrows",)

        def records(self, source):
            for number, line in enumerate(source.path.read_text().splitlines(), 1):
                yield entitag.Record(
                    f"line {number}", dict(zip(("text", "tags"), line.split(" -> "), strict=True))
                )

    (path := tmp_path / "notes.arrows").write_text("An otter swims -> otter\nA heron waits -> heron\n")
    tagger = Tagger("none", "names").fit(entitag.read_corpus(path))
    assert isinstance(tagger.method_, Names)
    assert tagger.classes_[np.argmax(tagger.predict_proba(["The heron flew"]))] == "heron"


@pytest.mark.parametrize(
    ("offer", "fault"),
    [
        (define_embedder("local"), "'local' is taken"),
        (define_embedder("none"), "'none' is taken"),
        (define_embedder("Two Words"), "not a lower-case word"),
        (define_embedder()(), "not a subclass of Embedder"),
        (type("Mine", (entitag.Keyword,), {}), "'keyword' is taken"),
        ("ngrams", "takes a subclass"),
    ],
)
def test_a_wrong_offer_is_refused_with_its_fault(offer, fault):
    with pytest.raises(InputError, match=fault):
        entitag.register(offer)
    assert entitag.get_embedder("local").__module__.startswith("entitag.")
