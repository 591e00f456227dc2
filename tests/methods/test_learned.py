import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

import entitag
from entitag.algorithms import cholesky
from entitag.algorithms.kernel import Kernel
from entitag.methods.learned import ridge
from entitag.methods.learned.features import pair_features
from entitag.scoring.entries import Examples

GUIDE = Path(__file__).parents[2] / "docs" / "adding-a-feature.md"


@pytest.fixture(scope="module")
def examples(sample):
    return Examples.from_corpus(sample, entitag.get_embedder("local"))[0]


@pytest.fixture(scope="module")
def regression(examples):
    kernel = Kernel.of(examples)
    return kernel, kernel.profiles(examples.entries), examples.tags.astype(np.float32)


def test_held_out_ridge_scores_equal_a_solve_without_the_block(examples, regression, monkeypatch):
    kernel, training, targets = regression
    block = examples.blocks(10)[0]
    others, gram = (
        np.delete(np.arange(len(examples)), block),
        kernel.to_training(training) + ridge.INTERCEPT,
    )
    penalised = gram[np.ix_(others, others)] + ridge.PENALTY * np.eye(len(others))
    expected = gram[np.ix_(block, others)] @ np.linalg.solve(penalised, targets[others].toarray())
    monkeypatch.setattr(ridge, "N_NEIGHBOURS", len(examples))
    monkeypatch.setattr(ridge, "LOCAL_PENALTY", ridge.PENALTY)
    entities = np.arange(targets.shape[1])
    for _, hold_out in (
        ridge.ExactRidge.fit(kernel, training, targets, entities, [block]),
        ridge.LocalRidge.fit(kernel, targets, entities),
    ):
        np.testing.assert_allclose(hold_out(block)(block, training[block]).scores, expected, atol=1e-4)


def test_a_failed_solve_is_an_error(examples, monkeypatch):
    monkeypatch.setattr(ridge, "PENALTY", -5)
    with pytest.raises(entitag.EntitagError, match="has no solution"):
        entitag.Learned().fit(examples)


def test_a_new_feature_reaches_new_models_and_leaves_old_ones_alone(sample, tmp_path, monkeypatch):
    before = entitag.Tagger("none").fit(sample)
    before.save(tmp_path / "before")
    with monkeypatch.context() as patch:
        for registry in ("_functions", "group_of"):
            patch.setattr(pair_features, registry, dict(getattr(pair_features, registry)))
        names = {"feature": pair_features, "Candidates": None, "Floats": None}
        exec(re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1], names)
        after = entitag.Tagger("none").fit(sample)
        after.save(tmp_path / "after")
        assert set(after.method_.classifier_.features) - set(before.method_.classifier_.features) == {
            "ridge_if_named"
        }
        assert entitag.Tagger.load(tmp_path / "before").rank(sample) == before.rank(sample)
        assert entitag.Tagger.load(tmp_path / "after").rank(sample) == after.rank(sample)
    with pytest.raises(entitag.ModelFileError, match=r"'ridge_if_named'.*Upgrade entitag"):
        entitag.Tagger.load(tmp_path / "after")


def test_it_beats_names_alone_and_centroids_alone(sample):
    learned, *others = entitag.evaluate(sample, methods=["learned", "keyword", "kmeans"]).results
    for other in others:
        assert learned.mean["tag_f1"] > other.mean["tag_f1"]
        assert learned.mean["map_entry"] > other.mean["map_entry"]


def test_the_path_for_large_corpora_is_as_accurate(sample, examples, monkeypatch, tmp_path):
    exact = entitag.evaluate(sample).results[0].mean["map_entry"]
    monkeypatch.setattr(ridge, "MOST_EXACT_ENTRIES", 50)
    monkeypatch.setattr("entitag.methods.learned.method.MOST_HELD_OUT", 120)
    assert entitag.evaluate(sample).results[0].mean["map_entry"] > exact - 0.02
    assert len(entitag.Learned().fit_held_out(examples).rows) < len(examples)
    assert len(entitag.Learned().fit_held_out(examples, every_row=True).rows) == len(examples)
    tagger = entitag.Tagger().fit(sample)
    tagger.save(tmp_path / "model")
    assert entitag.Tagger.load(tmp_path / "model").rank(sample) == tagger.rank(sample)


def test_the_number_of_threads_changes_nothing(examples):
    def fitted(threads):
        with threadpool_limits(threads):
            return entitag.Learned().fit(examples).score(examples.entries).data.tolist()

    assert fitted(1) == fitted(2)


def test_shuffled_tags_cannot_be_predicted_out_of_fold(examples):
    precisions = []
    for seed in range(4):
        order = np.random.default_rng(seed).permutation(len(examples))
        shuffled = replace(examples, tags=examples.tags[order])
        _, scores = entitag.Learned().fit_held_out(shuffled)
        precisions.append(entitag.metrics.precision_at_1(shuffled.tags, scores))
    assert np.mean(precisions) < examples.tags.mean(axis=0).max() + 0.04


def test_the_end_of_a_long_entry_is_read_but_embedded_only_on_request(sample):
    text = "The road was long and the day was hot. " * 20 + "Then came Heracles, Heracles, Heracles."
    local = entitag.get_embedder("local")
    assert "Heracles" in entitag.Tagger().fit(sample).predict([text])[0]
    assert local.uncached([text, local.opening(text)]) == [text]
    entitag.Tagger(method=entitag.Learned(embeds_openings=False)).fit(sample).predict([text])
    assert local.uncached([text]) == []


@pytest.mark.parametrize("size", [1, 5, 6, 17])
def test_the_factor_in_strips_is_that_of_the_inverse(size, monkeypatch):
    monkeypatch.setattr(cholesky, "STRIP", 5)
    values = np.random.default_rng(0).normal(size=(size, 3)).astype(np.float32)
    gram = values @ values.T + np.eye(size, dtype=np.float32)
    factor, inverse = cholesky.InverseFactor(size, lambda at: gram[: at.stop, at].copy()), np.linalg.inv(gram)
    some = np.arange(0, size, 2)
    np.testing.assert_allclose(factor.inverse_among(some), inverse[np.ix_(some, some)], atol=1e-5)
    np.testing.assert_allclose(factor.solve(csr_array(gram)), np.eye(size), atol=1e-4)
