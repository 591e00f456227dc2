"""Entries that are about nothing in the vocabulary, and names that are ordinary words."""

import csv
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import entitag
from entitag import Corpus, Tagger

FOODS = ["onions", "bacon", "eggs", "mushrooms", "tofu", "leeks", "prawns", "potatoes", "peppers", "rice"]
RECIPES = [
    step.format(food)
    for step, food in product(
        [
            "Fry the {} in a pan with a little oil.",
            "Heat the pan before you add the {}.",
            "Season the {} and leave them to rest for an hour.",
            "How long do {} keep in the fridge?",
            "My {} always stick to the pan.",
            "Chop the {} finely and stir them into the sauce.",
        ],
        FOODS,
    )
]


def with_entries(corpus, texts, **known):
    """The corpus with more entries, each with the same knowledge of its tags."""
    blank = Corpus([f"added {n}" for n in range(len(texts))], texts, [[]] * len(texts))
    added = [entry._replace(**known) for entry in blank.known()]
    both = Corpus(corpus.ids + blank.ids, corpus.texts + texts, corpus.tags + blank.tags)
    return both.with_known(corpus.known() + added)


def probability(tagger, text, entity):
    return tagger.predict_proba([text])[0, tagger.classes_.tolist().index(entity)]


@pytest.fixture(scope="module", params=["local", "none"])
def tagger(request, sample):
    return Tagger(request.param).fit(sample)


@pytest.mark.parametrize("method", ["learned", "kmeans"])
def test_foreign_text_gets_no_tag_even_without_untagged_entries(sample, method):
    tagger = Tagger(method=method).fit(sample.tagged())
    assert sum(map(bool, tagger.predict(RECIPES))) <= 1
    assert (tagger.on_topic(RECIPES) < 0.5).mean() > 0.95
    assert (tagger.on_topic(sample) < 0.5).mean() < 0.03


@pytest.mark.parametrize("text", ["", " \n", "?!"])
def test_a_text_without_words_is_about_nothing(tagger, text):
    assert not tagger.predict_proba([text]).any()
    assert tagger.suggest([text])[0].unlike


def test_an_ordinary_word_is_no_name(tagger):
    assert tagger.predict(["Are the Sirens birds or women?", "Odysseus fried the fish in a pan."]) == [
        [],
        ["Odysseus"],
    ]
    assert probability(tagger, "Theseus heard an echo in the Labyrinth.", "Echo") < tagger.threshold_
    assert tagger.predict(["Theseus heard Echo in the Labyrinth."])[0][:2] in (
        ["Theseus", "Echo"],
        ["Echo", "Theseus"],
    )
    assert set(tagger.predict(["zeus and hera quarrelled"])[0]) == {"Zeus", "Hera"}


@pytest.mark.parametrize("embedder", ["local", "none"])
def test_the_untagged_entries_show_how_much_is_off_topic(sample, embedder, tmp_path):
    corpus = with_entries(sample, RECIPES)
    tagger = Tagger(embedder)
    suggestions = tagger.fit_suggest(corpus)
    recipes, myths = (
        suggestions[len(sample) :],
        [s for s, t in zip(suggestions, sample.tags, strict=False) if not t],
    )
    assert np.mean([found.unlike for found in recipes]) > 0.9
    assert not any(recipes)
    assert np.mean([bool(found) for found in myths]) > 0.7
    assert tagger.outlook_.n_unlike == sum(found.unlike for found in suggestions)

    Tagger(embedder).fit(corpus).save(tmp_path / "model")
    loaded, rest = Tagger.load(tmp_path / "model"), [row for row, tags in enumerate(corpus.tags) if not tags]
    for row in rest[::7]:  # alone, and from a file, as in the batch
        [alone] = loaded.suggest([corpus.texts[row]])
        assert alone.on_topic == pytest.approx(suggestions[row].on_topic, abs=1e-4)
        assert [s.entity for s in alone] == [s.entity for s in suggestions[row]]


def test_a_new_subject_is_not_off_topic(sample):
    names = sorted(set().union(*sample.tags))
    old, tagged = set(names[::2]), sample.tagged()
    partly = replace(tagged, tags=[tags if old.issuperset(tags) else [] for tags in tagged.tags])
    tagger = Tagger(vocabulary=names).fit(partly)
    assert tagger.outlook_.n_unlike < 0.15 * tagger.outlook_.n_entries


def test_a_discount_lowers_the_probabilities_and_survives_saving(sample, tmp_path):
    tagger, texts = Tagger("none").fit(sample.tagged()), sample.texts[:20]
    before, pipeline = tagger.predict_proba(texts), tagger.pipeline_
    tagger.pipeline_ = replace(pipeline, relevance=replace(pipeline.relevance, discount=0.75))
    tagger.save(tmp_path / "model")
    np.testing.assert_allclose(Tagger.load(tmp_path / "model").predict_proba(texts), 0.75 * before, atol=1e-6)


