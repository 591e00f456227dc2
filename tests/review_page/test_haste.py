"""What a hasty hand, a small window or a second tab must not cause, in a real browser."""

import shutil
import warnings
from urllib.parse import urlsplit

import pytest
from page_support import click, go, open_page, press, says, served, shows, ticks, verdicts
from playwright.sync_api import expect
from waiting import eventually

from entitag import Collection, Suggestion, read_corpus
from entitag.review import read_decisions, write_suggestions
from entitag.review_page.session import Session


def test_a_tag_that_is_typed_and_not_picked_is_added_or_asked_about(page, visit, log):
    visit("view=entries")
    page.keyboard.press("2")
    page.fill("#add", "hero")
    page.click("#confirm")
    expect(page.locator("#creator")).to_contain_text("Not confirmed yet: no entity is named “hero”")
    assert verdicts(log) == []
    page.fill("#add", "HERON")
    page.click("#confirm")
    says(page, "Confirmed entry 007 with otter, heron")


@pytest.mark.parametrize(("view", "key"), [("entries", "Enter"), ("entities", "Enter"), ("suggestions", "a")])
def test_a_key_that_is_pressed_twice_decides_once(page, visit, corpus_path, view, key):
    visit(f"view={view}")
    page.evaluate(
        """async (key) => {
            const press = () => document.activeElement.dispatchEvent(
                new KeyboardEvent("keydown", { key, code: key, bubbles: true, cancelable: true }));
            const drawn = new Promise((done) => new MutationObserver(done).observe(work, {childList: true}));
            press();
            await Promise.all([drawn, new Promise((done) => setTimeout(done, 200))]);
            press();
        }""",
        key,
    )
    page.wait_for_timeout(500)
    assert len(Collection(corpus_path).history()) == 1
    page.keyboard.press(key)  # after a look at the screen, the same key decides again
    eventually(lambda: page.evaluate("JSON.parse(Object.values(sessionStorage)[0]).length") == 2)


def test_own_tags_go_only_after_a_question_and_can_be_seen_and_restored(page, visit, corpus_path, log):
    visit("view=entries&search=4")
    press(page, "1")
    expect(page.locator("#choices li").first).to_contain_text("will go", use_inner_text=True)
    press(page, "0")
    expect(page.locator("dialog[open]")).to_contain_text("Remove 2 tags from entry 4?lynx (your tag), otter")
    press(page, "Escape")
    expect(page.locator("#agree")).to_have_count(0)
    assert verdicts(log) == []
    press(page, "0")
    press(page, "Enter")
    says(page, "Confirmed entry 4 with no tag. Removed your own: lynx, otter")
    click(page, "Correct", "link")
    expect(page.get_by_text("your tag, removed")).to_have_count(2)
    for key in ("1", "2", "Enter"):
        press(page, key)
    says(page, "Confirmed entry 4 with lynx, otter")
    assert Collection(corpus_path).corpus.curated().tags[3] == ["lynx", "otter"]


def test_undo_gives_the_passages_back_as_they_were_left(page, visit):
    visit("view=entities")
    press(page, "a")
    press(page, "b")
    left = ticks(page)
    press(page, "Enter", then="3 left")
    press(page, "Control+z", then="5 left")
    assert ticks(page) == left == [["otter", False], ["otter", True]]


def test_undo_gives_the_card_back_as_it_was_left_also_after_a_restart(page, sample_path, tmp_path):
    def server(port=0):
        collection = Collection(path, embedder="none")
        return served(Session.learning(collection), collection, port)

    def edit_and_confirm():
        press(page, "1")
        page.keyboard.type("chaos\n")
        expect(page.locator("#choices [value=Chaos]")).to_be_checked()
        card = page.locator("main h2").inner_text(), ticks(page), page.locator(".state").first.inner_text()
        page.click("#confirm")
        expect(page.locator("main h2")).not_to_have_text(card[0])
        return card

    def is_back(tab, card):
        expect(tab.locator("main h2")).to_have_text(card[0])
        return (ticks(tab), tab.locator(".state").first.inner_text()) == card[1:]

    path = shutil.copy(sample_path, tmp_path)
    with server() as address:
        open_page(page, address, "view=entries&kind=new")
        first, second, third = (edit_and_confirm() for _ in range(3))
        press(page, "Control+z")
        assert is_back(page, third)
    with server(urlsplit(address).port) as address:
        open_page(page, address)
        press(page, "Control+z")
        assert is_back(page, second)
        open_page(other := page.context.new_page(), address, "view=history")
        click(other, "Take back")
        click(other, "Open the entry", "link")
        assert is_back(other, first)


