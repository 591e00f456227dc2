"""The review of a file in a real browser: each fault that a hasty hand or a second tab can cause."""

import json
from urllib.parse import urlsplit

import pytest
from browser_support import both_browsers
from page_support import click, go, open_page, press, says, shows, verdicts
from playwright.sync_api import expect

from entitag import Suggestion, read_corpus
from entitag.review import apply_decisions, write_suggestions

pytestmark = both_browsers


def test_a_review_survives_a_killed_server(page, start_review, corpus_path, suggest, log):
    server, address = start_review(corpus_path, suggestions := suggest())
    open_page(page, address, "view=suggestions")
    expect(page.locator("article mark")).to_have_text("otter")
    press(page, "a", then="70%")
    expect(page.locator(".side")).to_contain_text("A heron waits by the weir.")
    server.kill()
    server.wait()
    assert verdicts(log) == [("otter", "accept")]
    press(page, "a")
    expect(page.locator("#error")).to_contain_text("Not saved. The server does not answer")

    _, address = start_review(corpus_path, suggestions, port=urlsplit(address).port)
    open_page(page.context.new_page(), address)
    page.bring_to_front()
    expect(page.locator("#error")).to_be_hidden()
    says(page, "Your last decision was not saved")
    press(page, "u", then="90%")
    press(page, "r", then="70%")
    page.reload()
    shows(page, "4 left")
    assert verdicts(log) == [("otter", "reject")]


def test_typing_never_decides(page, visit, log):
    visit()
    click(page, "Filter")
    for control in ("#entity", "[name=order]", "[name=search]"):
        page.locator(control).focus()
        page.keyboard.type("shards, rare as usual")
    page.keyboard.press("Enter")
    go(page, "Review", "By entry")
    click(page, "Clear the filters", "link")
    shows(page, "Entry 007")
    page.keyboard.type("lyn\n")
    expect(page.locator("#choices [value=lynx]")).to_be_checked()
    page.keyboard.type("0 - no\n")
    assert verdicts(log) == []


def test_a_double_click_or_a_space_after_a_click_decides_once(page, visit, log):
    visit()
    page.dblclick("#accept", delay=150)
    shows(page, "70%")
    page.click("#reject")
    shows(page, "60%")
    for key in ("Space", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    press(page, "s", then="50%")
    assert verdicts(log) == [("otter", "accept"), ("heron", "reject")]


def test_two_servers_refuse_what_is_stale_and_undo_only_their_own(page, visit, log):
    visit()
    visit(tab=(other := page.context.new_page()))  # in one browser, where neither token may replace the other
    shows(other, "90%")
    press(page, "a", then="70%")
    press(other, "r", then="70%")
    expect(other.locator("#error")).to_contain_text("It now has the tags otter")
    expect(other.locator("#undo")).to_be_disabled()
    press(other, "r", then="60%")
    press(page, "u", then="90%")
    other.close()
    assert verdicts(log) == [("heron", "reject")]


def test_cards_show_the_current_tags_and_doubts_have_their_own_queue(page, visit):
    visit("view=doubts")
    shows(page, "Keep the tag otter?")
    page.click("#reject")
    says(page, "Removed your tag otter on entry 4")
    go(page, "Review", "One by one")
    shows(page, "5 left")
    press(page, "a", then="70%")
    expect(page.locator("#tags")).to_have_text("Entry 007, tagged otter")
    press(page, "s", then="60%")
    press(page, "s", then="50%")
    expect(page.locator("#tags")).to_have_text("Entry 4, tagged lynx")


def test_the_screen_is_what_the_controls_say(page, visit, suggest):
    header, *rows = (path := suggest()).read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([header, *rows[::-1]]), encoding="utf-8")
    visit("view=suggestions&order=file", path)
    press(page, "r", then="90%")
    click(page, "Filter")
    page.locator("#entity").fill("ott")
    page.keyboard.press("Enter")
    shows(page, "2 left")
    press(page, "s", then="40%")
    press(page, "s", then="You skipped this before")
    shows(page, "2 left")
    for undone in ("Skipped otter on entry 7", "Skipped otter on entry 007", "Rejected heron"):
        press(page, "Control+z")
        says(page, f"Taken back: {undone}")
    shows(page, "Is this about heron?")
    expect(page.locator("#active")).to_be_hidden()


