import html
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from browser_support import serious_violations
from evaluation_support import ANIMALS, Naming, WordCounts, field_notes

from entitag import Corpus, Entity, InputError, evaluate, metrics, report
from entitag.report.advice import advice
from entitag.tagging.thresholds import Thresholds

SCRIPT = "</script><script>window.ran = true</script><img src=x onerror='window.ran = true'>"
TABLES_FIT = (
    "[...document.querySelectorAll('table')].every(t => t.offsetWidth <= t.closest('.panel').clientWidth)"
)
ODD_NAMES = [SCRIPT, "=1+1", "[bold]", "$\\frac$ {{ 7 * 7 }}", "奈良"]


@pytest.fixture(scope="module")
def evaluation():
    corpus = field_notes(300, [*ANIMALS, *ODD_NAMES, *(f"kind {letter}" for letter in "abcdefg")])
    corpus = replace(corpus, texts=[text + " and so on" * 30 for text in corpus.texts])
    return evaluate(corpus, WordCounts(), ["kde", Naming()])


@pytest.fixture(scope="module")
def report_url(evaluation, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    report.write_report(evaluation, path)
    return path.as_uri()


@pytest.fixture
def opened(browser, report_url):
    """The report in a browser. It must raise no error and ask for no other file."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == report_url or problems.append(request.url))
    page.goto(report_url)
    yield page
    page.close()
    assert problems == []


def column(page, number):
    return page.locator(f"#entity-table tbody tr > :nth-child({number})").all_inner_texts()


def test_it_leads_with_a_sentence_and_draws_every_figure(opened, evaluation):
    assert f"found {evaluation.best.mean['recall']:.0%} of the existing tags" in opened.inner_text(".lead")
    assert "Naming is better than kde" in opened.inner_text(".verdicts")
    assert opened.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 7
    assert opened.locator(".metrics tbody tr").count() == len(evaluation.best.mean)
    assert opened.locator(".edges").first.locator("tbody tr").count() == 12


def test_entities_can_be_sorted_searched_and_listed_in_full(opened):
    opened.click("#more")
    assert len(column(opened, 1)) == 18
    for descending in (True, False):
        opened.click("#entity-table th:nth-child(5) button")
        f1 = list(map(float, column(opened, 5)))
        assert f1 == sorted(f1, reverse=descending)
    opened.fill("#search", "OTT")
    assert column(opened, 1) == ["otter"]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_and_mistakes_are_shown_as_typed(opened, evaluation, name):
    opened.fill("#search", name)
    assert column(opened, 1) == [name]
    opened.click("[aria-expanded]")
    first = opened.locator(".mistakes article").first
    first.get_by_text("Read on").click()
    assert first.locator("p").text_content() == evaluation.best.errors(name).false_positives[0].text
    assert first.locator("mark").first.text_content() in name
    assert opened.evaluate("window.ran") is None


def test_it_fits_a_phone(opened):
    opened.set_viewport_size({"width": 360, "height": 700})
    opened.click("[aria-expanded]")
    opened.click("summary")
    assert opened.evaluate("document.documentElement.scrollWidth") <= 360
    assert opened.locator("#entity-table th:visible").count() == 7
    assert opened.evaluate(TABLES_FIT)


def test_it_fits_a4_and_letter_and_is_accessible(opened):
    opened.click("[aria-expanded]")
    opened.click("summary")
    assert serious_violations(opened) == []
    opened.emulate_media(media="print")
    opened.set_viewport_size({"width": 700, "height": 1000})
    assert opened.evaluate(TABLES_FIT)


def test_entities_come_by_their_errors_and_mistakes_show_the_real_tags(opened):
    errors = [int(a) + int(b) for a, b in zip(column(opened, 6), column(opened, 7), strict=True)]
    assert errors == sorted(errors, reverse=True)
    opened.click("[aria-expanded]")
    assert "its tags: " in opened.locator(".mistakes small").first.inner_text()


def test_marks_and_search_know_words_aliases_and_accents(opened, tmp_path):
    corpus = field_notes(200, ["elf", "Persée", "otter"])
    corpus = replace(corpus, texts=[f"🦦 See for yourself. {text}" for text in corpus.texts])
    names = [Entity("elf", ("sprite",))]
    opened.goto("data:text/html,")
    opened.set_content(report.report_html(evaluate(corpus, "none", Naming(), vocabulary=names)))
    for typed, name in [("persee", "Persée"), ("sprite", "elf")]:
        opened.fill("#search", typed)
        assert column(opened, 1) == [name]
    opened.click("[aria-expanded]")
    assert set(opened.locator("mark").all_inner_texts()) == {"elf"}
    assert "your" not in opened.evaluate(
        "[...document.querySelectorAll('mark')].map(m => m.previousSibling.data.slice(-4))"
    )


def test_the_command_in_the_report_runs_as_it_is_written(cli, sample_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("evaluate", sample_path, "--embedder", "none", "--exclude", "Zeus", "--report", "r.html")
    page = Path("r.html").read_text()
    command = html.unescape(re.search("<code>entitag (suggest .*?--threshold.*?)</code>", page)[1])
    assert "--exclude Zeus --embedder none" in command
    assert "myths.csv</bdi>" in page
    assert cli(*shlex.split(command)).exit_code == 0


def test_the_advised_thresholds_reach_their_precision(sample):
    result = evaluate(sample, "none").best
    for row in advice(result, [])[:2]:
        chosen = Thresholds(row.threshold).tags(result.scores)
        assert metrics.precision(result.truth, chosen) >= row.precision
        assert metrics.recall(result.truth, chosen) == pytest.approx(row.recall)


def test_it_says_when_a_target_is_out_of_reach_or_there_is_too_little():
    page = report.report_html(evaluate(field_notes(300), methods=Naming(), target_precision=0.99))
    assert "aim at a precision of 99%. That was out of reach in 5 of 5 rounds" in page
    assert "every tag that it finds the same score" in report.report_html(
        evaluate(field_notes(300), methods="keyword")
    )
    assert "too few edges" in page
    few = evaluate(replace(field_notes(40), groups=["a", "b"] * 20), "none", [Naming(), "keyword"])
    assert "Too few entries or groups" in str(few)
    assert "Too few tags for curves" in report.report_html(few)
    assert "clearly" not in report.report_html(few)


def test_a_notebook_shows_the_report_and_single_figures(opened, evaluation):
    opened.goto("data:text/html,")
    opened.set_content(evaluation._repr_html_())
    opened.frame_locator("iframe").get_by_text("15 of 18 entities").wait_for()
    assert "Recall" in report.threshold_figure(evaluation.best)._repr_svg_()


def test_the_curves_show_the_results(evaluation):
    best_f1 = report.threshold_figure(evaluation["kde"]).axes[0].lines[2].get_ydata().max()
    assert best_f1 == pytest.approx(evaluation["kde"].mean["tag_f1"], abs=0.05)
    promised, observed = report.calibration_figure(evaluation).axes[0].lines[-1].get_data()
    assert (*promised, *observed) == pytest.approx((0.8, evaluation["Naming"].mean["precision"]), abs=0.02)
    bars = report.frequency_figure(evaluation).axes[0].patches
    assert bars[4].get_height() == evaluation["kde"].sparsity()[4].f1


def test_the_picture_has_entries_centroids_and_an_ellipse(evaluation):
    entries, _, centroids, ellipse, *_ = report.entity_picture(evaluation["kde"], "otter").axes[0].lines
    [otter] = [entity for entity in evaluation.best.entities() if entity.name == "otter"]
    assert (len(entries.get_xdata()), len(centroids.get_xdata())) == (otter.n_entries, 3)
    assert np.allclose(ellipse.get_xydata()[0], ellipse.get_xydata()[-1])
    with pytest.raises(InputError, match="needs vectors"):
        report.entity_picture(evaluation["Naming"], "otter")


@pytest.mark.parametrize("method", ["kmeans", "keyword"])
def test_a_hopeless_evaluation_still_gets_a_report(method):
    corpus = Corpus(list("abc"), ["elm", "oak", "ash"], [["otter"], ["heron"], ["lynx"]])
    page = report.report_html(evaluate(corpus, WordCounts(), method, n_folds=3))
    assert "gave no tags" in page or "<b>0%</b>" in page
    assert ">nan" not in page
