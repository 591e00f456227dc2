"""A mixed collection has figures for each of its languages. The texts are model-written."""

import numpy as np
import pandas as pd
import pytest

from entitag import Corpus, Tagger, evaluate, metrics
from entitag.report import report_html

ENGLISH = "The {} was seen by the river on the morning of day {}"
SWEDISH = "Vi såg ett djur vid älven på morgonen den {1} när det var kallt"


@pytest.fixture(scope="module")
def corpus():
    tags = [["otter", "heron"][number // 2 % 2] for number in range(60)]
    texts = [[ENGLISH, SWEDISH][number % 2].format(tag, number) for number, tag in enumerate(tags)]
    return Corpus(list(map(str, range(60))), texts, [[tag] for tag in tags], folds=[n % 3 for n in range(60)])


def test_each_language_has_the_figures_of_its_own_entries(corpus):
    evaluation = evaluate(corpus, "none", "keyword", language="en,sv", rounds=[0])
    result = evaluation.best
    english, swedish = result.languages()
    own = np.flatnonzero(result.rows % 2 == 0)
    assert english.mean["tag_f1"] == metrics.tag_f1(result.truth[own], result.predicted[own]) == 1
    assert (swedish.language, swedish.n_entries, swedish.mean["recall"]) == ("sv", 10, 0)
    assert result.languages().to_pandas()["language"].tolist() == ["en", "sv"]
    assert evaluation.to_dict()["results"][0]["languages"]["en"]["mean"]["tag_f1"] == 1
    assert "Swedish" in str(evaluation)
    assert "<td>Swedish</td>" in report_html(evaluation)


def test_one_language_adds_no_table(corpus):
    evaluation = evaluate(corpus, "none", "keyword", language="en")
    (only,) = evaluation.best.languages()
    assert (only.n_entries, only.mean["tag_f1"]) == (60, evaluation.best.mean["tag_f1"])
    assert "Language" not in str(evaluation)
    assert 'id="languages"' not in report_html(evaluation)


def test_a_column_can_name_a_language_that_the_detector_does_not_know():
    texts = ["Saukot kalastavat joessa", "Haikarat pesivät metsässä", "Bohccot guhtot duoddaris"]
    frame = pd.DataFrame({"text": texts, "language": ["fin", "fin", "sme"], "tags": ["a", "b", "c"]})
    assert Tagger("none", "keyword", language="fi,se").fit(frame).languages_of(frame) == ["fi", "fi", "se"]