@pytest.mark.parametrize("query", ["search=heron", "kind=decided"])
def test_confirming_all_that_was_found_counts_down_and_ends(page, visit, corpus_path, query):
    for entry in ("007", "7"):
        Collection(corpus_path).confirm(entry, ["heron"])
    visit(f"view=entries&{query}")
    shows(page, "2 left")
    press(page, "Enter", then="1 left")
    page.reload()
    shows(page, "1 left")
    press(page, "Enter", then="Nothing is left under this filter")


@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_after_a_search_the_found_entry_takes_the_keys(page, visit, log, key):
    visit("view=entries")
    press(page, "/")
    page.keyboard.type("7")
    press(page, key, then="Entry 7")
    press(page, "2")
    press(page, "Enter")
    says(page, "Confirmed entry 7 with heron, otter")
    expect(page.locator("[name=search]")).to_have_value("7")


@pytest.mark.parametrize("width", [400, 1280])
def test_an_active_filter_is_visible_and_named_in_the_message(page, visit, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit("view=entries&entity=heron")
    go(page, "Review", "Doubtful tags")
    shows(page, "No tag is left that looks wrong under this filterEntity: heron")
    page.locator("#active").get_by_text("Entity: heron").click()
    shows(page, "Keep the tag otter?")


def test_probabilities_are_percentages_with_sensible_bounds(page, browse):
    def enter(box, typed):
        if page.locator(box).is_hidden():
            click(page, "Filter")
        page.fill(box, typed)
        page.keyboard.press("Enter")

    browse("view=suggestions&order=least-sure")
    for typed, shown in [("80", "80"), ("0.7", "70")]:
        enter("[name=least]", typed)
        expect(page.locator("#active")).to_have_text(f"Probability from {shown}%")
        assert int(page.locator(".head p").first.inner_text().partition("%")[0]) >= int(shown)
    browse("view=suggestions")
    enter("[name=most]", "20")
    expect(page.locator("#active")).to_have_text("Probability up to 20%")
    assert 5 <= int(page.locator(".head p").first.inner_text().partition("%")[0]) <= 20
    browse("view=bulk")
    enter("#cut", "-1")
    expect(page.locator("#cut:invalid")).to_be_visible()
    assert "cut" not in page.url
    browse("view=bulk&cut=-1")
    expect(page.locator("#examples h3")).to_contain_text("From 5% up")


def test_by_entity_only_what_was_shown_is_decided(page, visit, corpus_path, log):
    text = "The river was high that morning and we walked far along the bank until an otter " * 3
    corpus_path.write_text("id,text\n" + "".join(f"{n},{text}{n}\n" for n in range(60)))
    found = [[Suggestion("otter", 0.9)]] * 60
    write_suggestions(path := corpus_path.with_name("s.csv"), [(read_corpus(corpus_path), found)])
    page.set_viewport_size({"width": 1280, "height": 800})
    visit("view=entities", path)
    expect(page.locator(".tick").last).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 800, "height": 500})
    press(page, "Enter", then="40 left")

    bottom = page.locator("footer").bounding_box()["y"]
    boxes = [label.bounding_box() for label in page.locator(".tick label").all()]
    n_shown = sum(box["y"] + box["height"] <= bottom for box in boxes)
    assert 3 < n_shown < 15
    expect(page.locator("#confirm")).to_contain_text(f"Confirm the {n_shown} shown of 20")
    press(page, "Enter", then=f"{40 - n_shown} left")
    assert [d.subject.entry.id for d in read_decisions(log)] == list(map(str, range(20 + n_shown)))
    while "shown of" in page.locator("#confirm").inner_text():
        page.mouse.wheel(0, 100)
    press(page, "Enter", then=f"{20 - n_shown} left")