@pytest.mark.parametrize("size", [(360, 640), (683, 384)])
def test_a_small_window_shows_text_and_keys_and_markup_stays_text(page, visit, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    visit("view=entries")
    press(page, "Enter", then="Entry 1E3")
    expect(page.locator("article .text")).to_have_text("<script>document.title='run'</script> =1+1 [bold]")
    expect(page.locator("#choices")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("main img, main script").count() == 0
    text, footer = (page.locator(part).bounding_box() for part in ("article .text", "footer"))
    assert 0 < text["y"] < footer["y"] - 4 * 28
    assert page.locator("header").bounding_box()["height"] < size[1] / 4
    expect(page.locator("#confirm kbd")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_other_scripts_on_the_keyboard_and_in_the_text(page, visit, corpus_path, log):
    corpus_path.write_text('id,text\n1,"An otter.\nقضاعة"\n', encoding="utf-8")
    found = [[Suggestion("otter", 0.9), Suggestion("heron", 0.8), Suggestion("lynx", 0.7)]]
    write_suggestions(path := corpus_path.with_name("s.csv"), [(read_corpus(corpus_path), found)])
    visit(suggestions=path)
    for key, code, then in [("ф", "KeyA", "80%"), ("ר", "KeyR", "70%")]:
        page.dispatch_event("#work", "keydown", {"key": key, "code": code})
        shows(page, then)
    assert verdicts(log) == [("otter", "accept"), ("heron", "reject")]
    english, arabic = page.locator("article .text").evaluate(
        """(text) => { const range = new Range(); range.selectNodeContents(text);
        const boxes = range.getClientRects(); return [boxes[0].left, boxes[boxes.length - 1].left]; }"""
    )
    assert arabic > english + 300


def test_by_entity_and_correcting_an_entry(page, visit, corpus_path, log):
    visit("view=entities")
    shows(page, "otter")
    page.keyboard.press("a")
    page.keyboard.press("b")
    press(page, "Enter", then="3 left")
    assert verdicts(log) == [("otter", "reject"), ("otter", "accept")]
    go(page, "Review", "By entry")
    shows(page, "Entry 007")
    press(page, "0", then="Entry 1E3")
    click(page, "Correct", "link")
    shows(page, "Complete")
    page.keyboard.press("1")
    press(page, "Enter", then="Entry 1E3")
    reviewed = apply_decisions(read_corpus(corpus_path), log)
    assert (reviewed.tags[0], reviewed.rejected[0], reviewed.confirmed[0]) == (["otter"], ["heron"], True)


def test_without_its_token_the_page_is_locked_and_the_token_leaves_the_address(page, browser, visit):
    sent = []
    page.on("request", lambda request: sent.append((request.url, request.headers.get("referer", ""))))
    token = visit().rpartition("=")[2]
    assert token not in page.url + str(sent[1:]) + str(page.context.cookies())
    page.goto(f"{page.url}&token=wrong")
    shows(page, "Is this about")  # a wrong one does not replace the right one
    with browser.new_context() as stranger:
        (other := stranger.new_page()).goto(page.url)
        shows(other, "This page is locked")
        expect(other.locator("body")).not_to_contain_text("otter")


def test_an_edge_sample_ends_with_its_estimate(page, visit, corpus_path):
    entries = [{"id": "007", "text": "An Otter swims past a heron."}]
    edges = [
        {"kind": "edge", "source": "otter", "target": name, "population": 2, "entries": entries}
        for name in ("heron", "lynx")
    ]
    (sample := corpus_path.with_name("edges.jsonl")).write_text("\n".join(map(json.dumps, edges)))
    visit("", sample)
    press(page, "Enter", then="heron and otter")
    expect(page.locator("#done")).to_have_text("0 of 2 links judged")
    expect(page.locator("main mark.name")).to_have_text(["Otter", "heron"])
    press(page, "a", then="lynx and otter")
    press(page, "r")
    expect(page.locator("#done")).to_have_text("2 of 2 links judged")
    expect(page.locator("main")).to_contain_text("About 50% of the 2 novel edges are right")
