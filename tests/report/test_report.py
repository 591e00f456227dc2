from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import ANIMALS, Naming, WordCounts, field_notes

from entitag import Corpus, InputError, evaluate, report

SCRIPT = "</script><script>window.ran = true</script><img src=x onerror='window.ran = true'>"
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
    assert first.locator("mark").first.text_content() == name
    assert opened.evaluate("window.ran") is None


def test_it_fits_a_phone(opened):
    opened.set_viewport_size({"width": 360, "height": 700})
    opened.click("[aria-expanded]")
    opened.click("summary")
    assert opened.evaluate("document.documentElement.scrollWidth") <= 360
    assert opened.locator("#entities .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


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
