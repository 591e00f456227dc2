import json
from functools import partial
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from entitag import read_corpus
from entitag.review import apply_decisions, read_decisions
from entitag.review.feedback import edge_verdicts


@pytest.fixture
def serve(start_review, corpus_path):
    return partial(start_review, corpus_path)


def press(page, key, then):
    """Press a key, and wait for the item with this probability."""
    page.keyboard.press(key)
    expect(page.locator("#probability")).to_have_text(then)


@pytest.mark.parametrize("name", ["suggestions.csv", "suggestions.jsonl"])
def test_a_review_survives_a_killed_server(page, serve, suggest, corpus_path, name):
    server, address = serve(suggestions := suggest(name))
    log = corpus_path.with_name("notes.decisions.jsonl")
    page.goto(address)
    expect(page.locator("mark")).to_have_text("otter")
    press(page, "a", then="20%")
    expect(page.locator("#reject")).to_contain_text("Remove tag")
    press(page, "r", then="70%")
    expect(page.locator("#similar")).to_contain_text("A heron waits by the weir.")

    server.kill()
    server.wait()
    assert [decision.verdict for decision in read_decisions(log)] == ["accept", "reject"]
    page.keyboard.press("a")
    expect(page.locator("#error")).to_contain_text("Not saved")
    expect(page.locator("#names")).to_have_text("heron")

    serve(suggestions, port=urlsplit(address).port)
    press(page, "u", then="20%")
    press(page, "a", then="70%")
    press(page, "s", then="60%")
    page.reload()
    expect(page.locator("#tally")).to_contain_text("3 left of 6")
    press(page, "r", then="50%")
    press(page, "a", then="40%")
    page.click("#reject")
    page.click("#revisit")
    expect(page.locator("#probability")).to_have_text("70%")
    page.keyboard.press("a")
    expect(page.locator("#done-title")).to_be_visible()
    tags = apply_decisions(read_corpus(corpus_path), log).tags
    assert tags == [["otter", "heron"], ["heron"], [], ["lynx", "otter", "1984.0"]]


def test_filter_order_and_text_that_is_not_text(page, serve, suggest):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(serve(suggest())[1])
    page.select_option("#order", "least-sure")
    expect(page.locator("#probability")).to_have_text("40%")
    page.select_option("#entity", "otter")
    expect(page.locator("#tally")).to_contain_text("3 left of 3")
    press(page, "r", then="20%")
    expect(page.locator("#entity option:checked")).to_have_text("otter (2)")

    page.select_option("#entity", "<img src=x onerror=alert(1)>")
    expect(page.locator("#names")).to_have_text("<img src=x onerror=alert(1)>")
    expect(page.locator(".text")).to_have_text("<script>document.title='run'</script> =1+1 [bold]")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_edges_are_reviewed_in_the_order_of_the_sample(page, serve, corpus_path):
    entries = [{"id": "007", "text": "An Otter swims past a heron."}]
    edges = [
        {"kind": "edge", "source": "otter", "target": name, "entries": entries} for name in ("heron", "lynx")
    ]
    (sample := corpus_path.with_name("edges.jsonl")).write_text("\n".join(map(json.dumps, edges)))
    page.goto(serve(sample)[1])
    expect(page.locator("mark")).to_have_text(["Otter", "heron"])
    page.keyboard.press("a")
    expect(page.locator("#names")).to_have_text("lynx ↔ otter")
    page.keyboard.press("r")
    expect(page.locator("#next-edges")).to_be_visible()
    verdicts = edge_verdicts(read_decisions(corpus_path.with_name("notes.decisions.jsonl")))
    assert verdicts == {("heron", "otter"): True, ("lynx", "otter"): False}
