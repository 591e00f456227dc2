"""A `Tagger` among scikit-learn's tools, data frames and type checkers."""

import logging
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from evaluation_support import field_notes
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from sklearn.utils import estimator_checks

import entitag
from entitag import InputError, Splitter, Tagger


@pytest.fixture(scope="module")
def tagged(sample):
    return sample.tagged()


@pytest.fixture
def tagger():
    return Tagger("none", "keyword")


@pytest.mark.parametrize("column", [list, pd.Series])
def test_cross_validation_and_search(tagger, sample, column):
    texts, tags = column(sample.texts), column(sample.tags)
    assert cross_val_score(tagger, texts, tags, error_score="raise").min() > 0.7
    predicted = cross_val_predict(tagger, texts, tags, cv=Splitter(3))
    assert np.mean([set(a) == set(b) for a, b in zip(predicted, sample.tags, strict=True) if b]) > 0.6
    search = GridSearchCV(
        tagger, {"method": ["keyword", "learned"]}, scoring=entitag.scorer("map_entry"), cv=Splitter(3)
    )
    assert search.fit(texts, tags).best_params_ == {"method": "learned"}


def test_a_tag_that_the_model_does_not_know_counts_as_missed(tagger, tagged):
    tagger.fit(tagged)
    assert tagger.score(["Zeus sat."], [["zeus", "Kraken"]]) == pytest.approx(2 / 3)
    assert entitag.scorer("ndcg")(tagger, ["Zeus sat.", "Hera sat."], [["Kraken"], []]) == 0


@pytest.mark.parametrize("form", ["array", "frame"])
def test_indicator_matrices(tagger, tagged, form):
    binarizer = MultiLabelBinarizer()
    matrix, names = binarizer.fit_transform(tagged.tags), list(binarizer.classes_)
    expected = cross_val_score(tagger.set_params(vocabulary=names), tagged.texts, tagged.tags, cv=3)
    if form == "frame":
        matrix = pd.DataFrame(matrix, columns=names)
    for scoring in (None, "f1_micro"):
        scores = cross_val_score(tagger, tagged.texts, matrix, cv=3, scoring=scoring, error_score="raise")
        assert scores == pytest.approx(expected)
    assert len(list(Splitter(3).split(tagged.texts, matrix))) == 3
    assert tagger.fit(tagged.texts, csr_array(np.array(matrix))).predict(["Zeus"]).shape == (1, len(names))
    with pytest.raises(InputError, match="vocabulary has 1 names"):
        Tagger("none", vocabulary=["Zeus"]).fit(["a", "b"], np.eye(2))


def indicator_frame(corpus):
    """The tags as columns of 0 and 1, in reverse alphabetical order."""
    names = sorted(set().union(*corpus.tags), reverse=True)
    return pd.DataFrame({name: [int(name in tags) for tags in corpus.tags] for name in names})


def test_results_have_the_columns_of_the_tag_matrix_also_after_loading(tagger, tagged, tmp_path):
    frame, texts = indicator_frame(tagged).assign(Kraken=0), ["Zeus and Hera quarrelled.", "Io fled."]
    tagger.set_params(vocabulary=["Hera", "Yeti"]).fit(tagged.texts, tagged.tags)
    by_name = pd.DataFrame(tagger.predict_proba(texts), columns=tagger.classes_).assign(Kraken=0.0)
    tags, score = tagger.predict(texts), entitag.scorer("map_entry")(tagger, tagged)
    tagger.fit(tagged.texts, frame).save(tmp_path / "model")
    for model in (tagger, Tagger.load(tmp_path / "model")):
        assert list(model.classes_) == list(frame.columns)
        assert model.predict_proba(texts) == pytest.approx(by_name[frame.columns].to_numpy())
        assert model.predict(texts).tolist() == [[int(name in own) for name in frame] for own in tags]
        assert entitag.scorer("map_entry")(model, tagged.texts, frame) == pytest.approx(score)


@pytest.mark.parametrize("metric", ["tag_f1", "ndcg"])
def test_a_scorer_reaches_the_tagger_in_a_pipeline_or_a_search(tagger, tagged, metric):
    scoring, backwards = entitag.scorer(metric), [text[::-1] for text in tagged.texts]
    expected = scoring(clone(tagger).fit(tagged), tagged)
    pipeline = make_pipeline(
        FunctionTransformer(lambda texts: [t[::-1] for t in texts]), make_pipeline(tagger)
    )
    search = GridSearchCV(pipeline, {}, scoring=scoring, cv=2, error_score="raise")
    for model in (pipeline, search):
        assert scoring(model.fit(backwards, tagged.tags), backwards, tagged.tags) == pytest.approx(expected)
    with pytest.raises(InputError, match="FunctionTransformer is not a fitted Tagger"):
        scoring(pipeline[:1], backwards, tagged.tags)


