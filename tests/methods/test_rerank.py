"""Reranking with the real cross-encoder, on a few dozen entries."""

import json
import pickle
import sys
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import WordCounts, field_notes
from hypothesis import given, strategies as st
from scipy.special import expit

import entitag
from entitag.embedding.local import torch_models
from entitag.embedding.local.sources import model_source
from entitag.judges.cross_encoder import CrossEncoderJudge
from entitag.judges.passages import Passages
from entitag.methods.rerank.blend import Blend
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import from_dense, tag_matrix
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

pytest.importorskip("sentence_transformers")

MODEL = entitag.Rerank().cross_encoder
FILLER = "and so on " * 30


def passage(entity, text, length=8):
    reader = TextReader.current(entitag.Vocabulary([entity]), Languages())
    [pair] = Passages(reader, length).pairs([text], tag_matrix([["e"]], ["e"]))
    return pair


@pytest.fixture
def training_sets(monkeypatch):
    """The pairs and labels of each training."""
    seen, train = [], CrossEncoderJudge.train

    def recording(self, pairs, correct):
        seen.append(dict(zip(pairs, correct, strict=True)))
        train(self, pairs, correct)

    monkeypatch.setattr(CrossEncoderJudge, "train", recording)
    return seen


@pytest.fixture
def model_folder(tmp_path):
    torch_models.load("CrossEncoder", model_source(MODEL)).save(str(tmp_path / "ce"), create_model_card=False)
    return tmp_path / "ce"


def test_the_passage_is_around_an_alias_then_a_word_of_the_description_then_the_start():
    entity = entitag.Entity("Lutra", ("otters",), "a mustelid")
    assert passage(entity, f"Start {FILLER} mustelids {FILLER} one otter swam {FILLER}") == (
        "Lutra, otters: a mustelid",
        "and so on  one otter swam and so ",
    )
    assert "mustelids" in passage(entity, f"Start {FILLER} mustelids {FILLER}")[1]
    assert passage(entity, f"Start {FILLER}")[1].startswith("Start")


@given(st.text(max_size=40), st.text(max_size=40))
def test_a_passage_is_part_of_the_text_and_holds_the_name(before, after):
    text = f"{before} , the otter , {after}"
    cut = passage("otter", text, length=4)[1]
    assert cut in text
    assert "otter" in cut


@pytest.mark.parametrize("calibrated", [False, True])
def test_the_blend_recovers_the_weight_of_each_score(calibrated):
    random = np.random.default_rng(0)
    first, second = from_dense(random.normal(size=(4000, 5)), np.arange(5), 5), random.normal(size=20000)
    truth = expit(first.data + 2 * second - 1)
    blend = Blend.fit(first, second, random.random(20000) < truth, calibrated)
    assert np.abs(blend(first, second).data - truth).mean() < 0.02


def test_a_few_pairs_barely_move_calibrated_scores():
    first = from_dense(np.array([[2.0, -2.0], [-1.0, 1.0]]), np.arange(2), 2)
    second = np.array([5.0, -5.0, 5.0, -5.0])
    np.testing.assert_allclose(
        Blend.fit(first, second, second > 0, True)(first, second).data, expit(first.data), atol=0.05
    )


def test_reranking_lifts_a_first_method_that_knows_nothing():
    corpus = field_notes(48)
    noise = entitag.PrecomputedVectors(corpus.ids, np.random.default_rng(0).normal(size=(48, 8)))
    first, reranked = entitag.evaluate(corpus, noise, ["kmeans", entitag.Rerank("kmeans")], rounds=[0])
    assert reranked.method == "rerank (kmeans)"
    assert reranked.mean["tag_f1"] > first.mean["tag_f1"] + 0.2


def test_only_the_first_methods_top_is_scored():
    examples, _ = Examples.from_corpus(field_notes(24), WordCounts())
    method = entitag.Rerank("kmeans", top=2).fit(examples)
    best = np.sort(method.first_.score(examples.entries).toarray().argsort()[:, -2:])
    assert method.score(examples.entries).indices.tolist() == best.ravel().tolist()
    assert method.score(examples.entries.select(np.arange(0))).shape == (0, 6)


def test_pair_scores_are_cached_for_each_set_of_weights(monkeypatch):
    pairs = [("otter", "An otter swam by."), ("heron", "An otter swam by.")]
    scores = CrossEncoderJudge(MODEL).scores(pairs)
    assert scores[0] > scores[1]
    trained = CrossEncoderJudge(MODEL)
    trained.train(pairs * 32, np.array([False, True] * 32))
    assert (np.sign(trained.scores(pairs) - scores) == [-1, 1]).all()

    monkeypatch.setattr(torch_models, "load", None)
    assert CrossEncoderJudge(MODEL).scores(pairs[::-1] * 2).tolist() == scores[::-1].tolist() * 2


