"""`evaluate` knows no more than `fit` would."""

from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import Naming, field_notes

import entitag
from entitag import Corpus, InputError, evaluate, read_corpus


def test_it_knows_only_listed_names_and_those_in_the_training_folds():
    plain = field_notes(30, splits=["train"] * 20 + ["test"] * 10)
    corpus = replace(
        plain, texts=[*plain.texts[:-1], "a kingfisher"], tags=[*plain.tags[:-1], ["kingfisher"]]
    )
    unlisted, listed, published = (
        evaluate(corpus, "none", "keyword", **options)
        for options in ({}, {"vocabulary": ["kingfisher"]}, {"as_published": True})
    )
    assert unlisted.best.mean["unknown_tags"] == pytest.approx(1 / unlisted.best.truth.nnz)
    assert unlisted.best.scores[[-1]].nnz == 0
    assert "could not be found" in str(unlisted)
    for evaluation in (listed, published):
        assert (evaluation.best.mean["unknown_tags"], evaluation.best.scores[[-1]].nnz) == (0, 1)


def test_a_round_with_unknown_names_scores_as_a_tagger_fitted_on_its_entries(sample):
    tagged = replace(sample.tagged(), splits=["train"] * 30 + ["test"] * 216)
    result, tagger = evaluate(tagged).best, entitag.Tagger().fit(tagged.select(range(30)))
    columns = [result.examples.vocabulary.names.index(name) for name in tagger.classes_]
    assert result.mean["unknown_tags"] > 0.1
    np.testing.assert_allclose(
        result.scores.toarray()[:, columns], tagger.predict_proba(tagged.texts[30:]), atol=1e-4
    )


def test_near_copies_flatter_neither_evaluate_nor_a_target_precision(sample):
    tagged = sample.tagged()
    shuffled = [tagged.tags[row] for row in np.random.default_rng(0).permutation(len(tagged))]
    texts = tagged.texts + [f"Re: {text} Thanks." for text in tagged.texts]
    corpus = Corpus(list(map(str, range(len(texts)))), texts, shuffled * 2)
    assert evaluate(corpus, "none").best.mean["tag_f1"] < 0.15
    with pytest.warns(UserWarning, match="No threshold reaches"):
        entitag.Tagger("none", target_precision=0.9).fit(corpus)


def test_new_folds_keep_groups_where_they_can():
    def groups_per_fold(size, **options):
        evaluation = evaluate(
            field_notes(groups=[str(row // size) for row in range(90)]), methods=Naming(), **options
        )
        return max(
            len(set(fold // size)) for fold in evaluation.best.rows.reshape(5, 18)
        ), evaluation.description

    assert groups_per_fold(9)[0] == 2
    assert groups_per_fold(9, keep_groups=False)[0] > 2
    assert groups_per_fold(9, as_published=True)[0] > 2
    assert "too few or too large" in groups_per_fold(30)[1]


def test_entries_that_the_file_marks_complete_are_evaluated():
    plain = field_notes(40)
    rows = [{"text": text, "tags": tags} for text, tags in zip(plain.texts, plain.tags, strict=True)]
    empty = [
        {"text": f"note {n + 50} of otter near the weir", "tags": [], "Tags Complete": mark}
        for n, mark in enumerate([True, "TRUE", "x", 1.0, "no", None, ""])
    ]
    evaluation = evaluate(read_corpus(rows + empty), methods=Naming())
    assert evaluation.description.startswith("40 tagged entries and 4 that are complete with no tag")
    assert evaluation.best.outlook.n_entries == 3
    assert evaluation.best.predicted[evaluation.best.rows >= 40].nnz == 4  # and counted as wrong
    with pytest.raises(InputError, match=r"row 1.*'tags_complete' is 'maybe'"):
        read_corpus([{"text": "a", "tags_complete": "maybe"}])
