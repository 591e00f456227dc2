"""Runs the commands of docs/tutorial.md as they are written."""

import re
import shlex
import shutil
from pathlib import Path

from playwright.sync_api import expect

from entitag import read_corpus

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def review(page, address):
    """Take each of the tutorial's steps on the page."""
    page.goto(address)
    expect(page.locator("#confirm")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#last")).to_contain_text("Entry")
    for view, button, done in [
        ("By entity", "Confirm", "accepted"),
        ("New names", "Add ", "ame of|Made the entity"),
        ("In bulk", "Accept all from 0.9$", "in bulk"),
    ]:
        page.get_by_role("button", name=view).click()
        expect(page.locator("[aria-current=true]")).to_have_text(view)
        page.get_by_role("button", name=re.compile(button)).press("Enter")
        expect(page.locator("#last")).to_contain_text(re.compile(done))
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
