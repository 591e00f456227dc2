"""Headless Chromium for the tests of pages. Import `browser` into a conftest.py."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """The Chromium on the path, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()
