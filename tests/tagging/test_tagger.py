from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import entitag
from entitag import Corpus, Entity, InputError, Tagger, Vocabulary

METHODS = ["learned", "keyword", "hybrid", "kmeans", "gmm-diag", "gmm-full", "kde"]
LABOUR = "Heracles strangled the lion of Nemea."


@pytest.fixture(scope="module")
def tagger(sample):
    return Tagger().fit(sample)


def entities(suggestions):
    return [suggestion.entity for suggestion in suggestions]


@pytest.mark.parametrize("method", METHODS)
def test_predict_probabilities_and_suggestions_agree(sample, method):
    tagger = Tagger(method=method).fit(sample.texts, sample.tags)
    texts = [LABOUR, "Zeus and Hera quarrelled.", ""]
    probabilities = tagger.predict_proba(texts)
    assert probabilities.shape == (3, len(tagger.classes_))
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert tagger.predict(texts)[0][0] == "Heracles"
    for row, tags, found in zip(probabilities, tagger.predict(texts), tagger.suggest(texts), strict=True):
        assert set(tags) == set(tagger.classes_[row >= tagger.threshold_])
        assert entities(found) == tags
        assert [s.probability for s in found] == sorted(row[row >= tagger.threshold_], reverse=True)
    assert tagger.predict([]) == []


def test_evidence_gives_the_words_and_similar_tagged_entries(tagger, sample):
    text = f"Ｏ Muse! {LABOUR}"
    evidence = tagger.suggest([text])[0][0].evidence
    assert [(match.text, text[match.start : match.end]) for match in evidence.matches] == [("Heracles",) * 2]
    tags_of = dict(zip(sample.ids, sample.tags, strict=True))
    assert ["Heracles" in tags_of[entry.id] for entry in evidence.similar] == [True] * 3
    assert 1 >= evidence.similar[0].similarity >= evidence.similar[2].similarity > 0


@pytest.mark.parametrize("embedder", ["local", "none"])
def test_a_few_dozen_entries_are_enough_even_for_an_entity_without_any(sample, embedder):
    vocabulary = Vocabulary([Entity("Gilgamesh", aliases=("Bilgames",)), "Heracles"])
    tagger = Tagger(embedder, vocabulary=vocabulary).fit(sample.tagged().select(range(36)))
    tags = tagger.predict(["Bilgames went to the cedar forest.", LABOUR])
    assert [found[0] for found in tags] == ["Gilgamesh", "Heracles"]


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tags(method):
    texts = [
        f"A beast was seen near the {place}."
        for place in ["bog", "cliff", "dam", "farm", "hut", "lake", "mill", "pond", "wood"]
    ]
    tagger = Tagger(method=method, vocabulary=["otter"]).fit(texts, [["fauna"]] * 8 + [["fauna", "lynx"]])
    assert np.isfinite(tagger.predict_proba([*texts, "an otter"])).all()
    if method == "learned":
        assert set(tagger.predict(["An otter was seen near the weir."])[0]) == {"fauna", "otter"}


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.text(max_size=20), st.sets(st.sampled_from(["a", "b c", "?"]), min_size=1)), max_size=6
    )
)
def test_any_texts_give_probabilities(entries):
    texts, tags = zip(("one", {"a"}), ("two", {"a"}), *entries, strict=True)
    probabilities = Tagger("none").fit(texts, tags).predict_proba([*texts, "a b c"])
    assert ((probabilities >= 0) & (probabilities <= 1)).all()


def test_a_string_is_one_tag():
    assert Tagger("none").fit(["an otter", "a heron"], ["otter", "heron"]).classes_.tolist() == [
        "heron",
        "otter",
    ]


def test_untagged_entries_are_no_negative_examples(sample):
    hidden = replace(sample, tags=[tags if row % 2 else [] for row, tags in enumerate(sample.tags)])
    alone, among_untagged = (
        Tagger().fit(corpus).predict_proba(sample) for corpus in (hidden.tagged(), hidden)
    )
    assert among_untagged.sum() == pytest.approx(alone.sum(), rel=0.03)


def test_pandas_columns_with_gaps(tagger, sample):
    frame = pd.DataFrame({"text": sample.texts, "tags": [tags or np.nan for tags in sample.tags]})[::-1][::-1]
    frame.index += 100
    assert Tagger().fit(frame.text, frame.tags).predict(frame.text) == tagger.predict(sample.texts)


def test_precomputed_vectors(sample):
    vectors = entitag.PrecomputedVectors(sample.ids, entitag.get_embedder("local").embed(sample.texts))
    tagger = Tagger(vectors).fit(sample)
    assert sum(bool(set(a) & set(b)) for a, b in zip(tagger.predict(sample), sample.tags, strict=True)) > 200
    with pytest.raises(InputError, match="found by id"):
        tagger.predict([LABOUR])


