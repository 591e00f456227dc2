import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from evaluation_support import ANIMALS, WordCounts, field_notes
from fake_providers import FakeProviders

import entitag
from entitag import Collection, Entity, InputError, Tagger
from entitag.corpus.tables import write_table

NOTES = field_notes(150)
TRAIN, TEST = NOTES.select(range(90)), NOTES.select(range(90, 150))


def write(path, corpus):
    write_table(path, ["id", "text", "tags"], zip(corpus.ids, corpus.texts, corpus.tags, strict=True))


@pytest.fixture(scope="module")
def tagger():
    return Tagger("none", vocabulary=[Entity("otter", ("lutra",))]).fit(TRAIN)


@pytest.fixture(autouse=True)
def files(tagger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagger.save("model")
    write("test.csv", TEST)


def test_the_command_scores_what_the_model_predicts(cli, tagger):
    run = cli("evaluate", "test.csv", "--model", "model", "--json", "out.json", "--report", "out.html")
    [result] = json.loads(Path("out.json").read_text())["results"]
    for metric in ("tag_f1", "precision", "recall", "macro_f1", "map_entry", "f1_at_5", "ndcg", "edge_f1"):
        assert result["mean"][metric] == pytest.approx(entitag.scorer(metric)(tagger, TEST))
    assert result["mean"]["threshold"] == tagger.threshold_
    assert result["mean"].keys() == entitag.evaluate(TEST, "none", rounds=[0]).best.mean.keys()
    assert result["intervals"]["tag_f1"][0] < result["mean"]["tag_f1"] < result["intervals"]["tag_f1"][1]
    assert result["trained_on"] == 0
    assert "trained on none of these entries" in run.stdout
    assert "the saved <b>learned</b> model" in Path("out.html").read_text()


def test_python_takes_a_path_or_a_tagger(tagger):
    evaluations = [entitag.evaluate(TEST, model="model"), Collection("test.csv").evaluate(model=tagger)]
    assert [e.best.mean["tag_f1"] for e in evaluations] == [pytest.approx(tagger.score(TEST))] * 2


def test_it_counts_the_entries_that_the_model_was_trained_on_whatever_their_ids(tagger):
    mixed = NOTES.select(range(70, 150))
    texts = [f"{mixed.texts[0]} unheard", *mixed.texts[1:]]
    evaluation = entitag.evaluate(replace(mixed, ids=NOTES.ids[:80], texts=texts), model=tagger)
    assert evaluation.best.n_trained_on == 19
    assert "trained on 19 of these entries" in str(evaluation)


def test_an_alias_is_its_entity_and_an_unknown_tag_is_missed(tagger):
    tags = [[tag.replace("otter", "lutra") for tag in own] + ["aardvark"] for own in TEST.tags]
    before, after = (entitag.evaluate(c, model=tagger).best for c in (TEST, replace(TEST, tags=tags)))
    assert after.counts == before.counts._replace(true=before.counts.true + len(TEST))
    assert after.mean["unknown_tags"] == pytest.approx(len(TEST) / after.counts.true)


def test_no_tag_from_review_is_scored(tagger):
    write("part.csv", part := replace(TEST, tags=TEST.tags[:40] + [[]] * 20))
    collection = Collection("part.csv")
    collection.accept(TEST.ids[0], min(set(ANIMALS) - set(TEST.tags[0])))
    collection.accept(TEST.ids[50], "otter")
    result = collection.evaluate(model=tagger).best
    assert (len(result.rows), result.counts) == (40, entitag.evaluate(part, model=tagger).best.counts)


def test_the_models_own_language_counts_and_not_that_of_the_settings(cli):
    expected = cli("evaluate", "test.csv", "--model", "model").stdout
    assert cli("init", "test.csv", "--language", "finnish", "--embedder", "local").exit_code == 0
    assert cli("evaluate", "test.csv", "--model", "model").stdout == expected != ""


def test_a_model_of_precomputed_vectors_needs_the_entries_own(cli):
    np.savez("v.npz", ids=NOTES.ids, vectors=WordCounts().embed(NOTES.texts))
    Tagger(entitag.PrecomputedVectors.read("v.npz"), "kmeans").fit(TRAIN).save("model")
    assert "--vectors FILE" in cli("evaluate", "test.csv", "--model", "model").stderr
    assert " kmeans " in cli("evaluate", "test.csv", "--model", "model", "--vectors", "v.npz").stdout


def test_nothing_is_sent_until_the_provider_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "cache"))
    with FakeProviders() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        Tagger("openai", "kmeans").fit(TRAIN).save("hosted")
        server.requests.clear()
        command = ["evaluate", "test.csv", "--model", "hosted"]
        assert "name it to go on: --embedder openai" in cli(*command).stderr
        assert "60 texts" in cli(*command, "--embedder", "openai", "--dry-run").stderr
        assert server.texts == []
        assert cli(*command, "--embedder", "openai").exit_code == 0
        assert sorted(server.texts) == sorted(TEST.texts)


@pytest.mark.parametrize(
    "options",
    [
        "--method keyword", "--folds 3", "--split-groups", "--round 0", "--language fi", "--finetune",
        "--target-precision 0.9", "--as-published", "--centroids 2", "--exclude otter",
        "--vocabulary test.csv", "--embedder none --embedder local",
    ],
)  # fmt: skip
def test_options_that_mean_nothing_for_a_model_are_refused(cli, options):
    run = cli("evaluate", "test.csv", "--model", "model", *options.split())
    assert run.exit_code == 2
    assert options.split()[0] in run.stderr


def test_other_mistakes_get_a_message(cli, tagger):
    assert (
        "already uses that file" in cli("evaluate", "test.csv", "--model", "model", "--json", "model").stderr
    )
    with pytest.raises(InputError, match="leave out n_folds"):
        entitag.evaluate(TEST, model=tagger, n_folds=3)
    with pytest.raises(InputError, match="has been fitted"):
        entitag.evaluate(TEST, model=Tagger())
    with pytest.raises(InputError, match="nothing to score"):
        entitag.evaluate(replace(TEST, tags=[[]] * len(TEST)), model=tagger)
