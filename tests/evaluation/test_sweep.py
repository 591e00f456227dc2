import json
from dataclasses import replace

import numpy as np
import pytest

import entitag


@pytest.fixture(scope="module")
def senses():
    """`mercury` has three senses, and `metal` lies at their mean, so one centroid confuses the two."""
    centres = np.vstack([np.eye(8)[:3], [[1, 1, 1, 0, 0, 0, 0, 0]], np.eye(8)[3:4]])
    kinds = np.arange(150) % 5
    vectors = centres[kinds] + np.random.default_rng(0).normal(0, 0.05, (150, 8))
    ids, tags = [str(row) for row in range(150)], [[(["mercury"] * 3 + ["metal", "moon"])[k]] for k in kinds]
    corpus = entitag.Corpus(ids, [f"entry {id}" for id in ids], tags, folds=[row // 50 for row in range(150)])
    return corpus, entitag.PrecomputedVectors(ids, vectors), vectors


def test_it_finds_the_number_overall_and_per_entity(senses):
    sweep = entitag.sweep_centroids(*senses[:2])
    assert (sweep.best.n_centroids, sweep.best.validation_f1) == (3, 1)
    assert {name: own.n_centroids for name, own in sweep.entities.items()} == {
        "mercury": 3,
        "metal": 1,
        "moon": 1,
    }
    assert sweep.test_f1["overall"] > 0.95
    tagger = entitag.Tagger(senses[1], sweep.method(per_entity=True)).fit(senses[0])
    assert len(tagger.method_.centroids_) == 5


def test_one_number_gives_the_figure_of_evaluate(senses):
    sweep = entitag.sweep_centroids(*senses[:2], counts=[2])
    evaluation = entitag.evaluate(*senses[:2], [sweep.method(), "kmeans"])
    assert [sweep.test_f1["overall"], sweep.test_f1["rule"]] == pytest.approx(
        [r.mean["tag_f1"] for r in evaluation]
    )


def test_the_test_folds_tags_change_no_choice(senses):
    corpus, vectors, _ = senses
    changed = replace(corpus, tags=[["moon"]] * 50 + corpus.tags[50:])
    before, after = (entitag.sweep_centroids(each, vectors, rounds=[0]) for each in (corpus, changed))
    assert (before.settings, before.entities) == (after.settings, after.entities)
    assert after.test_f1["overall"] < before.test_f1["overall"]


def test_a_published_split_validates_on_part_of_its_training_entries(senses):
    corpus = replace(senses[0], folds=None, splits=["train"] * 120 + ["test"] * 30)
    assert entitag.sweep_centroids(corpus, senses[1]).best.n_centroids == 3


def test_the_command_and_the_setting_that_it_names(senses, cli, tmp_path):
    corpus, _, vectors = senses
    rows = zip(corpus.ids, corpus.texts, corpus.tags, strict=True)
    (tmp_path / "c.csv").write_text(
        "id,text,tags\n" + "".join(f"{id},{text},{tag}\n" for id, text, [tag] in rows)
    )
    np.savez(tmp_path / "v.npz", ids=corpus.ids, vectors=vectors)
    given = [tmp_path / "c.csv", "--vectors", tmp_path / "v.npz", "--json", tmp_path / "out.json"]

    output = cli("sweep", *given, "--per-entity").output
    assert "--method kmeans --centroids 3" in output
    assert "mercury" in output
    one = json.loads((tmp_path / "out.json").read_text())["settings"][0]
    cli("evaluate", *given, "--method", "kmeans", "--centroids", 1)
    [result] = json.loads((tmp_path / "out.json").read_text())["results"]
    assert result["mean"]["tag_f1"] == pytest.approx(one["validation_f1"], abs=0.03)
    assert "--centroids needs" in cli("evaluate", *given, "--centroids", 1).output