def test_scikit_learn_conventions(tagger):
    copy = clone(tagger).set_params(method="keyword")
    assert copy.get_params()["embedder"] == "local"
    with pytest.raises(NotFittedError):
        copy.predict([LABOUR])
    assert not hasattr(copy, "classes_")


@pytest.mark.parametrize(
    ("texts", "tags", "message"),
    [
        ("one text", [["a"]], "texts must be a list"),
        (["a", "b"], [["a"]], "2 texts but 1 items in tags"),
        (["a", 5], [["a"], ["b"]], "position 1 is 5"),
        (["a", "b"], [["a"], [1]], "tag 1 at position 1"),
        (["a", "b"], ["x;y", "x"], "one string"),
        (["a", "b"], [[], None], "None of the 2 entries has a tag"),
    ],
)
def test_bad_arguments(texts, tags, message):
    with pytest.raises(InputError, match=message):
        Tagger("none").fit(texts, tags)


def test_a_vocabulary_is_never_split_into_letters(sample):
    with pytest.raises(InputError, match="read_vocabulary"):
        Tagger("none", vocabulary="names.txt").fit(sample)


def test_seeds(sample):
    few = sample.select(range(40))
    first, second = (Tagger("none", random_state=np.random.RandomState(1)).fit(few) for _ in range(2))
    assert first.rank([LABOUR]) == second.rank([LABOUR])
    with pytest.raises(InputError, match="seed must be"):
        Tagger("none", random_state=-1).fit(few)


def test_a_method_that_needs_tags_needs_two_texts():
    with pytest.raises(InputError, match="at least 2 different"):
        Tagger(method="kmeans").fit(["a", "A "], [["x"], ["x"]])


def test_german():
    animals = {"Wolf": "Wölfe", "Fuchs": "Füchse", "Storch": "Störche", "Frosch": "Frösche"}
    scenes = ["Im Wald leben {}.", "Wir zählten drei {}.", "{} sind selten geworden.", "Am Fluss gibt es {}."]
    texts, tags = zip(
        *[(s.format(many), [one]) for one, many in animals.items() for s in scenes], strict=True
    )
    tagger = Tagger(language="de", vocabulary=["Schwan"]).fit(texts, tags)
    assert "multilingual" in tagger.embedder_.name
    assert tagger.predict(["Der Bauer sprach von den Füchsen.", "Zwei Schwäne."]) == [["Fuchs"], ["Schwan"]]


def with_entry(corpus, text, tags, accepted=(), rejected=()):
    none = [[]] * len(corpus)
    return Corpus(
        [*corpus.ids, "added"],
        [*corpus.texts, text],
        [*corpus.tags, tags],
        accepted=[*none, list(accepted)],
        rejected=[*none, list(rejected)],
    )


def test_missing_tags_are_new_and_scored_out_of_fold(sample):
    corpus = with_entry(sample, "Heracles fought Apollo for the tripod, and Heracles won.", ["Apollo"])
    suggestions = Tagger().fit_suggest(corpus)
    assert [(s.entity, s.kind) for s in suggestions[-1]] == [("Heracles", "missing")]
    for entry, tags, found in zip(corpus.ids, corpus.tags, suggestions, strict=True):
        assert not set(entities(found)) & set(tags)
        assert {s.kind for s in found} <= {"missing" if tags else "new"}
        assert entry not in [similar.id for s in found for similar in s.evidence.similar]


def test_wrong_tags_are_listed_on_request(sample):
    found = Tagger().fit_suggest(with_entry(sample, LABOUR, ["Heracles", "Odysseus"]), doubtful=True)[-1]
    assert [(s.entity, s.kind) for s in found] == [("Odysseus", "doubtful")]


@pytest.mark.parametrize("tags", [[], ["Zeus"]])
def test_rejected_tags_are_never_suggested(sample, tags):
    corpus = with_entry(sample, LABOUR, tags, rejected=["Heracles"])
    assert "Heracles" not in entities(Tagger().fit_suggest(corpus, threshold=0)[-1])


def test_accepted_tags_teach_without_rejecting_the_rest(sample):
    texts = [f"Odysseus came to Zzyzx on day {day}." for day in range(25)]
    none = [[]] * len(sample)
    reviewed = Corpus(
        [*sample.ids, *texts],
        [*sample.texts, *texts],
        [*sample.tags, *[["oasis"]] * 25],
        accepted=none + [["oasis"]] * 25,
    )
    new = ["Odysseus came to Zzyzx at last."]
    assert set(Tagger("none").fit(reviewed).predict(new)[0]) == {"oasis", "Odysseus"}
    assert Tagger("none").fit(replace(reviewed, accepted=None)).predict(new) == [["oasis"]]
