from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import ANIMALS, WordCounts, field_notes

import entitag
from entitag.scoring.entries import Entries, Examples


def examples_of(corpus, embedder=None, vocabulary=None):
    return Examples.from_corpus(corpus, embedder or WordCounts(), vocabulary)[0]


def test_the_score_is_the_weighted_sum():
    examples = examples_of(field_notes())
    keyword, kmeans, hybrid = (
        method.fit(examples).score(examples.entries).toarray()
        for method in (entitag.Keyword(), entitag.KMeansRepresentation(), entitag.Hybrid(weight=0.3))
    )
    np.testing.assert_allclose(hybrid, 0.3 * keyword + 0.7 * kmeans, atol=1e-6)


def test_the_weight_goes_to_the_score_that_is_right():
    corpus = field_notes()
    noise = entitag.PrecomputedVectors(corpus.ids, np.random.default_rng(0).normal(size=(len(corpus), 8)))
    truth = entitag.PrecomputedVectors(
        corpus.ids, np.array([[a == tags[0] for a in ANIMALS] for tags in corpus.tags], float)
    )
    misleading = replace(corpus, texts=corpus.texts[::-1], tags=[tags[:1] for tags in corpus.tags])
    assert entitag.Hybrid().fit(examples_of(corpus, noise)).weight_ > 0.6
    assert entitag.Hybrid().fit(examples_of(misleading, truth)).weight_ < 0.4


def test_an_entity_without_entries_is_found_by_its_name(tmp_path):
    tagger = entitag.Tagger(WordCounts(), "hybrid", vocabulary=["kingfisher"]).fit(field_notes())
    tagger.save(tmp_path / "model")
    loaded = entitag.Tagger.load(tmp_path / "model", embedder=WordCounts())
    assert loaded.predict(["a kingfisher, and another kingfisher"]) == [["kingfisher"]]
    assert 0 not in loaded.method_.score(Entries(["an otter"], WordCounts())).indices


def test_a_weight_outside_0_to_1_is_refused():
    with pytest.raises(entitag.InputError, match="from 0 to 1"):
        entitag.Hybrid(weight=30).fit(examples_of(field_notes()))