@pytest.mark.parametrize("embedder", ["local", "none"])
def test_the_only_entity_does_not_go_to_every_entry(sample, embedder):
    truth = np.array(["Heracles" in tags for tags in sample.tagged().tags])
    given = truth & (np.cumsum(truth) % 3 > 0)
    corpus = replace(sample.tagged(), tags=[["Heracles"] * bool(tagged) for tagged in given])
    found = np.array(list(map(bool, Tagger(embedder).fit_suggest(corpus))))
    assert found[truth & ~given].mean() > 0.5
    assert found[~truth].mean() < 0.05


def test_rejections_lower_the_next_probability(sample):
    pans, text = [t.replace("pan", "Pan") for t in RECIPES if "pan" in t], "Brown the beef in a hot Pan."
    before, after = (
        Tagger("none").fit(with_entries(sample, pans, rejected=rejected)) for rejected in ([], ["Pan"])
    )
    assert probability(after, text, "Pan") < min(probability(before, text, "Pan") / 2, after.threshold_)
    assert after.predict(["Pan played his pipes to the nymphs."]) == [["Pan"]]


def test_complete_entries_without_a_tag_teach_and_get_no_suggestion(sample):
    texts = [f"At the Apollo restaurant: {recipe}" for recipe in RECIPES[::3]]
    tagger = Tagger("none")
    assert not any(tagger.fit_suggest(with_entries(sample, texts, complete=True), threshold=0)[-len(texts) :])
    new = ["At the Apollo restaurant they add oil to the sauce.", "Apollo played the lyre."]
    assert tagger.predict(new) == [[], ["Apollo"]]
    assert Tagger("none").fit(sample).predict(new) == [["Apollo"], ["Apollo"]]


@pytest.mark.parametrize("method", ["learned", "keyword", "kmeans"])
def test_a_corpus_that_was_tagged_wholly_through_review(sample, method):
    train, test = sample.tagged().select(range(180)), sample.tagged().select(range(180, 246))

    def f1(corpus, seed):
        predicted = Tagger(method=method, random_state=seed).fit(corpus).predict(test)
        n_right = sum(len(set(a) & set(b)) for a, b in zip(predicted, test.tags, strict=True))
        return 2 * n_right / sum(map(len, predicted + test.tags))

    losses = [f1(train, seed) - f1(replace(train, accepted=train.tags), seed) for seed in range(5)]
    assert np.mean(losses) < 0.06  # on so few entries, one seed's loss is anywhere from 0 to 0.08


@settings(max_examples=30)
@given(
    st.sampled_from(["learned", "keyword"]),
    st.lists(
        st.tuples(
            st.text("ab Ac.", max_size=12),
            st.sets(st.sampled_from(["Ab", "c"])),
            st.sampled_from(["curated", "accepted", "rejected", "complete", "audited"]),
        ),
        max_size=40,
    ),
)
def test_any_mix_of_knowledge_gives_probabilities(method, entries):
    corpus = Corpus(["1", "2"], ["one", "two"], [["Ab"], []], complete=[False, True])
    for text, names, how in entries:
        known = {"tags": [] if how == "rejected" else sorted(names)}
        if how != "curated":
            known[how] = how in ("complete", "audited") or sorted(names)
        corpus = with_entries(corpus, [text], **known)
    for found in Tagger("none", method).fit_suggest(corpus, threshold=0, doubtful=True):
        assert 0 <= found.on_topic <= 1
        assert all(0 <= s.probability <= 1 for s in found)


def test_vectors_for_the_tagged_entries_alone_still_serve(sample):
    tagged = sample.tagged()
    vectors = entitag.PrecomputedVectors(tagged.ids, entitag.get_embedder("local").embed(tagged.texts))
    assert Tagger(vectors).fit(sample).outlook_ is None
    assert entitag.evaluate(sample, vectors, rounds=[0]).best.outlook is None


def test_every_command_says_which_entries_look_unlike(cli, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = with_entries(sample, RECIPES)
    with open("mixed.csv", "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        csv.writer(file).writerows(
            [("id", "text", "tags"), *zip(corpus.ids, corpus.texts, map(";".join, corpus.tags), strict=True)]
        )
    assert "look unlike" in cli("fit", "mixed.csv", "-o", "model").stderr
    assert "look unlike" in cli("evaluate", "mixed.csv", "--round", 0, "--report", "report.html").stdout
    assert "What about the 120 untagged entries?" in (tmp_path / "report.html").read_text()
    for command in (["suggest"], ["tag", "model"]):
        result = cli(*command, "mixed.csv", "-o", "tags.csv", "--unlike", "unlike.csv", "--threshold", 0)
        assert "unlike.csv lists them" in result.stderr
        unlike, rows = (
            list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
            for name in ("unlike.csv", "tags.csv")
        )
        assert len({row["id"] for row in unlike if "added" in row["id"]}) > 55
        assert {row["id"] for row in rows if "unlike" in row["evidence"]} == {row["id"] for row in unlike}
