"""The site and the explorer in a real browser."""

from contextlib import contextmanager

import pytest
from browser_support import both_browsers, serious_violations
from IPython.core.formatters import DisplayFormatter
from playwright.sync_api import expect
from static_host import hosting

from entitag import Collection, Entity, Vocabulary
from entitag.graph import write_graph

expect.set_options(timeout=20_000)
MARKUP = '</script><img src=x onerror="document.title=1"> &amp; a, b: c'


@contextmanager
def visiting(browser, address, **device):
    """A page on which no script may fail, no file may be missing, and no request may leave the site."""
    with browser.new_context(**device) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda response: response.status < 400 or faults.append(response.url))
        context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        yield page
        assert faults == []


@pytest.fixture(scope="module")
def address(sample_site):
    with hosting(sample_site) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as page:
        yield page


def point_of(page, *names):
    """The middle of some drawn entities, in the window."""
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    places = page.evaluate("Object.fromEntries(drawing.nodes.map((n) => [n.name, [n.left, n.top]]))")
    box = page.locator("#stage").bounding_box()
    return [box[key] + sum(places[name][at] for name in names) / len(names) for at, key in enumerate("xy")]


def test_every_kind_of_page_is_accessible_and_fits_a_phone(page, address, sample_site):
    page.set_viewport_size({"width": 360, "height": 740})
    zeus = f"entities/{next(sample_site.glob('entities/zeus*')).name}"
    reading = dict.fromkeys(
        ["", "entries/020.html", zeus, "browse/entries.html", "browse/entities.html"], "h1"
    )
    scripted = {"search.html?q=bull": "mark", "graph.html#entity=Zeus&with=Hera": ".previews"}
    for path, content in (reading | scripted).items():
        page.goto(address + path)
        page.wait_for_selector(content)
        assert serious_violations(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


@both_browsers
def test_the_search_finds_texts_and_names_and_filters_them(page, address):
    page.goto(address)
    page.fill("[name=q]", "Jove")
    page.press("[name=q]", "Enter")
    expect(page.locator("#results .title", has_text="Zeus")).to_be_visible()
    page.fill("[name=q]", "bull")
    expect(page.locator("#results")).to_contain_text("Medea gave Jason")
    page.select_option("[name=type]", "creature")
    expect(page.locator("#results")).not_to_contain_text("Medea gave Jason")
    page.select_option("[name=entity]", "Poseidon")
    expect(page.locator("#found")).to_have_text("1 result")
    page.reload()
    page.click("#results .title")
    expect(page.locator("h1")).to_have_text("Entry 090")


def test_clicks_lead_from_an_entity_to_an_edge_to_an_entry(page, address):
    page.goto(address + "graph.html")
    page.mouse.click(*point_of(page, "Zeus"))
    expect(page.locator("#panel h2")).to_have_text("Zeus")
    page.mouse.click(*point_of(page, "Zeus", "Hera"))
    expect(page.locator("#panel h2")).to_have_text("Zeus and Hera")
    expect(page.locator(".previews .unread").first).to_be_visible()
    page.uncheck("#unread")
    expect(page.locator(".previews li")).to_have_count(4)
    expect(page.locator(".previews .unread")).to_have_count(0)
    page.go_back()
    expect(page.locator("#unread")).to_be_checked()
    page.click(".previews a")
    expect(page.locator("article .tags")).to_contain_text("Hera")


def test_the_address_holds_the_filters_and_the_view(page, address):
    page.goto(address + "graph.html")
    page.uncheck("#types [value=mortal]")
    page.fill("#weight", "1")
    page.click("#zoom-in")
    page.press("#stage", "ArrowLeft")
    shown = "[drawing.nodes.map((n) => n.type), drawing.edges.map((e) => e.weight)]"
    (types, weights), place = page.evaluate(shown), point_of(page, "Hades")
    assert "mortal" not in types
    assert min(weights) >= 3
    page.reload()
    assert page.evaluate(shown) == [types, weights]
    assert point_of(page, "Hades") == pytest.approx(place, abs=2)
    page.fill("#find", "jove")
    page.press("#find", "Enter")
    expect(page.locator("#panel h2")).to_have_text("Zeus")


def test_the_graph_works_by_touch(browser, address):
    phone = {"has_touch": True, "is_mobile": True, "viewport": {"width": 400, "height": 800}}
    with visiting(browser, address, **phone) as page:
        page.goto(address + "graph.html")
        page.touchscreen.tap(*point_of(page, "Zeus"))
        expect(page.locator("#panel h2")).to_have_text("Zeus")
        page.touchscreen.tap(*point_of(page, "Zeus", "Hera"))
        expect(page.locator("#panel h2")).to_have_text("Zeus and Hera")
        (x, y), touch = point_of(page, "Zeus"), page.context.new_cdp_session(page)
        for kind, spread in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)]:
            fingers = [{"x": x + side * spread, "y": y} for side in (-1, 1) if spread]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        page.wait_for_url("**view=2_*")


@pytest.fixture(scope="module")
def marked_up():
    rows = [{"id": id, "text": f"otter {MARKUP}", "tags": [MARKUP, "Io"]} for id in ("../x", "../X", MARKUP)]
    vocabulary = Vocabulary([Entity(MARKUP, description=MARKUP, type=MARKUP, uri="javascript:1"), "Io"])
    return Collection(rows, vocabulary=vocabulary, embedder="none")


def read_the_only_edge(explorer):
    explorer.locator("#panel").get_by_text("3 entries").click()
    expect(explorer.locator(".previews .text")).to_have_text([f"otter {MARKUP}"] * 3)
    expect(explorer.locator("#panel h2")).to_contain_text(MARKUP)
    expect(explorer.locator("img")).to_have_count(0)


def test_markup_stays_text_throughout_a_site(browser, marked_up, tmp_path):
    marked_up.publish(site := tmp_path / "a" / "b", title=MARKUP)
    with hosting(site) as address, visiting(browser, address) as page:
        page.goto(address + "graph.html")
        read_the_only_edge(page)
        page.click(".previews a")
        page.click("article .tag")
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.locator("img, [href^=javascript]")).to_have_count(0)
        page.click("text=Search its entries")
        expect(page.locator("#found")).to_have_text("4 results")
        page.fill("[name=q]", "otter")
        expect(page.locator("#results .text")).to_contain_text([f"otter {MARKUP}"] * 3)
        expect(page.locator("img")).to_have_count(0)


def test_the_explorer_works_as_one_file_and_in_a_notebook(browser, marked_up, tmp_path):
    graph = marked_up.graph(curated_only=True)
    write_graph(graph, path := tmp_path / "graph.html")
    assert "Redistributions of source code" in path.read_text()
    with visiting(browser, path.as_uri(), offline=True) as page:
        page.goto(path.as_uri())
        read_the_only_edge(page)
        assert serious_violations(page) == []
        shown = DisplayFormatter().format(graph.subgraph(graph))[0]
        assert shown["text/plain"] == "<Graph of 2 entities and 1 edge, 0 of them novel>"
        page.set_content(shown["text/html"])
        read_the_only_edge(page.frame_locator("iframe"))
