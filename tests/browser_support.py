"""Headless browsers for the tests of pages. Import `browser` into a conftest.py."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

AXE = Path(__file__).parent.parent / ".venv/node_modules/axe-core/axe.min.js"
#: Runs a test in Firefox as well.
both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def browser(request):
    """The Chromium on the path, or else Playwright's own; or the system's Firefox."""
    with sync_playwright() as playwright:
        if getattr(request, "param", "chromium") == "chromium":
            started = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        elif path := shutil.which("firefox-esr") or shutil.which("firefox"):
            started = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            pytest.skip("Firefox is not installed")
        yield started
        started.close()


def serious_violations(page):
    """What axe-core finds on the page as it is, in the light theme and in the dark."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed; `make browser` does that")
    page.evaluate(AXE.read_text() + "; null")
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found += page.evaluate("axe.run().then((results) => results.violations)")
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
