"""The commands and the page, with a judge behind a loopback server."""

import re
from contextlib import closing

import pytest
from judge_support import Oracle, write_notes

import entitag
from entitag.review.suggestions_file import read_suggestions
from entitag.review_page.cards import entry_card
from entitag.review_page.session import Session

JUDGE = ["--embedder", "none", "--language", "en", "--judge", "openai:chat"]


@pytest.fixture
def notes(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    truth = write_notes(tmp_path / "notes.csv")
    tags = dict(zip(truth.texts, truth.tags, strict=True))
    server.rating = lambda entry, card: 9 * (card in tags[entry])
    return truth


@pytest.mark.parametrize("command", ["suggest -o s.csv", "fit -o m.entitag", "evaluate", "review"])
def test_a_dry_run_says_what_would_be_sent_and_needs_no_key(command, notes, cli, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    result = cli(*command.split(), "notes.csv", *JUDGE, "--judge-limit", 70, "--dry-run")
    assert result.exit_code == 0
    assert re.search(r"at most 70 requests, about [\d,]{6} tokens.*similar tagged entries", result.stderr)
    assert server.requests == []


def test_suggest_marks_the_ratings_and_a_rerun_or_a_fit_sends_nothing(notes, cli, server, monkeypatch):
    for output in ("s.csv", "s.jsonl"):
        result = cli("suggest", "notes.csv", "-o", output, *JUDGE)
        assert result.stderr.count(f"at most {90 if output == 's.csv' else 0} requests") == 1
        found = [row.suggestion for row in read_suggestions(output)]
        assert {s.judge_rating for s in found if s.kind == "new"} == {1}
    assert "rated 50 entries" in cli("fit", "notes.csv", "-o", "m.entitag", *JUDGE).stderr
    monkeypatch.delenv("OPENAI_API_KEY")
    assert cli("tag", "m.entitag", "notes.csv", "-o", "t.csv").exit_code == 0
    assert len(server.requests) == 90
    assert re.search(r"openai:chat +90", cli("cache").stdout)
    cli("cache", "--clear", "openai", "--yes")
    assert "empty" in cli("cache").stderr


def test_evaluate_reports_the_judge(notes, cli, server, tmp_path):
    result = cli("evaluate", "notes.csv", *JUDGE, "--round", 0, "--report", "r.html")
    assert "learned + judge" in result.stdout
    assert (
        f"Sent {len(server.requests)} entries, in about {100 * len(server.requests):,} tokens"
        in result.stdout
    )
    assert "--judge openai:chat" in (tmp_path / "r.html").read_text()


def test_only_the_command_line_turns_a_judge_on(notes, cli, server, tmp_path):
    assert "needs --judge" in cli("suggest", "notes.csv", "-o", "s.csv", "--judge-limit", 5).stderr
    assert re.search(r"openai +hosted +ready", cli("judges").stdout)
    (tmp_path / "entitag.toml").write_text('judge = "openai:chat"\n')
    result = cli("suggest", "notes.csv", "-o", "s.csv", "--embedder", "none")
    assert (result.exit_code, server.requests) == (1, [])
    assert "judge" in result.stderr


def test_the_page_marks_ratings_and_keeps_the_limit_when_its_process_is_replaced(notes, tmp_path):
    class Logging(Oracle):
        def rate(self, questions):
            with (tmp_path / "asked.txt").open("a") as file:
                file.writelines(f"{question.id}\n" for question in questions)
            return super().rate(questions)

    collection = entitag.Collection(
        "notes.csv", judge=Logging(notes), judge_limit=60, embedder="none", language="en"
    )
    with closing(Session.learning(collection)) as session:
        row = int((tmp_path / "asked.txt").read_text().split()[-1][1:])
        choices = entry_card(session, row)["choices"]
        assert {choice["entity"] for choice in choices if choice["judge_rating"] == 1} == set(notes.tags[row])
        collection.confirm(notes.ids[row], notes.tags[row])
        session.fitting._stop_process()
        assert "The limit left 1 entry unasked" in session.fitting.run().pending.judgement
    asked = (tmp_path / "asked.txt").read_text().split()
    assert len(set(asked)) == len(asked) == 60
