"""`entitag review CORPUS`: the page suggests, learns and exports by itself."""

import csv
import shutil
import time
from contextlib import closing

import psutil
import pytest
from browser_support import serious_violations
from letters import Letters
from page_support import click, go, open_page, press, says, shows
from playwright.sync_api import expect

import entitag
from entitag.methods.learned import Learned
from entitag.review import apply_decisions
from entitag.review_page.checks import extend_spot_check
from entitag.review_page.fitting import would_wait_for_vectors
from entitag.review_page.screens import SCREENS
from entitag.review_page.session import Session


@pytest.fixture
def corpus(sample_path, tmp_path):
    return shutil.copy(sample_path, tmp_path / "myths.csv")


def test_from_a_corpus_to_an_export(page, start_review, corpus, sample, sample_path):
    names = sample_path.with_name("myths-vocabulary.csv")
    server, address = start_review(corpus, "--vocabulary", names, "--embedder", "none")
    open_page(page, address, "view=entries&kind=new")
    page.keyboard.type("hercul\n")
    expect(page.locator("#choices [value=Heracles]")).to_be_checked()
    page.keyboard.type("Zues\n")
    expect(page.locator("#creator")).to_contain_text("Did you mean Zeus?")
    page.locator("#add").fill("Tyche")
    page.get_by_role("button", name="Make a new entity “Tyche”").click()
    expect(page.locator("#choices [value=Tyche]")).to_be_checked()
    page.click("#confirm")
    expect(page.locator("#left")).to_have_text("59 left")
    page.keyboard.press("1")
    before = page.locator("main").inner_html(), page.locator("#choice-0").is_checked()
    expect(page.locator("#model")).to_contain_text("has learned", timeout=60_000)
    assert (page.locator("main").inner_html(), page.locator("#choice-0").is_checked()) == before

    go(page, "Finish", "In bulk")
    page.click("#accept")
    click(page, "Take back")
    says(page, "Taken back: Accepted")
    expect(page.locator("#done")).to_contain_text("1 of 60")
    page.get_by_label("From 70% up").check()
    expect(page.locator("#examples h3")).to_contain_text("From 70% up")
    expect(page.locator("#examples .quote")).to_have_count(6)
    page.click("#accept")
    says(page, "in bulk, from 70% up")
    go(page, "Finish", "Export")
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(output := corpus.with_name(download.value.suggested_filename))
    exported = entitag.read_corpus(output)
    assert output.name == "myths-reviewed.csv"
    assert sum(exported.confirmed) == 1
    assert {"Tyche", "Heracles"} <= set(exported.tags[exported.confirmed.index(True)])
    assert sum(map(len, exported.automatic)) > 20
    assert exported.curated() == sample

    learner = psutil.Process(server.pid).children()
    server.kill()
    assert apply_decisions(sample, corpus.with_suffix(".decisions.jsonl")).known() == exported.known()
    deadline = time.monotonic() + 30
    while running := [p for p in learner if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]:
        assert time.monotonic() < deadline, running
        time.sleep(0.1)


def test_an_audit_holds_its_entries_back_and_shows_its_estimate(page, browse):
    browse("view=audit")
    page.click("#draw")
    expect(page.locator("#left")).to_have_text("60 left")
    expect(page.locator("#choices :checked")).to_have_count(0)
    press(page, "0")
    expect(page.locator("#estimate")).to_contain_text("Audit of 1: precision")
    browse("view=entries&kind=decided")
    expect(page.locator("#left")).to_have_text("1 left")
    browse("view=table&state=audit")
    shows(page, "59 entries")
    expect(page.locator("main .tag")).to_have_count(0)
    page.locator("td.id a").first.click()
    shows(page, "The open audit holds this entry back")


def test_every_view_is_accessible_and_fits_a_narrow_window(page, browse, myths):
    myths.accept("001", "Zeus")
    page.set_viewport_size({"width": 400, "height": 800})
    for view in (*SCREENS.keys() - {"edges", "entries"}, "entries"):
        browse(f"view={view}&id=003&kind=new")
        assert (view, serious_violations(page)) == (view, [])
        assert page.evaluate("document.documentElement.scrollWidth") <= 400, view
    page.keyboard.type("he")
    expect(page.locator("#add-list")).to_be_visible()
    click(page, "Filter")
    assert serious_violations(page) == []
    press(page, "?")
    expect(page.locator("#help")).to_contain_text("No tag applies")
    expect(page.locator("#help mark")).to_have_count(3)
    assert serious_violations(page) == []


def test_every_passage_has_a_reason_and_an_entity_can_be_set_aside(page, browse):
    browse("view=entities&least=5")
    expect(page.locator(".passage:not(:has(mark))")).to_have_count(0)
    aside = page.locator("main h2").inner_text()
    press(page, "-")
    expect(page.locator("main h2")).not_to_have_text(aside)
    page.get_by_text("Other entities").click()
    click(page, "Bring back")
    expect(page.locator("main h2")).to_have_text(aside)


