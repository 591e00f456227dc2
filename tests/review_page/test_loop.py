"""`entitag review CORPUS`: the page suggests, learns and exports by itself."""

import csv
import shutil
import time

import psutil
import pytest
from browser_support import serious_violations
from playwright.sync_api import expect

import entitag
from entitag.review import apply_decisions


@pytest.fixture
def corpus(sample_path, tmp_path):
    return shutil.copy(sample_path, tmp_path / "myths.csv")


@pytest.fixture
def server(page, start_review, corpus, sample_path):
    names = sample_path.with_name("myths-vocabulary.csv")
    process, address = start_review(corpus, "--vocabulary", names, "--embedder", "none")
    page.goto(f"{address}&kind=new")
    expect(page.locator("#left")).to_have_text("60 left")
    return process


def go(page, view):
    page.get_by_role("button", name=view, exact=True).click()
    expect(page.locator("[aria-current=true]")).to_have_text(view)


def test_from_a_corpus_to_an_export(page, server, corpus, sample):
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

    go(page, "In bulk")
    page.get_by_role("button", name="Accept all from 0.5").click()
    page.get_by_role("button", name="Take them back").click()
    expect(page.locator("#done")).to_contain_text("1 of 60")
    page.get_by_role("button", name="Accept all from 0.7").click()
    expect(page.locator("#last")).to_contain_text("in bulk")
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


def test_an_audit_holds_its_entries_back_and_shows_its_estimate(page, server):
    go(page, "Audit")
    page.click("#draw")
    expect(page.locator("#choices :checked")).to_have_count(0)
    expect(page.locator("#left")).to_have_text("60 left")
    page.keyboard.press("0")
    expect(page.locator("#estimate")).to_contain_text("Audit of 1: precision")
    go(page, "By entry")
    page.get_by_role("button", name="Clear the filters").click()
    page.select_option("[name=kind]", "decided")
    expect(page.locator("#left")).to_have_text("1 left")


def test_every_view_is_accessible_and_every_passage_has_a_reason(page, server):
    page.keyboard.type("he")
    expect(page.locator("#add-list")).to_be_visible()
    assert serious_violations(page) == []
    for view in ("One by one", "In bulk", "Doubtful tags", "Spot check", "Audit", "By entity"):
        go(page, view)
        assert serious_violations(page) == []
    expect(page.locator(".passage:not(:has(mark))")).to_have_count(0)
    aside = page.locator("main h2").inner_text()
    page.keyboard.press("-")
    expect(page.locator("main h2")).not_to_have_text(aside)
    page.get_by_role("button", name="Bring back").click()
    expect(page.locator("main h2")).to_have_text(aside)


def test_a_spot_check_hides_the_probability_and_lets_the_bulk_view_accept(page, server, corpus):
    go(page, "Spot check")
    page.click("#draw")
    expect(page.locator("#left")).to_contain_text("left")
    n_drawn = int(page.locator("#left").inner_text().split()[0])
    expect(page.locator("main .head")).not_to_contain_text("%")
    for left in range(n_drawn, n_drawn - 40, -1):
        expect(page.locator("#left")).to_have_text(f"{left} left")
        page.keyboard.press("a")
    expect(page.locator("#estimate")).to_contain_text("40 of 40 were right")
    go(page, "In bulk")
    expect(page.locator("main")).to_contain_text("a forecast of")
    page.get_by_role("button", name="Accept at 80% precision").click()
    expect(page.locator("#last")).to_contain_text("in bulk")
    assert any(entitag.Collection(corpus).corpus.automatic)


def test_an_open_audit_does_not_hold_back_a_bulk_step_and_can_be_ended(page, server):
    go(page, "Audit")
    page.click("#draw")
    expect(page.locator("#left")).to_have_text("60 left")
    go(page, "In bulk")
    expect(page.get_by_role("button", name="Accept all from 0.5")).to_be_enabled()
    go(page, "Audit")
    page.click("#end")
    expect(page.locator("#draw")).to_be_visible()
    go(page, "By entry")
    expect(page.locator("#left")).to_have_text("60 left")


def test_context_is_learned_from_and_never_highlighted(page, start_review, tmp_path):
    books = [("Heron", "otter"), ("Reed", "heron")] * 20 + [("Heron", "")]
    rows = (f"Field notes part {n},{author},{tag}\n" for n, (author, tag) in enumerate(books))
    (path := tmp_path / "books.csv").write_text("title,author,tags\n" + "".join(rows))
    _, address = start_review(path, "--context-column", "author", "--embedder", "none")
    page.goto(f"{address}&kind=new")
    expect(page.locator("#choices [value=otter]")).to_be_checked()
    expect(page.locator("#choices [value=heron]:checked")).to_have_count(0)
    expect(page.locator("mark", has_text="Heron")).to_have_count(0)


def test_a_name_that_is_accepted_on_the_page_gets_suggestions(cli, page, start_review, sample_path, tmp_path):
    corpus = shutil.copy(sample_path, tmp_path / "myths.csv")
    page.goto(start_review(corpus, "--embedder", "none")[1] + "&view=names")
    names = []
    for key, said in [("a", "Made the entity"), ("a", "is now a name of"), ("r", "Dismissed")]:
        names.append(name := page.locator("h2 bdi").first.inner_text())
        page.keyboard.press(key)
        expect(page.locator("#last")).to_contain_text(said)
        expect(page.locator("h2 bdi").first).not_to_have_text(name)
    expect(page.locator("#model")).to_contain_text("has learned", timeout=60_000)
    page.goto(page.url.replace("view=names", f"view=entities&least=0.05&entity={names[0]}"))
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
    page.goto(start_review(corpus, sample)[1])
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
        page.press("#confirm", "Enter")
    expect(page.locator("main")).to_contain_text("Of the suggested tags, 100% (95% interval")

    n_suggested = sum(row["suggested"] == "1" for row in rows)
    estimate = cli("audit", corpus, "--estimate", sample).stdout
    assert "From 2 of the 60 untagged entries:\nPrecision: 100% (95% interval" in estimate
    assert f"Recall: {n_suggested / (n_suggested + 1):.0%}" in estimate
    cli("export", corpus, "-o", tmp_path / "out.csv")
    assert sum(entitag.read_corpus(tmp_path / "out.csv").audited) == 2
    assert "(nothing else)" not in (tmp_path / "out.csv").read_text()
