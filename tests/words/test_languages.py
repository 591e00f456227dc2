"""Finding a collection's languages, and reading each entry by its own. The texts are model-written."""

import logging
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import entitag
from entitag.corpus.languages import languages_in, named_languages
from entitag.words import detection
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

LABELS = """uri,label_en,label_fi,label_sv
urn:x:1,cats,kissat,katter
urn:x:2,dogs,koirat,hundar
urn:x:3,libraries,kirjastot,bibliotek
urn:x:4,poison,myrkky,gift
urn:x:5,archaeology,arkeologia,arkeologi
"""
TAGS = ["cats", "dogs", "libraries"]
SENTENCES = {
    "fi": (["Tämä kirja kertoo {} ja niiden historiasta", "Uusi tutkimus {} julkaistiin viime vuonna"],
           ["kissoista", "koirista", "kirjastoista"]),
    "sv": (["Den här boken handlar om {} och deras historia", "En ny undersökning av {} är nu färdig"],
           ["katterna", "hundarna", "biblioteken"]),
    "en": (["This book is about {} and their history", "A new study of {} was published last year"], TAGS),
}  # fmt: skip


def entries(*languages):
    rows = [
        {"text": f"{sentence.format(word)} ({year})", "tags": tag}
        for language, year in product(languages, range(1990, 1993))
        for sentence in SENTENCES[language][0]
        for word, tag in zip(SENTENCES[language][1], TAGS, strict=True)
    ]
    return pd.DataFrame(rows)


def found(frame, setting="auto"):
    return Languages.of(setting, entitag.read_corpus(frame).texts)


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    (path := tmp_path_factory.mktemp("vocabulary") / "labels.csv").write_text(LABELS)
    return path


@pytest.fixture(scope="module")
def tagger(labels):
    return entitag.Collection(entries("fi", "sv", "en"), vocabulary=labels, embedder="none").fit()


def named(tagger, text):
    reader = tagger.example_index_.kernel.reader
    return [(reader.vocabulary.names[column], text[start:end]) for column, start, end in reader.find(text)]


@pytest.mark.parametrize("languages", [["en"], ["fi"], ["sv", "en"], ["fi", "sv", "en"]])
def test_the_languages_are_found_and_told(languages, caplog):
    with caplog.at_level(logging.INFO, "entitag"):
        tagger = entitag.Tagger("none").fit(entries(*languages))
    assert sorted(tagger.languages_) == sorted(languages)
    [said] = [message for message in caplog.messages if message.startswith("The texts are in")]
    assert ("Finnish" in said) == ("fi" in languages)


def test_the_setting_names_one_language_or_several():
    assert named_languages(" Auto") == ()
    assert (
        named_languages("finnish, sv_FI,eng,fi")
        == named_languages(["fi", "sv-FI", "en"])
        == ("fi", "sv-fi", "en")
    )
    for wrong in ("fi,auto", "fi,", "finish"):
        with pytest.raises(entitag.InputError, match="Unknown language"):
            named_languages(wrong)


def test_a_few_foreign_entries_leave_a_collection_english(sample, monkeypatch):
    texts = [*sample.texts, *entries("fi").text[:12], *entries("sv").text[:12]]
    languages = Languages.of("auto", texts)
    assert languages.tags == ("en",)
    assert entitag.get_embedder("local", languages.name).name == entitag.get_embedder("local").name
    monkeypatch.setattr(detection, "_detector", None)
    assert TextReader.current(entitag.Vocabulary(), languages).read(texts).terms.nnz


def test_plain_english_needs_no_detector(sample, monkeypatch):
    monkeypatch.setattr(detection, "_detector", None)
    assert Languages.of("auto", sample.texts).tags == ("en",)


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["", " ", "1234", "\ud800"],
        [f"Study number {n}. Giovanni Battista della Porta. Graphite and chalk on paper" for n in range(50)],
        ["The cat sat on the mat", "Dogs bark at night", "Tämä kirja kertoo kissoista"],
    ],
)
def test_names_numbers_and_one_entry_are_no_language(texts):
    assert Languages.of("auto", texts).tags == ("en",)


def test_each_entry_is_read_by_its_own_rules_and_labels(tagger):
    texts = [
        "Mitä tiedämme kirjastojen tulevaisuudesta",
        "Vad vet vi om hundarnas liv",
        "What we know of cats",
    ]
    assert tagger.languages_of(texts) == ["fi", "sv", "en"]
    assert tagger.predict(texts) == [["libraries"], ["dogs"], ["cats"]]
    assert [own[0].evidence.matches[0].text for own in tagger.suggest(texts)] == [
        "kirjastojen",
        "hundarnas",
        "cats",
    ]


def test_a_label_of_another_language_counts_only_where_it_is_clear(tagger):
    assert named(tagger, "Ormen har ett farligt gift i sina tänder") == [("poison", "gift")]
    assert named(tagger, "She brought a gift for the children") == []
    assert named(tagger, "Suomalainen näkökulma ja sen merkitys: archaeology") == [
        ("archaeology", "archaeology")
    ]
    both = 3 * "This is an account of what they did that winter. " + "Se kertoo myös koiran elämästä."
    assert tagger.languages_of([both]) == ["en"]
    assert named(tagger, both) == [("dogs", "koiran")]