def test_cross_validated_probabilities_line_up_where_folds_know_different_entities(tagger, tagged):
    tags = [[*tagged.tags[0], "Kraken"], *tagged.tags[1:]]
    frame = indicator_frame(replace(tagged, tags=tags))
    tagger.set_params(vocabulary=list(frame.columns))
    expected = np.zeros(frame.shape)
    for train, test in KFold(3).split(frame):
        fitted = clone(tagger).fit([tagged.texts[row] for row in train], [tags[row] for row in train])
        expected[test] = fitted.predict_proba([tagged.texts[row] for row in test])

    entries = pd.DataFrame({"id": tagged.ids, "text": tagged.texts, "tags": tags})
    for given in ((tagged.texts, frame), (tagged.texts, frame.to_numpy()), (entries,)):
        assert cross_val_predict(tagger, *given, cv=KFold(3), method="predict_proba") == pytest.approx(
            expected
        )


def test_a_matrix_without_names_is_learned_from_its_entries_alone():
    notes = field_notes()
    frame = indicator_frame(notes).assign(rare=[1] + [0] * (len(notes) - 1))
    with pytest.warns(UserWarning, match="no name can be matched"):
        found = cross_val_predict(Tagger("none"), notes.texts, frame, cv=KFold(3), method="predict_proba")
    assert found.shape == frame.shape
    assert roc_auc_score(frame, found, average="micro") > 0.8


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable", "check_estimator_repr", "check_no_attributes_set_in_init",
        "check_parameters_default_constructible", "check_get_params_invariance", "check_set_params",
        "check_valid_tag_types", "check_estimator_tags_renamed", "check_mixin_order",
        "check_do_not_raise_errors_in_init_or_set_params",
    ],
)  # fmt: skip
def test_the_estimator_checks_that_need_no_numeric_input(check):
    assert getattr(estimator_checks, check)("Tagger", Tagger()) is None


@pytest.mark.parametrize(("library", "convert"), [(pd, "to_pandas"), (pl, "to_polars")])
def test_data_frames_in_and_out(tagger, sample, library, convert):
    frame = library.DataFrame({"id": sample.ids, "text": sample.texts, "tags": sample.tags})
    found = getattr(tagger.fit(frame).suggest(frame), convert)()
    assert list(zip(found["id"], found["entity"], strict=True)) == [
        (entry, tag) for entry, tags in zip(sample.ids, tagger.predict(sample), strict=True) for tag in tags
    ]
    assert cross_val_score(tagger, frame, cv=Splitter(3), error_score="raise").min() > 0.7
    evaluation = entitag.evaluate(sample, methods="keyword")
    assert list(getattr(evaluation, convert)()["tag_f1"]) == [evaluation.best.mean["tag_f1"]]
    assert list(getattr(evaluation.best, convert)()["round"]) == [0, 1, 2, 3, 4]
    assert "Zeus" in list(getattr(evaluation.best.entities(), convert)()["name"])


def test_choices_are_logged_and_messages_name_what_the_user_would_write(
    tagger, sample, cli, tmp_path, caplog
):
    with caplog.at_level(logging.INFO, "entitag"):
        tagger.fit(sample)
    assert f"Chose the threshold {tagger.threshold_:.3f}" in caplog.text
    (path := tmp_path / "notes.csv").write_text("text,tags\nAn otter.,otter|weir\n")
    with pytest.raises(InputError, match=r"use tag_separator='\|'"):
        entitag.read_corpus(path)
    assert "use --tag-separator '|'" in cli("evaluate", path).stderr


def test_mypy_catches_misspellings(tmp_path):
    lines = [
        "import entitag",
        "entitag.Taggr()",
        "entitag.read_corpus('a', tags_colum='b')",
        "entitag.Tagger()",
    ]
    (program := tmp_path / "program.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", program]
    errors = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line.split(":")[1] for line in errors if ": error:" in line] == ["2", "3"]


def test_help_puts_the_everyday_options_first(cli):
    shown = cli("suggest", "--help").stdout
    places = [
        shown.index(part)
        for part in ("--output", "--vocabulary", "Reading the corpus:", "--sheet", "The model:")
    ]
    assert places == sorted(places)
