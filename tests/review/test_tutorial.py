"""Runs the commands of docs/tutorial.md as they are written."""

import csv
import re
import shlex
import shutil
from pathlib import Path

from playwright.sync_api import expect

from entitag import Tagger, read_corpus
from entitag.review import read_decisions

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def pairs(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return {(row["id"], row["entity"]) for row in csv.DictReader(file)}


def review(page, address):
    """Accept the five surest suggestions, and reject the next three."""
    page.goto(address)
    expect(page.locator("#card")).to_be_visible()
    for done, key in enumerate("aaaaarrr", 1):
        page.keyboard.press(key)
        expect(page.locator("#tally")).to_contain_text(
            f"{min(done, 5)} accepted · {max(done - 5, 0)} rejected"
        )


def test_the_tutorial(cli, page, start_review, sample, sample_path, tmp_path, monkeypatch):
    for name in ("myths.csv", "myths-vocabulary.csv"):
        shutil.copy(sample_path.with_name(name), tmp_path)
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        for program, *arguments in map(shlex.split, block.splitlines()):
            assert program == "entitag"
            if arguments[0] == "review":
                review(page, start_review(*arguments[1:])[1])
            else:
                result = cli(*arguments)
                assert result.exit_code == 0, result.output

    decided = {
        (d.subject.entry.id, d.subject.entity): d.verdict for d in read_decisions("myths.decisions.jsonl")
    }
    assert len(decided) == 8
    assert decided.keys() <= pairs("suggestions.csv") - pairs("more-suggestions.csv")
    exported = read_corpus("myths-reviewed.csv")
    marked = {(i, tag) for i, tags in zip(exported.ids, exported.accepted, strict=True) for tag in tags}
    assert marked == {pair for pair, verdict in decided.items() if verdict == "accept"}
    assert exported.curated() == sample
    assert "Pegasus" in Tagger.load("myths.entitag").classes_
    assert "Zeus" in Path("report.html").read_text(encoding="utf-8")
    assert "Zeus" in Path("graph.graphml").read_text(encoding="utf-8")
