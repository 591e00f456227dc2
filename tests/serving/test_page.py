"""The server's root page, in a real browser."""

from browser_support import serious_violations
from playwright.sync_api import expect

from entitag.serving import create_app

TEXT = "🦦 Perseus cut off the head of Medusa."


def test_the_page_shows_evidence_and_which_tags_pass_the_threshold(start, browser, tagger):
    page = browser.new_page()
    page.goto(start("--token", "s3cret")[1].replace("//", "//any:s3cret@"))
    expect(page.locator("#project")).to_have_value("myths")
    page.fill("#text", f"<b>{TEXT}")
    page.click("button")
    expect(page.locator("#results mark")).to_have_count(2)
    expect(page.locator("#results")).to_contain_text("<b>🦦 Perseus")
    [tags] = tagger.predict([f"<b>{TEXT}"])
    expect(page.locator(".passing b")).to_have_text(tags)
    expect(page.locator("#said")).to_have_text(f"{len(tags)} tags pass the threshold.")
    expect(page.locator("#waiting")).to_be_hidden()
    assert serious_violations(page) == []
    page.close()


def test_the_page_drops_a_late_answer_and_explains_failures(start, browser):
    page, held = browser.new_page(), []
    page.goto(start()[1])
    expect(page.locator("#project")).to_have_value("myths")

    def ask(text):
        page.fill("#text", text)
        page.click("button")

    page.route("**/suggest", lambda route: held.append(route), times=1)
    ask("Medusa")
    expect(page.locator("#said")).to_have_text("Looking for tags…")
    expect(page.locator("#waiting")).to_be_visible()
    ask("Perseus")
    expect(page.locator("#results mark")).to_have_text(["Perseus"])
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(200)
    expect(page.locator("#results mark")).to_have_text(["Perseus"])

    page.route("**/suggest", lambda route: route.fulfill(status=401), times=1)
    ask("Zeus")
    expect(page.locator("#said")).to_contain_text("did not accept the token")
    page.route("**/suggest", lambda route: route.abort())
    ask("Hera")
    expect(page.locator("#said")).to_contain_text("Check that it is running")
    page.close()


def test_without_the_token_the_page_is_a_sentence_that_asks_for_it(model):
    reply = create_app(model, token="s3cret").test_client().get("/", auth=("any", "wrong"))
    assert (reply.status_code, reply.mimetype, reply.www_authenticate.type) == (401, "text/plain", "basic")
    assert reply.text.startswith("This server needs its token.")
