import pickle
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import ANIMALS, Naming, WordCounts, field_notes

import entitag
from entitag import Corpus, InputError, Vocabulary, evaluate, metrics

FOLDS = [row % 5 for row in range(90)]
TORCH_FREE = [name for name in entitag.method_names() if name != "rerank"]


@pytest.mark.parametrize(
    ("method", "as_published"),
    [(name, False) for name in TORCH_FREE]
    + [(name, True) for name in ("kmeans", "gmm-diag", "gmm-full", "kde")],
)
def test_changing_the_test_folds_tags_changes_none_of_its_scores(method, as_published):
    corpus = field_notes(folds=FOLDS)
    other = [["wren", "stoat"] if fold == 0 else tags for tags, fold in zip(corpus.tags, FOLDS, strict=True)]
    before, after = (
        evaluate(
            version, WordCounts(), method, rounds=[0], as_published=as_published, per_entity_thresholds=True
        ).best
        for version in (corpus, replace(corpus, tags=other))
    )
    assert before.scores.nnz > 0
    assert np.array_equal(before.scores.toarray(), after.scores.toarray())
    assert np.array_equal(before.predicted.toarray(), after.predicted.toarray())
    assert before.mean["threshold"] == after.mean["threshold"]
    assert before.mean["tag_f1"] != after.mean["tag_f1"]


def test_round_k_tests_on_fold_k_and_validates_on_the_next():
    calls = []

    class Watching(Naming):
        gives_probabilities = False

        def fit(self, examples):
            calls.append({int(id[1:]) % 5 for id in examples.entries.ids})
            return super().fit(examples)

        def score(self, entries):
            calls.append({int(id[1:]) % 5 for id in entries.ids})
            return super().score(entries)

    evaluation = evaluate(
        field_notes(folds=[10 + fold for fold in FOLDS]), methods=Watching(), rounds=[4, 1], as_published=True
    )
    assert calls == [{0, 3, 4}, {2}, {1}, {1, 2, 3}, {0}, {4}]
    assert "own 5 folds" in evaluation.description
    assert "Only rounds 1, 4" in evaluation.description


def test_a_published_split_is_scored_once_with_a_threshold_from_train():
    corpus = field_notes(splits=["train"] * 60 + ["test"] * 30)
    result = evaluate(corpus, WordCounts(), "kmeans").best
    tagger = entitag.Tagger(WordCounts(), Naming()).fit(corpus.texts[:60], corpus.tags[:60])
    naming = evaluate(corpus, methods=Naming()).best
    assert len(result.rounds) == 1
    assert result.rows.tolist() == list(range(60, 90))
    assert naming.predicted.nnz == sum(map(len, tagger.predict(corpus.texts[60:])))
    assert naming.mean["tag_f1"] == naming.mean["predict_f1"]


def test_a_splits_validation_entries_choose_the_threshold():
    evaluation = evaluate(field_notes(splits=["train", "dev", "test"] * 30), methods=Naming())
    assert "30 to train, 30 to validate, 30 to test" in evaluation.description
    assert evaluation.best.mean["threshold"] == 0.8


def test_each_text_is_embedded_once_and_a_method_without_vectors_runs_once():
    corpus, first, second = field_notes(), WordCounts("first"), WordCounts("second")
    evaluation = evaluate(corpus, [first, second, "none"], ["kmeans", Naming(), "kde"])
    assert [(result.embedder, result.method) for result in evaluation] == [
        ("first", "kmeans"), ("first", "kde"), ("second", "kmeans"), ("second", "kde"), ("none", "Naming"),
    ]  # fmt: skip
    assert first.embedded == second.embedded == corpus.texts


@pytest.mark.parametrize("method", TORCH_FREE)
def test_it_measures_the_very_tagger_that_fit_ships(method):
    corpus = field_notes(splits=["train"] * 60 + ["test"] * 30)
    result = evaluate(corpus, WordCounts(), method).best
    tagger = entitag.Tagger(WordCounts(), method).fit(corpus.select(range(60)))
    np.testing.assert_allclose(result.scores.toarray(), tagger.predict_proba(corpus.texts[60:]), atol=1e-5)
    assert result.mean["threshold"] == pytest.approx(tagger.threshold_)
    assert result.mean["predict_f1"] == result.mean["tag_f1"]


def test_the_studys_protocol_leaves_scores_on_their_own_scale():
    kmeans, naming = evaluate(field_notes(), WordCounts(), ["kmeans", Naming()], as_published=True)
    assert round(kmeans.rounds[0]["threshold"] * 100, 6) % 5 == 0
    extra = {"expected_edge_f1", "calibration_error", "predict_f1", "predict_precision"}
    assert naming.mean.keys() - kmeans.mean.keys() == extra
    assert kmeans.mean["augmented_edge_recall"] == 1