def test_training_uses_the_tags_and_mistakes_of_the_training_folds_alone(training_sets):
    corpus = field_notes(40, folds=[row // 10 for row in range(40)])
    method = entitag.Rerank("kmeans", top=3, train=True)
    changed = replace(corpus, tags=[["wren"]] * 10 + corpus.tags[10:])
    first, second = (
        entitag.evaluate(each, WordCounts(), method, rounds=[0]).best for each in (corpus, changed)
    )
    np.testing.assert_array_equal(first.scores.toarray(), second.scores.toarray())

    tags = dict(zip(corpus.texts[20:], corpus.tags[20:], strict=True))
    assert all(correct == (name in tags[text]) for (name, text), correct in training_sets[0].items())
    assert set(training_sets[0].values()) == {True, False}
    assert len({text for _, text in training_sets[0]}) == 16  # the other 4 set the blend


def test_every_tagged_entry_is_scored_by_a_reranker_that_had_not_seen_it(training_sets):
    examples, _ = Examples.from_corpus(field_notes(10), WordCounts())
    rows, scores = entitag.Rerank("kmeans", top=2, train=True).fit_held_out(examples, every_row=True)
    assert rows.tolist() == list(range(10))
    assert scores.nnz == 20
    unseen = [set(examples.entries.texts) - {text for _, text in pairs} for pairs in training_sets]
    assert sorted(text for texts in unseen for text in texts) == sorted(examples.entries.texts)


@pytest.mark.parametrize("train", [False, True])
def test_a_reranking_tagger_saves_and_loads(train, tmp_path, monkeypatch):
    tagger = entitag.Tagger("none", entitag.Rerank(top=3, train=train)).fit(field_notes(24))
    texts = ["a wren and a lynx near the ford", "", "half an emoji \ud83d"]
    expected = tagger.predict_proba(texts)
    tagger.save(tmp_path / "model")
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "other cache"))
    for copy in (entitag.Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        np.testing.assert_allclose(copy.predict_proba(texts), expected, atol=0.01)
    assert {"wren", "lynx"} <= set(tagger.predict(texts)[0])


def test_a_changed_folder_is_noticed(model_folder, tmp_path):
    tagger = entitag.Tagger("none", entitag.Rerank("keyword", str(model_folder))).fit(field_notes(12))
    tagger.save(tmp_path / "model")
    (model_folder / "notes.txt").write_text("changed")
    with pytest.raises(entitag.ModelFileError, match="has changed"):
        entitag.Tagger.load(tmp_path / "model").predict(["a new otter"])


def test_a_models_own_code_is_never_run(model_folder, tmp_path):
    (model_folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: ...\n")
    (model_folder / "modules.json").write_text(
        json.dumps([{"idx": 0, "name": "0", "path": "", "type": "own.Own"}])
    )
    with pytest.raises(entitag.EntitagError, match="cannot be loaded"):
        CrossEncoderJudge(str(model_folder)).scores([("otter", "an otter")])
    assert not (tmp_path / "ran").exists()


def test_a_model_with_several_labels_is_scored_by_entailment(tmp_path):
    labels = {"ignore_mismatched_sizes": True}
    encoder = torch_models.load("CrossEncoder", model_source(MODEL), num_labels=3, model_kwargs=labels)
    encoder.config.id2label = {0: "contradiction", 1: "ENTAILMENT", 2: "neutral"}
    encoder.model.classifier.bias.data[1] = 5
    encoder.save(str(tmp_path), create_model_card=False)
    assert CrossEncoderJudge(str(tmp_path)).scores([("otter", "an otter")])[0] == pytest.approx(
        5 - np.log(2), abs=1
    )


def test_the_command_line(cli, sample, tmp_path):
    tagged = sample.tagged().select(range(36))
    rows = [
        {"id": i, "text": t, "tags": n} for i, t, n in zip(tagged.ids, tagged.texts, tagged.tags, strict=True)
    ]
    corpus = tmp_path / "few.jsonl"
    corpus.write_text("\n".join(map(json.dumps, rows)))
    options = ["--method", "rerank", "--rerank-top", 4]
    trained = ["--rerank-first", "kmeans", "--train-reranker", "--round", 0]
    assert "rerank (kmeans, trained)" in cli("evaluate", corpus, *options, *trained).output
    assert cli("suggest", corpus, *options, "-o", tmp_path / "out.csv").exit_code == 0
    assert "need --method rerank" in cli("evaluate", corpus, "--train-reranker").output
    assert "no folder" in cli("evaluate", corpus, *options, "--cross-encoder", tmp_path / "typo").output


def test_a_wrong_setting_or_a_missing_extra_is_named(monkeypatch):
    with pytest.raises(entitag.InputError, match="top must be"):
        entitag.Tagger("none", entitag.Rerank(top=0)).fit(field_notes(12))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(entitag.MissingExtraError, match="pip install"):
        entitag.Tagger("none", "rerank").fit(field_notes(12))
