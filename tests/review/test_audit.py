"""An audit of the untagged entries: in a spreadsheet, on the page, and its arithmetic."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import Naming, field_notes

import entitag
from entitag import review
from entitag.review.audit import _ratio_estimate


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, truth):
    """Mark the right rows and each closing one, and add a row for every other true tag."""
    rows = read_rows(path)
    for row in rows:
        row["decision"] = "y" if row["entity"] in [*truth[row["id"]], "(nothing else)"] else ""
    asked = {(row["id"], row["entity"]) for row in rows}
    missed = {(entry, tag) for entry, _ in asked for tag in truth[entry]} - asked
    rows += [{"id": entry, "entity": tag, "decision": "y"} for entry, tag in missed]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows[::-1])


@pytest.fixture
def notes():
    """Field notes, of whose untagged ones half truly have no tag though they name animals.

    Then the true tags.
    """
    corpus = field_notes(600)
    truth = [[] if row >= 200 and row % 2 else tags for row, tags in enumerate(corpus.tags)]
    return replace(corpus, tags=truth[:200] + [[]] * 400), dict(zip(corpus.ids, truth, strict=True))


def real_figures(tagger, corpus, truth):
    rest = corpus.select(range(200, 600))
    given = [
        (tag in truth[entry], p)
        for entry, tags in zip(rest.ids, tagger.rank(rest), strict=True)
        for tag, p in tags
    ]
    precision, stated = np.mean(given, axis=0)
    return precision, precision * len(given) / sum(len(truth[entry]) for entry in rest.ids), stated


@pytest.mark.parametrize("size", [100, 400])
def test_the_intervals_hold_the_real_figures(notes, tmp_path, size):
    corpus, truth = notes
    tagger, path = entitag.Tagger("none", Naming()).fit(corpus), tmp_path / "audit.csv"
    assert review.write_audit(path, tagger, corpus, size) == size
    with pytest.raises(entitag.InputError, match=r"none of the .* entries is finished"):
        review.estimate_audit(path, corpus)
    fill_in(path, truth)
    result = review.estimate_audit(path, review.apply_decisions(corpus, path))
    assert (result.n_reviewed, result.population) == (size, 400)
    for estimate, real in zip(result[:2], real_figures(tagger, corpus, truth), strict=False):
        assert estimate.low - 1e-9 <= real <= estimate.high + 1e-9
        assert estimate.high - estimate.low < (0.25 if size < 400 else 1e-9)


def test_the_verdicts_recalibrate_the_model_but_are_not_evaluated(notes, tmp_path):
    corpus, truth = notes
    before, path = entitag.Tagger("none", Naming()).fit(corpus), tmp_path / "audit.csv"
    review.write_audit(path, before, corpus)
    fill_in(path, truth)
    audited = review.apply_decisions(corpus, path)
    real, _, stated = real_figures(before, corpus, truth)
    assert stated - real > 0.25
    real, _, stated = real_figures(entitag.Tagger("none", Naming()).fit(audited), corpus, truth)
    assert abs(stated - real) < 0.08
    assert entitag.evaluate(audited, methods=Naming()).description.startswith("200 tagged entries, ")


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_the_interval_covers_though_an_entrys_tags_go_together(share):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        given = rng.poisson(2, 40)
        estimate = _ratio_estimate(rng.binomial(given, rng.beta(share, 1 - share, 40)), given, 1)
        covered.append(estimate.low <= share <= estimate.high)
    assert np.mean(covered) > 0.92