def test_nothing_moves_when_the_model_learns(page, browse, myths):
    page.set_viewport_size({"width": 800, "height": 800})
    browse("view=entries")
    places = [page.locator("#choice-0").bounding_box()]
    for entry in myths.corpus.ids[-20:]:
        myths.reject(entry, "Chaos")
    for state in ("Learning from", "has learned"):
        expect(page.locator("#model")).to_contain_text(state, timeout=60_000)
        places.append(page.locator("#choice-0").bounding_box())
    assert places[0] == places[1] == places[2]


def test_an_audit_of_entries_with_bulk_tags_keeps_the_counts_true(page, browse, myths):
    browse("view=bulk&kind=new&cut=5")
    page.click("#accept")
    says(page, "in bulk")
    n_accepted = myths.history()[0].n_decisions
    go(page, "Check", "Audit")
    page.click("#draw")
    for left in range(60, 50, -1):
        expect(page.locator("#left")).to_have_text(f"{left} left")
        press(page, "0", then=f"{left - 1} left")
        if n_gone := n_accepted - sum(map(len, myths.corpus.automatic)):
            break
    says(page, f"Removed {n_gone} tag")
    go(page, "Finish", "In bulk")
    counts = f"{n_accepted - n_gone} still unread, and {n_gone} decided on since"
    expect(page.locator("td.what")).to_contain_text(counts)
    click(page, "Take back")
    says(page, counts)


def test_a_name_that_another_tab_has_decided_is_not_reported_as_made(page, browse, myths):
    browse("view=names")
    browse("view=names", other := page.context.new_page())
    name = other.input_value("#name")
    other.fill("#owner", "Zeus")
    other.keyboard.press("Enter")
    click(other, "Make it a name of Zeus")
    says(other, f"Made {name} a name of Zeus")
    press(page, "a")
    expect(page.locator("#error")).to_have_text(f"Not saved. {name} is a name of Zeus already.")
    expect(page.locator("#last")).to_be_empty()
    assert len(myths.history()) == 1


def test_a_proposed_merge_shows_both_sides(page, corpus_path):
    rows = [("A web-footed hunter dives.", "river otter"), ("It slid down the bank.", "otter river")] * 2
    rows += [(f"A heron stands on leg {n}.", "heron") for n in range(6)]
    corpus_path.write_text(
        "id,text,tags\n" + "".join(f"{n},{t} {n},{tag}\n" for n, (t, tag) in enumerate(rows))
    )
    collection = Collection(corpus_path, embedder="none")
    with served(Session.learning(collection), collection) as address:
        open_page(page, address, "view=names")
        while "one entity?" not in (title := page.locator("main h2").inner_text()):
            press(page, "r")
            expect(page.locator("main h2")).not_to_have_text(title)
        for name, words in [("river otter", "web-footed"), ("otter river", "slid down")]:
            side = page.locator("article", has=page.locator("h3", has_text=f"{name} 2 tags"))
            expect(side.locator(".quote")).to_contain_text([words, words])


def test_a_new_entity_without_a_vocabulary_is_exported_without_a_warning(page, visit):
    visit("view=entries")
    page.fill("#add", "stoat")
    click(page, "Make a new entity “stoat”")
    expect(page.locator("#choices [value=stoat]")).to_be_checked()
    page.click("#confirm")
    says(page, "Confirmed")
    go(page, "Finish", "Export")
    with warnings.catch_warnings(record=True) as caught, page.expect_download() as download:
        warnings.simplefilter("always", UserWarning)
        page.click("#export")
    assert [warning.message for warning in caught] == []
    assert "otter;heron;stoat" in download.value.path().read_text(encoding="utf-8")
    expect(page.locator("#last")).to_have_text("Exported notes-reviewed.csv to your downloads.")


def test_the_completion_list_covers_no_button(page, browse):
    page.set_viewport_size({"width": 640, "height": 400})
    browse("view=entries")
    page.keyboard.type("a")
    expect(page.locator("#add-list li")).to_have_count(8)
    for button in page.locator("#actions button:enabled").all():
        button.click(trial=True, timeout=5000)  # fails if another element would get the click
