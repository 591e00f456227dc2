"""Plugins as their authors install them, and the commands that show embedders and the cache."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import Reply

from entitag import EmbeddingError, InputError, get_embedder
from entitag.embedding.lookup import is_hosted

PLUGIN = Path(__file__).parents[2] / "examples" / "plugin"


def test_the_example_plugin_installs_and_works(tmp_path, sample_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        done = subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", PLUGIN)
    assert "ngrams:3" in python(
        "-m", "entitag", "evaluate", sample_path, "--embedder", "ngrams:3", "--method", "kmeans"
    )
    assert "1 passed" in python("-m", "pytest", "-p", "no:cacheprovider", PLUGIN / "test_ngrams.py")


def test_broken_plugins_harm_no_other(install, cli):
    install("crash", "import no_such_module")
    install("unmarked", "def entitag_embedders(): return []")
    install("misspelt", "import entitag\n@entitag.hookimpl\ndef entitag_embeders(): return []")
    install(
        "usurper",
        "import entitag\nclass Mine(entitag.Embedder): provider = 'local'\n"
        "@entitag.hookimpl\ndef entitag_embedders(): return [Mine]",
    )
    assert type(get_embedder("local")).__name__ == "LocalEmbedder"
    with pytest.raises(EmbeddingError, match="no_such_module"):
        get_embedder("crash")
    lines = {line.split()[0]: line for line in cli("embedders").output.splitlines()}
    assert "ready" in lines["openai"]
    assert "is taken" in lines["usurper"]
    assert "hookimpl" in lines["unmarked"]
    assert "entitag_embeders" in lines["misspelt"]


def test_an_unknown_embedder_gets_the_choices():
    with pytest.raises(InputError, match=r"'opneai'.*openai"):
        get_embedder("opneai:text-embedding-3-small")


def test_hosted_names():
    assert [is_hosted(name) for name in ("none", "local:any/thing", "OpenAI?dimensions=8")] == [
        False,
        False,
        True,
    ]


def test_embedders_says_what_is_needed(cli, monkeypatch):
    monkeypatch.delenv("VOYAGE_API_KEY")
    monkeypatch.setitem(sys.modules, "voyageai", None)
    assert 'needs pip install "entitag[voyage]"; VOYAGE_API_KEY' in cli("embedders").output


def test_the_cache_is_shown_and_cleared_by_embedder(cli):
    get_embedder("openai").embed(["elm", "oak"])
    get_embedder("voyage").embed(["elm"])
    assert cli("cache").stdout.splitlines()[2].split()[:3] == ["openai:text-embedding-3-small", "2", "16"]
    assert cli("cache", "--clear", "openai", input="n\n").exit_code == 1
    assert not get_embedder("openai").uncached(["elm"])
    assert cli("cache", "--clear", "openai", input="y\n").exit_code == 0
    assert get_embedder("openai").uncached(["elm"])
    assert not get_embedder("voyage").uncached(["elm"])
    assert "Nothing is cached for 'openai'" in cli("cache", "--clear", "openai").stderr
    cli("cache", "--clear-all", "--yes")
    assert "empty" in cli("cache").stderr


def test_a_paid_run_is_announced_and_a_dry_run_sends_nothing(cli, server, sample_path):
    command = ["evaluate", sample_path, "--embedder", "openai", "--method", "kmeans"]
    dry = cli(*command, "--dry-run")
    assert (dry.exit_code, dry.stdout, server.requests) == (0, "", [])
    [notice] = [line for line in cli(*command).stderr.splitlines() if " texts, about " in line]
    assert notice in dry.stderr
    assert f": {len(server.texts)} texts, about " in notice
    assert ": 0 texts" in cli(*command, "--dry-run").stderr


def test_the_manuals_hosted_embedder_works(server, waits, monkeypatch):
    page, names = (PLUGIN.parents[1] / "docs" / "plugin-hosted.md").read_text(), {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)

    replies = [Reply({"vectors": [[3, 4]]}), Reply({}, 429, {"Retry-After": "5"})]
    monkeypatch.setattr(server, "answer", lambda *request: replies.pop())
    acme = names["AcmeEmbedder"](base_url=server.url, api_key="key")
    assert acme.embed(["elm"])[0] == pytest.approx([0.6, 0.8])
    assert waits == [5]