def test_untagged_entries_reviewed_tags_and_excluded_entities_are_not_evaluated():
    plain = field_notes(30)
    texts, tags = [*plain.texts, "an otter", "a wren", "a fox"], [*plain.tags, [], ["wren"], ["fox"]]
    corpus = Corpus(list(map(str, range(33))), texts, tags, accepted=[[]] * 31 + [["wren"], []])
    result = evaluate(corpus, methods=Naming(), vocabulary=Vocabulary(excluded=["fox"])).best
    assert result.mean == pytest.approx(evaluate(plain, methods=Naming()).best.mean, nan_ok=True)


def test_copies_are_kept_together_and_counted():
    plain = field_notes(20)
    texts = [*plain.texts, *plain.texts, *(text + " " for text in plain.texts)]
    corpus = Corpus(list(map(str, range(60))), texts, plain.tags * 3, folds=[0, 1, 2] * 20)
    assert "that cross them: 20 (60 entries)" in evaluate(corpus, methods=Naming()).description
    evaluation = evaluate(corpus, methods=Naming(), new_folds=True)
    assert "kept together: 20 (60 entries)" in evaluation.description
    assert all(len(set(rows % 20)) == 4 for rows in evaluation.best.rows.reshape(5, 12))


def test_asking_for_groups_or_another_number_of_folds_makes_new_folds():
    corpus = field_notes(folds=FOLDS, groups=[str(row // 9) for row in range(90)])
    assert len(evaluate(corpus, methods=Naming(), n_folds=3).best.rounds) == 3
    rows = evaluate(corpus, methods=Naming(), keep_groups=True).best.rows
    assert all(len(set(fold // 9)) == 2 for fold in rows.reshape(5, 18))


@pytest.mark.parametrize("method", TORCH_FREE)
def test_degenerate_tags_give_finite_scores(method):
    texts = [f"fauna seen on day {day}" for day in range(8)] + ["a lynx"]
    corpus = Corpus(list("abcdefghi"), texts, [["fauna"]] * 8 + [["fauna", "lynx"]])
    evaluation = evaluate(corpus, WordCounts(), method, vocabulary=["otter"], n_folds=3)
    assert np.isfinite(evaluation.best.scores.data).all()
    assert evaluation.best.mean["tag_f1"] > 0.5
    assert "nan" not in str(evaluation)


def test_an_embedder_is_tuned_once_per_round_on_its_training_entries():
    class Tunable(WordCounts):
        def trained_on(self, examples):
            tunings.append({int(id[1:]) % 5 for id in examples.entries.ids})
            return WordCounts()

    tunings, embedder = [], Tunable()
    evaluate(field_notes(folds=FOLDS), embedder, ["kmeans", "kde"], rounds=[0, 1])
    assert tunings == [{2, 3, 4}, {0, 3, 4}]
    assert embedder.embedded == []


def test_an_embedder_that_was_tuned_on_the_entries_is_refused():
    class Tuned(WordCounts):
        def count_seen(self, texts):
            return 7

    with pytest.raises(InputError, match="fine-tuned on 7 of these entries"):
        evaluate(field_notes(), Tuned(), "kmeans")


def test_rounds_give_the_same_results_when_pickled():
    def elsewhere(function, trials):
        return [pickle.loads(pickle.dumps(function(pickle.loads(pickle.dumps(trial))))) for trial in trials]

    here, there = (evaluate(field_notes(), WordCounts(), "kde", map_rounds=run) for run in (map, elsewhere))
    assert str(here) == str(there)


def test_a_target_precision_trades_recall_for_precision():
    balanced, careful = (
        evaluate(field_notes(300), WordCounts(), "kde", target_precision=target).best
        for target in (None, 0.8)
    )
    assert careful.mean["precision"] > balanced.mean["precision"]
    assert metrics.recall(careful.truth, careful.predicted) < metrics.recall(
        balanced.truth, balanced.predicted
    )


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (field_notes(4), {}, "5 folds .* there are 4"),
        (Corpus(["a"], ["otter"], [[]]), {}, "None of the 1 entries has a tag"),
        (ANIMALS, {}, "takes a Corpus"),
        (field_notes(), {"rounds": [5]}, "numbered 0 to 4"),
        (field_notes(), {"keep_groups": True}, "no tagged entry has a group"),
        (field_notes(), {"target_precision": 90}, "from 0 to 1"),
        (field_notes(), {"methods": []}, "at least one method"),
        (field_notes(), {"methods": "k-means"}, "Unknown method"),
        (field_notes(), {"embedders": "none"}, "needs vectors"),
        (field_notes(folds=[*FOLDS[:-1], None]), {}, "'n89' is tagged but lacks a fold"),
        (field_notes(folds=[0, 1] * 45), {}, "are in 2 folds"),
        (field_notes(splits=["train", "test", "later"] * 30), {}, "'n2' is tagged but lacks a split"),
        (field_notes(splits=["train"] * 90), {}, "0 in test"),
    ],
)
def test_bad_settings_are_refused_before_any_embedding(corpus, options, message):
    embedder = WordCounts()
    with pytest.raises(InputError, match=message):
        evaluate(corpus, **{"embedders": embedder, "methods": "kmeans", **options})
    assert embedder.embedded == []
