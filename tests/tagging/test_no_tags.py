"""Starting from a vocabulary and texts alone."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import entitag
from entitag import InputError, Tagger

pytestmark = pytest.mark.filterwarnings("ignore:No entry is tagged")


@pytest.fixture(scope="module")
def vocabulary_path(sample_path):
    return sample_path.with_name("myths-vocabulary.csv")


@pytest.fixture(scope="module")
def vocabulary(vocabulary_path):
    return entitag.read_vocabulary(vocabulary_path)


@pytest.fixture
def texts_path(sample, tmp_path):
    with (tmp_path / "texts.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *zip(sample.ids, sample.texts, strict=True)])
    return tmp_path / "texts.csv"


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))


def f1(predicted, truth):
    right = sum(len(set(ours) & set(theirs)) for ours, theirs in zip(predicted, truth, strict=True))
    return 2 * right / sum(map(len, [*predicted, *truth]))


@pytest.mark.parametrize(
    ("method", "embedder"), [("learned", "local"), ("learned", "none"), ("keyword", "none")]
)
def test_names_are_enough(sample, vocabulary, method, embedder, tmp_path):
    with pytest.warns(UserWarning, match="unchecked"):
        tagger = Tagger(method=method, embedder=embedder, vocabulary=vocabulary).fit(sample.texts)
    by_name, by_alias, empty = tagger.rank(["Heracles wrestled a lion.", "Hercules wrestled a lion.", ""])
    assert (by_name[0][0], by_alias[0][0], empty) == ("Heracles", "Heracles", [])
    assert by_alias[0][1] == pytest.approx(by_name[0][1], abs=0.1)
    tagger.save(tmp_path / "model")
    loaded = Tagger.load(tmp_path / "model")
    assert loaded.unchecked_
    assert np.array_equal(loaded.predict_proba(sample.texts), tagger.predict_proba(sample.texts))


def test_without_names_or_tags_the_error_gives_the_remedy(sample):
    with pytest.raises(InputError, match="give a vocabulary"):
        Tagger(embedder="none").fit(sample.texts)


def test_the_first_tags_do_no_harm(sample, vocabulary):
    tagged = sample.tagged()
    training, test = tagged.select(np.arange(0, len(tagged), 2)), tagged.select(np.arange(1, len(tagged), 2))
    curve = []
    for n_tagged in (0, 1, 2, 5, 20):
        corpus = replace(training, tags=[t if row < n_tagged else [] for row, t in enumerate(training.tags)])
        tagger = Tagger(embedder="none", vocabulary=vocabulary).fit(corpus)
        assert tagger.unchecked_ == (n_tagged == 0)
        curve.append(f1(tagger.predict(test.texts), test.tags))
    assert curve[0] > 0.6
    assert np.diff(curve).min() > -0.03


def test_the_commands_need_no_tags_column(cli, texts_path, vocabulary_path, tmp_path):
    options = [texts_path, "--vocabulary", vocabulary_path, "--embedder", "none"]
    suggested = cli("suggest", *options, "-o", tmp_path / "suggested.csv")
    fitted = cli("fit", *options, "-o", tmp_path / "model")
    tagged = cli("tag", tmp_path / "model", texts_path, "-o", tmp_path / "tagged.csv")
    assert [result.exit_code for result in (suggested, fitted, tagged)] == [0, 0, 0]
    assert "unchecked" in tagged.output
    pairs = [{(r["id"], r["entity"]) for r in rows(tmp_path / f)} for f in ("suggested.csv", "tagged.csv")]
    assert pairs[0] == pairs[1] != set()


def test_limit_keeps_each_entrys_best(cli, sample_path, tmp_path):
    cli("fit", sample_path, "--embedder", "none", "-o", tmp_path / "model")
    for command in (["tag", tmp_path / "model", sample_path], ["suggest", sample_path, "--embedder", "none"]):
        cli(*command, "-o", tmp_path / "all.csv")
        cli(*command, "--limit", 1, "-o", tmp_path / "best.csv")
        every, best = rows(tmp_path / "all.csv"), rows(tmp_path / "best.csv")
        highest = {}
        for row in every:
            highest[row["id"]] = max(highest.get(row["id"], 0), float(row["probability"]))
        assert len(highest) == len(best) < len(every)
        assert {row["id"]: float(row["probability"]) for row in best} == highest
