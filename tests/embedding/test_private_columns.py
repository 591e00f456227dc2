"""A column that was chosen by its content stays on the machine, and out of reports, until it is named."""

import re
import shlex

import pandas as pd
import pytest

import entitag
from entitag.serving.learning import refit_model

SECRET = "owed"
REFUSAL = r"Nothing was sent.*'comments'.*title.*comments.*To leave it out"


@pytest.fixture
def books(sample, tmp_path):
    part = sample.select(range(60))
    comments = [f"<p>Lent to friend {n}, who {SECRET} me money.</p>" if n > 50 else "" for n in range(60)]
    columns = {"title": part.texts, "comments": comments, "tags": map(";".join, part.tags)}
    pd.DataFrame(columns).to_csv(path := tmp_path / "books.csv", index=False)
    return path


@pytest.fixture
def model(books, server):
    path = books.with_name("model.entitag")
    entitag.Tagger("openai").fit(entitag.read_corpus(books).shareable()).save(path)
    server.requests.clear()
    return path


@pytest.mark.parametrize(
    "use",
    [
        lambda path, _: entitag.Collection(path, embedder="openai").suggest(),
        lambda path, _: entitag.Collection(path, embedder="openai").evaluate(),
        lambda _, corpus: entitag.evaluate(corpus, embedders=["none", "openai"]),
        lambda _, corpus: entitag.Tagger("openai").fit(corpus.texts, corpus.tags),
        lambda path, _: entitag.Tagger("openai").fit(pd.read_csv(path)),
        lambda _, corpus: entitag.get_embedder("openai").embed(corpus.texts[:1]),
    ],
)
def test_python_stops_before_any_request(books, server, use):
    with pytest.raises(entitag.InputError, match=REFUSAL):
        use(books, entitag.read_corpus(books))
    assert not server.requests


@pytest.mark.parametrize("command", ["suggest", "fit", "evaluate", "audit"])
def test_commands_stop_before_any_request(books, server, cli, command):
    output = books.with_name("out.json" if command == "evaluate" else "out.csv")
    result = cli(command, books, "--embedder", "openai", *([] if command == "evaluate" else ["-o", output]))
    assert re.search(REFUSAL, " ".join(result.stderr.split()))
    assert not server.requests


def test_tag_stops_and_both_remedies_work(books, model, server, cli):
    command = ["tag", model, books, "--embedder", "openai", "-o", books.with_name("out.csv")]
    message = " ".join(cli(*command).stderr.split())
    assert not server.requests
    with_it, without = re.findall(r"with (--text-column .*?)\. ", message)
    assert cli(*command, *shlex.split(without)).exit_code == 0
    assert SECRET not in str(server.texts)
    assert cli(*command, *shlex.split(with_it)).exit_code == 0
    assert f"{SECRET} me money.'" in str(server.texts)


def test_the_servers_refit_stops(books, model, server):
    entitag.Collection(books).accept("1", "Kraken")
    with pytest.raises(entitag.InputError, match=REFUSAL):
        refit_model(model, books, "openai")
    assert not server.requests


def test_a_report_quotes_it_only_once_it_is_named(books, cli):
    for named in ([], ["--text-column", "title", "--text-column", "comments"]):
        cli("evaluate", books, "--embedder", "none", "--report", report := books.with_name("r.html"), *named)
        assert (f"{SECRET} me" in report.read_text()) == bool(named)
