"""Runs the commands of docs/tutorial.md as they are written."""

import re
import shlex
import shutil
from pathlib import Path

from page_support import go, open_page, press, says
from playwright.sync_api import expect

from entitag import read_corpus

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def review(page, address):
    """Take each of the tutorial's steps on the page."""
    open_page(page, address)
    press(page, "Enter", then="left")
    press(page, "Enter")
    says(page, "Confirmed entry")
    for stage, view, key, done in [
        ("Review", "By entity", "Enter", "ccepted"),
        ("Review", "New names", "a", "name of|Made the entity"),
    ]:
        go(page, stage, view)
        press(page, key)
        says(page, re.compile(done))
    expect(page.locator("#model")).not_to_contain_text("On words alone", timeout=120_000)
    go(page, "Finish", "In bulk")
    page.click("#accept")
    says(page, "in bulk")
    go(page, "Finish", "Export")
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(download.value.suggested_filename)


def test_the_tutorial(cli, page, start_review, sample, sample_path, tmp_path, monkeypatch):
    for name in ("myths.csv", "myths-vocabulary.csv"):
        shutil.copy(sample_path.with_name(name), tmp_path)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"```sh\nentitag (.*?)\n```", TUTORIAL.read_text(encoding="utf-8"))
    assert len(commands) == 3
    for name, *arguments in map(shlex.split, commands):
        if name == "review":
            review(page, start_review(*arguments)[1])
        else:
            assert cli(name, *arguments).exit_code == 0
    exported = read_corpus("myths-reviewed.csv")
    assert any(exported.accepted)
    assert any(exported.automatic)
    assert exported.curated() == sample
    assert "Zeus" in Path("report.html").read_text(encoding="utf-8")