def test_records_in_two_languages_match_a_vocabulary_in_one():
    abstract = "The author describes the subject in detail, and gives many examples from the last century. "
    frame = entries("fi").assign(text=lambda own: own.text + "\n" + 4 * abstract)
    frame["tags"] = frame.tags.map({"cats": "kissat", "dogs": "koirat", "libraries": "kirjastot"})
    tagger = entitag.Tagger("none").fit(frame)
    assert sorted(tagger.languages_) == ["en", "fi"]
    assert named(tagger, f"Mitä tiedämme koirien elämästä\n{4 * abstract}") == [("koirat", "koirien")]


def test_one_detected_language_equals_that_language_named(labels):
    frame, texts = entries("fi"), ["Kissan ja koiran arkeologiaa", "Myrkyt kirjastossa", "cats"]
    detected, given = (
        entitag.Collection(frame, vocabulary=labels, embedder="none", language=language).fit()
        for language in ("auto", "fi")
    )
    assert np.array_equal(detected.predict_proba(texts), given.predict_proba(texts))
    assert (detected.classes_[0], given.classes_[0]) == ("cats", "kissat")


WORDS = [word for sentences, words in SENTENCES.values() for word in " ".join(sentences + words).split()]


@given(st.lists(st.lists(st.sampled_from([*WORDS, ".", "\n", "gift"]), max_size=9).map(" ".join), max_size=4))
def test_an_entry_scores_the_same_in_any_batch(tagger, texts):
    for text, together in zip(texts, tagger.predict_proba(texts), strict=True):
        assert np.array_equal(tagger.predict_proba([text])[0], together)


def test_a_saved_model_keeps_its_languages(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    loaded, texts = entitag.Tagger.load(tmp_path / "model"), list(entries("sv", "fi").text)
    assert loaded.languages_ == tagger.languages_
    assert np.array_equal(loaded.predict_proba(texts), tagger.predict_proba(texts))


def test_a_narrowed_reading_of_a_mix_equals_a_new_one(tagger):
    wide, texts = tagger.example_index_.kernel.reader, list(entries("fi", "en", "sv").text)
    narrow = TextReader.current(entitag.Vocabulary(wide.vocabulary.entities[1:3]), wide.languages)
    cut, new = narrow.narrow(wide.read(texts), wide), narrow.read(texts)
    assert new.mentions.nnz
    assert (cut.name_parts != new.name_parts).nnz == (cut.mentions != new.mentions).nnz == 0


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        *((cell, ("fi",)) for cell in ("fi", "FIN", "fi_FI", "Finnish", "suomi", "Finnish (Finland)")),
        ("ger; fre", ("de", "fr")),
        ("sme", ("se",)),
        *((cell, ()) for cell in ("", "Python", "C++", "cpp", "Go", "und")),
    ],
)
def test_a_cell_gives_languages_in_any_usual_form(cell, codes):
    assert languages_in(cell) == codes


@pytest.mark.parametrize("column", ["language", "Lang", "dc.language.iso"])
def test_a_language_column_decides_what_a_short_text_is(column, labels):
    frame = pd.DataFrame({"text": [f"Gift {n}" for n in range(20)], "tags": ["poison", "cats"] * 10})
    frame[column] = ["swe", "eng"] * 10
    tagger = entitag.Collection(frame, vocabulary=labels, embedder="none").fit()
    assert tagger.languages_of(frame) == ["sv", "en"] * 10
    assert tagger.predict(frame[["text", column]][:2]) == [["poison"], ["cats"]]


@pytest.mark.parametrize(
    "cells", [["Python", "Java", "C"], ["cs", "pl", "js"], ["French", "Italian", "English"]]
)
def test_a_column_that_is_not_the_texts_language_does_not_count(cells):
    languages = found(entries("en").assign(language=cells * 6))
    assert (languages.tags, languages.reads_column) == (("en",), False)


def test_discover_knows_the_labels_of_each_language(labels):
    vocabulary = entitag.read_vocabulary(labels)
    corpus = entitag.read_corpus(entries("fi", "sv", "en"), vocabulary=vocabulary)
    proposed = {proposal.name.lower() for proposal in entitag.discover(corpus, vocabulary)}
    assert proposed
    assert proposed.isdisjoint(word for _, words in SENTENCES.values() for word in words)


def test_a_command_says_once_which_languages_it_found(cli, tmp_path):
    entries("fi", "sv").to_csv(corpus := tmp_path / "books.csv", index=False)
    said = cli("suggest", corpus, "--embedder", "none", "-o", tmp_path / "suggestions.csv").stderr
    [found] = [line for line in said.splitlines() if line.startswith("The texts are in")]
    assert "Finnish" in found
    assert "Swedish" in found


def test_commands_detect_the_languages_or_take_them_from_the_settings(cli, labels, tmp_path):
    entries("fi", "sv").to_csv(corpus := tmp_path / "books.csv", index=False)
    said = cli("fit", corpus, "--dry-run", "-o", tmp_path / "model").stderr
    assert "multilingual" in said
    cli("init", corpus, "--vocabulary", labels, "--language", "sv,fi", "--embedder", "none")
    cli("fit", corpus, "-o", tmp_path / "model")
    tagger = entitag.Tagger.load(tmp_path / "model")
    assert (tagger.languages_, tagger.classes_[0]) == (["sv", "fi"], "katter")
