"""Serving the review page from the tests' own process, and using it as a curator does."""

import threading
from contextlib import closing, contextmanager

from playwright.sync_api import expect
from werkzeug.serving import make_server

from entitag.review import read_decisions
from entitag.review_page.api import create_app
from entitag.web.token import new_token


@contextmanager
def served(session, collection, port=0):
    """Serve a session while the block lasts, and give its address."""
    token = new_token()
    server = make_server("127.0.0.1", port, create_app(session, collection, token), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with closing(session):
        try:
            yield f"http://127.0.0.1:{server.port}/?token={token}"
        finally:
            server.shutdown()


def open_page(page, address, query=""):
    page.goto(f"{address}&{query}")
    expect(page.locator("main h2")).to_be_visible()


def shows(page, words):
    expect(page.locator("main .head, main .notice")).to_contain_text(words)


def says(page, words):
    expect(page.locator("#last")).to_contain_text(words)


def press(page, key, then=None):
    """Press a key on purpose. The page ignores the same one twice in quick succession."""
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press("Shift")
    page.keyboard.press(key)
    if then:
        shows(page, then)


def click(page, name, role="button"):
    """Click on purpose, even where the last click was."""
    page.keyboard.press("Shift")
    page.get_by_role(role, name=name, exact=True).first.click()


def go(page, stage, view):
    for navigation, name in (("#stages", stage), ("#views", view)):
        page.locator(navigation).get_by_role("link", name=name).click()
        expect(page.locator(f"{navigation} [aria-current=true]")).to_have_text(name)
        expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def ticks(page):
    return page.locator("main .tick input").evaluate_all(
        "(all) => all.map((box) => [box.value, box.checked])"
    )


def verdicts(log):
    return [(d.subject.entity, d.verdict) for d in read_decisions(log)] if log.exists() else []
