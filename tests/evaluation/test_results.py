import json
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import Naming, WordCounts, field_notes
from hypothesis import given, strategies as st

from entitag import Corpus, InputError, evaluate
from entitag.evaluation.bootstrap import RESAMPLED, Interval
from entitag.evaluation.result_table import COLUMNS, Comparison


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(field_notes(150), WordCounts("toy:words"), ["kmeans", Naming(), Naming(0.01)])


def test_the_mean_of_the_rounds_lies_in_its_interval(evaluation):
    result = evaluation["kmeans"]
    for metric in RESAMPLED:
        low, high = result.interval(metric)
        if metric == "edge_f1" and not result.has_enough_edges:
            assert np.isnan([low, high]).all()
            continue
        assert result.mean[metric] == pytest.approx(np.mean([values[metric] for values in result.rounds]))
        assert 0 <= low < result.mean[metric] < high <= 1


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    truth = evaluate(field_notes(10_000, seed=999), methods=Naming(), n_folds=3).best.mean
    results = [evaluate(field_notes(150, seed=seed), methods=Naming(), n_folds=3).best for seed in range(40)]
    for metric in ("tag_f1", "map_entry"):
        ends = np.array([result.interval(metric) for result in results])
        assert np.mean((ends[:, 0] <= truth[metric]) & (truth[metric] <= ends[:, 1])) >= 0.85
        spread = np.std([result.mean[metric] for result in results])
        assert np.ptp(ends, axis=1).mean() == pytest.approx(2 * 1.96 * spread, rel=0.3)


def test_groups_are_resampled_whole():
    notes = field_notes(40)
    corpus = Corpus(list(map(str, range(360))), notes.texts * 9, notes.tags * 9)
    grouped = replace(corpus, groups=notes.ids * 9)
    apart, whole = (
        np.ptp(evaluate(version, methods=Naming()).best.interval()) for version in (corpus, grouped)
    )
    assert whole == pytest.approx(3 * apart, rel=0.3)
    assert np.isnan(evaluate(replace(corpus, groups=["one"] * 360), methods=Naming()).best.interval()).all()


def test_a_paired_comparison_tells_a_real_lead_from_none(evaluation):
    lead, tie = evaluation.compare("Naming", "kmeans"), evaluation.compare("Naming", "Naming #2")
    assert lead.is_clear
    assert "Naming (no embedder) is better than kmeans (toy:words)" in str(lead)
    assert "is worse than" in str(evaluation.compare("kmeans", "Naming"))
    assert (tie.difference, tie.interval, tie.is_clear) == (0, (0, 0), False)


def test_results_are_found_by_position_or_name(evaluation):
    assert evaluation[0] is evaluation["kmeans"] is evaluation["toy"] is evaluation["toy:words", "kmeans"]
    with pytest.raises(InputError, match="names 2 results"):
        evaluation["none"]
    with pytest.raises(InputError, match="has no interval"):
        evaluation.best.interval("threshold")


def test_undefined_figures_are_null_in_json():
    corpus = Corpus(list("abcdef"), [f"otter {n}" for n in range(6)], [["otter"]] * 6)
    [result] = json.loads(json.dumps(evaluate(corpus, methods=Naming()).to_dict(), allow_nan=False))[
        "results"
    ]
    assert (result["mean"]["tag_f1"], result["mean"]["weight_correlation"]) == (1, None)


def test_errors_are_an_entitys_worst_mistakes(evaluation):
    corpus, result = field_notes(150), evaluation["kmeans"]
    tags, texts = (dict(zip(corpus.ids, column, strict=True)) for column in (corpus.tags, corpus.texts))
    wrong, missed = result.errors("otter", n=100)
    [otter] = [entity for entity in result.entities() if entity.name == "otter"]
    assert (otter.false_positives, otter.false_negatives) == (len(wrong), len(missed))
    assert {"otter" in tags[mistake.id] for mistake in wrong} == {False}
    assert {"otter" in tags[mistake.id] for mistake in missed} == {True}
    assert all(mistake.text == texts[mistake.id] for mistake in wrong + missed)
    assert wrong == sorted(wrong, key=lambda mistake: -mistake.score)
    assert missed == sorted(missed, key=lambda mistake: mistake.score)
    assert result.errors("otter", n=2) == (wrong[:2], missed[:2])
    with pytest.raises(InputError, match="Did you mean 'otter'"):
        result.errors("Otter")


def test_sparsity_counts_entities_and_an_unscored_one_is_missed():
    sizes = {"lynx": 1, "stoat": 2, "wren": 3, "heron": 5, "otter": 11}
    tags = [[name] for name, size in sizes.items() for _ in range(size)]
    ids = list(map(str, range(len(tags))))
    corpus = Corpus(ids, [f"{name} {name} {id}" for id, [name] in zip(ids, tags, strict=True)], tags)
    result = evaluate(corpus, WordCounts(), "kmeans").best
    buckets = result.sparsity()
    assert [bucket[:2] for bucket in buckets] == [("1", 1), ("2", 1), ("3-5", 2), ("6-10", 0), ("11+", 1)]
    assert buckets[0].f1 == 0
    assert np.isnan(buckets[3].f1)
    assert buckets[4].f1 > 0.8
    assert result.errors("lynx").false_negatives == [("0", "lynx lynx 0", None)]


@pytest.mark.parametrize("target", [None, 0.99])
@pytest.mark.parametrize("n_entries", [6, 90])
def test_the_table_the_frame_and_the_json_agree_and_say_why_a_figure_is_undefined(n_entries, target):
    evaluation = evaluate(field_notes(n_entries), methods=Naming(), target_precision=target)
    [result], [frame] = evaluation.to_dict()["results"], evaluation.to_pandas().to_dict("records")
    [row] = [line.split() for line in str(evaluation).splitlines() if line.startswith("none")]
    for (metric, title), cell in zip(COLUMNS.items(), row[-len(COLUMNS) :], strict=True):
        if result["mean"][metric] is None:
            assert (cell, np.isnan(frame[metric])) == ("n/a", True)
            assert f"{title} is n/a for Naming (no embedder), because" in str(evaluation)
        else:
            assert cell == f"{frame[metric]:.3f}" == f"{result['mean'][metric]:.3f}"
    why = result["undefined"]
    assert why["mean"].keys() == {metric for metric, value in result["mean"].items() if value is None}
    assert why["intervals"].keys() == {metric for metric, ends in result["intervals"].items() if None in ends}
    assert "Edge F1 says little, because" in str(evaluation)
    assert ("There are no intervals, because" in str(evaluation)) == (n_entries < 10)


@given(st.floats(-0.002, 0.002), st.sampled_from([1, -1]))
def test_a_verdict_never_stands_beside_an_interval_that_prints_as_touching_zero(evaluation, end, sign):
    interval = Interval(*sorted([sign * end, sign * 0.02]))
    sentence = str(Comparison(evaluation[0], evaluation[1], "tag_f1", sign * 0.01, interval))
    assert ("not clearly" in sentence) == ("0.000" in sentence or end < 0)