def test_a_spot_check_hides_the_probability_and_lets_the_bulk_view_accept(page, browse, myths):
    browse("view=check")
    page.click("#draw")
    n_drawn = int(page.locator("#left").inner_text().split()[0])
    expect(page.locator("main .head")).not_to_contain_text("%")
    for left in range(n_drawn, n_drawn - 40, -1):
        expect(page.locator("#left")).to_have_text(f"{left} left")
        press(page, "a")
    expect(page.locator("#estimate")).to_contain_text("40 of 40 were right")
    go(page, "Finish", "In bulk")
    expect(page.locator("main")).to_contain_text("a forecast of")
    page.get_by_label("At 80% precision").check()
    expect(page.locator("#examples h3")).to_contain_text("At 80% precision")
    page.click("#accept")
    says(page, "in bulk, at a checked precision of 80%")
    assert any(myths.corpus.automatic)


def test_an_open_audit_does_not_hold_back_a_bulk_step_and_can_be_ended(page, browse):
    browse("view=audit")
    page.click("#draw")
    expect(page.locator("#left")).to_have_text("60 left")
    browse("view=bulk&kind=new")
    expect(page.locator("#accept")).to_be_enabled()
    expect(page.locator("#examples .quote")).to_have_count(0)
    go(page, "Check", "Audit")
    page.click("#end")
    expect(page.locator("#draw")).to_be_visible()
    browse("view=entries&kind=new")
    expect(page.locator("#left")).to_have_text("60 left")


def test_the_first_card_does_not_wait_for_the_vectors(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "cache"))
    collection = entitag.Collection(corpus, embedder=Letters(), method=Learned())
    with closing(Session.learning(collection)) as session:
        assert (session.is_provisional, session.is_fitting) == (True, True)
        assert len(session.new_suggestions()) > 30
        with pytest.raises(entitag.InputError, match="still being embedded"):
            extend_spot_check(session, new=True)
        while session.is_provisional and not session.fitting.failure:
            time.sleep(0.1)
            session.catch_up()
        assert session.n_fits == 2
    assert not would_wait_for_vectors(collection.tagger, collection.journal)


def test_a_name_that_is_accepted_on_the_page_gets_suggestions(cli, page, start_review, sample_path, tmp_path):
    corpus = shutil.copy(sample_path, tmp_path / "myths.csv")
    open_page(page, start_review(corpus, "--embedder", "none")[1], "view=names")
    names = []
    for key, said in [("a", "Made the entity"), ("a", "a name of"), ("r", "Dismissed")]:
        names.append(name := page.locator("h2 bdi").first.inner_text())
        press(page, key)
        says(page, said)
        if len(names) == 1:
            shows(page, f"entries name {name}")
            press(page, "Backspace", then="left")
        expect(page.locator("h2 bdi").first).not_to_have_text(name)
    expect(page.locator("#model")).to_contain_text("has learned", timeout=60_000)
    page.goto(page.url.replace("view=names", f"view=entities&least=5&entity={names[0]}"))
    expect(page.locator(".passage mark").first).to_have_text(names[0])

    cli("vocabulary", corpus, "-o", tmp_path / "names.ttl")
    written = entitag.read_vocabulary(tmp_path / "names.ttl")
    assert names[0] in written.names
    assert any(names[1] in entity.aliases for entity in written)
    cli("discover", corpus, "-o", tmp_path / "new.csv")
    assert set(names).isdisjoint(entitag.read_vocabulary(tmp_path / "new.csv").names)


def test_an_audit_on_the_page_from_start_to_export(cli, page, start_review, sample_path, tmp_path):
    corpus, sample = shutil.copy(sample_path, tmp_path / "myths.csv"), tmp_path / "audit.csv"
    assert cli("audit", corpus, "-o", sample, "--sample-size", 2, "--embedder", "none").exit_code == 0
    rows = list(csv.DictReader(sample.read_text(encoding="utf-8-sig").splitlines()))
    open_page(page, start_review(corpus, sample)[1])
    press(page, "Enter")
    for left, entry in zip((2, 1), dict.fromkeys(row["id"] for row in rows), strict=True):
        expect(page.locator("#left")).to_have_text(f"{left} left")
        expect(page.locator("#choices :checked")).to_have_count(0)
        expect(page.locator("#choices")).not_to_contain_text("%")
        for row in rows:
            if row["id"] == entry and row["suggested"] == "1":
                page.locator(f"#choices [value='{row['entity']}']").check()
        if left == 1:
            page.locator("#add").fill("ares")
            page.keyboard.press("Enter")
            expect(page.locator("#choices [value=Ares]")).to_be_checked()
        page.focus("#confirm")
        press(page, "Enter")
    expect(page.locator("main")).to_contain_text("Of the suggested tags, 100% (95% interval")

    n_suggested = sum(row["suggested"] == "1" for row in rows)
    estimate = cli("audit", corpus, "--estimate", sample).stdout
    assert "From 2 of the 60 untagged entries:\nPrecision: 100% (95% interval" in estimate
    assert f"Recall: {n_suggested / (n_suggested + 1):.0%}" in estimate
    cli("export", corpus, "-o", tmp_path / "out.csv")
    assert sum(entitag.read_corpus(tmp_path / "out.csv").audited) == 2
    assert "(nothing else)" not in (tmp_path / "out.csv").read_text()
