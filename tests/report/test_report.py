import re
from dataclasses import replace

import numpy as np
import pytest
from browser_support import serious_violations
from evaluation_support import ANIMALS, Naming, WordCounts, field_notes

from entitag import Corpus, Entity, InputError, evaluate, report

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
    assert f"found {evaluation.best.counts.recall:.0%} of the existing tags" in opened.inner_text(".lead")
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
    opened.fill("#search", "badger")
    name, *figures = (cell.bounding_box() for cell in opened.locator("#entity-table td").all())
    assert all(figure["y"] >= name["y"] + name["height"] for figure in figures)


def test_on_a_phone_a_sorted_heading_keeps_its_line_and_its_column(opened):
    opened.set_viewport_size({"width": 375, "height": 700})
    height = opened.locator("#entity-table thead").bounding_box()["height"]
    for heading in opened.locator("#entity-table th").all():
        heading.click()
        assert opened.locator("#entity-table thead").bounding_box()["height"] == height
        assert heading.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


def test_bars_are_printed_although_backgrounds_are_not(opened):
    opened.emulate_media(media="print")
    opened.add_style_tag(content="* { background: none !important }")
    bar = opened.locator(".bar").first
    full = bar.screenshot()
    bar.locator("span").evaluate("part => part.style.width = 0")
    assert bar.screenshot() != full


def test_the_headline_agrees_with_the_table_of_entities(opened):
    evaluation = evaluate(field_notes(20), "none", Naming())
    opened.goto("data:text/html,")
    opened.set_content(report.report_html(evaluation))
    n_true, n_wrong, n_missed = (sum(map(int, column(opened, number))) for number in (2, 6, 7))
    n_right, n_given = n_true - n_missed, n_true - n_missed + n_wrong
    assert f"{n_right / n_given:.3f}" != f"{evaluation.best.mean['precision']:.3f}"
    lead = opened.inner_text(".lead")
    assert f"found {n_right / n_true:.0%} of the existing tags ({n_right} of {n_true})" in lead
    assert f"{n_right / n_given:.0%} of the tags that it gave were right ({n_right} of {n_given})" in lead
    assert opened.locator(".cards b").all_inner_texts()[1] == f"{n_right / n_given:.3f}"


def test_not_considered_is_explained_where_it_appears(opened):
    opened.goto("data:text/html,")
    opened.set_content(report.report_html(evaluate(field_notes(), methods="keyword")))
    opened.click("[aria-expanded]")
    wrong, missed = opened.locator(".mistakes > div").all_inner_texts()
    assert "· not considered ·" in missed
    assert "“Not considered” means" in missed
    assert "considered" not in wrong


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


def test_it_says_when_a_target_is_out_of_reach_or_there_is_too_little():
    page = report.report_html(evaluate(field_notes(300), methods=Naming(), target_precision=0.99))
    assert "aim at a precision of 99%. That was out of reach in 5 of 5 rounds" in page
    assert "every tag that it finds the same score" in report.report_html(
        evaluate(field_notes(300), methods="keyword")
    )
    assert "too few edges" in page
    assert page.count(">n/a<") == len(re.findall(">n/a(?:</b> )?<small>because ", page)) > 3
    few = evaluate(replace(field_notes(40), groups=["a", "b"] * 20), "none", [Naming(), "keyword"])
    assert "cannot be compared with keyword (no embedder), because fewer than 10 entries" in str(few)
    assert "Too few tags for curves" in report.report_html(few)
    assert "clearly" not in report.report_html(few)


def test_a_notebook_shows_the_report_and_single_figures(opened, evaluation):
    opened.goto("data:text/html,")
    opened.set_content(evaluation._repr_html_())
    opened.frame_locator("iframe").get_by_text("15 of 18 entities").wait_for()
    assert "Recall" in report.threshold_figure(evaluation.best)._repr_svg_()


def test_dollar_signs_in_a_methods_name_stay_text_in_tables_and_figures():
    class Priced(Naming):
        name = "$1 or $\\frac"

    evaluation = evaluate(field_notes(60), "none", [Priced(), "keyword"])
    assert f"<th>{Priced.name}</th>" in report.report_html(evaluation)
    for figure in (report.comparison_figure, report.frequency_figure):
        assert f">{Priced.name}</text>" in figure(evaluation)._repr_svg_()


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
