"""examples/wob, run as a user runs it."""

import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest
from fake_arcanum import FakeArcanum
from fake_providers import FakeProviders
from loopback import Reply

import entitag

EXAMPLE = Path(__file__).parents[2] / "examples" / "wob"
SECTIONS = [
    "Models",
    "Representations",
    "Sparsity",
    "Errors for",
    "Disambiguation",
    "Similar",
    "Discovery",
    "Rankings",
]


@pytest.fixture
def site(sample):
    types = {tag: {"type": "character"} for tags in sample.tags for tag in tags} | {
        "writing advice": {"type": "meta"}
    }
    whole = next(number for number, text in enumerate(sample.texts, 1) if "Echo" in text)
    labels = {
        whole: {"entity": "Echo", "is_about_entity": True, "snippet": "...Echo..."},
        900_001: {"entity": "Pan", "is_about_entity": False, "snippet": "Heat the oil in a pan."},
        900_002: {"entity": "Nemo", "is_about_entity": True, "snippet": "Nemo sailed on."},
    }
    files = {"tag_classifications.json": types, "disambiguation_ground_truth.json": {"labels": labels}}
    with FakeArcanum(sample, files) as site:
        yield site


@pytest.fixture
def run(tmp_path):
    def run(site, *options, **environment):
        places = ["--arcanum-url", site.url, "--study-url", site.url, "--data", tmp_path, "--delay", 0]
        command = [sys.executable, EXAMPLE / "run.py", *places, *options]
        return subprocess.run(map(str, command), capture_output=True, text=True, env=os.environ | environment)

    return run


@pytest.fixture
def example(monkeypatch):
    """The example's own modules."""
    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.setattr("entitag.embedding.parallel.pause", lambda seconds: None)
    return __import__("arcanum"), __import__("inputs")


def test_the_whole_study(site, run, tmp_path):
    with FakeProviders() as providers:
        done = run(
            site, "--embedder", "local", "--embedder", "openai", "--entity", "Echo", **providers.environment
        )
    assert done.returncode == 0, done.stderr
    assert f"All {len(site.entries)} entries are here" in done.stderr
    assert f"openai:text-embedding-3-small: {len(providers.texts)} texts" in done.stderr
    for words in [
        *(f"== {title}" for title in SECTIONS),
        "published: Gemini",
        "1 whole entries and 2 snippets",
        "Nemo",
    ]:
        assert words in done.stdout
    assert "Words of Brandon" in (tmp_path / "site/index.html").read_text()
    assert len(list(tmp_path.glob("site/entries/*"))) == len(site.entries)


def test_any_corpus_file_needs_no_download(site, run, sample_path):
    done = run(site, "--corpus", sample_path, "--method", "keyword")
    assert done.returncode == 0, done.stderr
    assert "labelled by their own tags" in done.stdout
    assert not site.paths


def test_a_dry_run_of_the_studys_models_on_a_dump(site, run, tmp_path):
    (tmp_path / "dump.json").write_text(json.dumps(site.entries))
    with FakeProviders() as providers:
        done = run(
            site, "--dump", tmp_path / "dump.json", "--study-models", "--dry-run", **providers.environment
        )
    assert (done.returncode, done.stderr.count("are not cached")) == (0, 4)
    assert not providers.requests
    assert not any("/api/" in path for path in site.paths)


def test_a_download_resumes_and_gives_the_corpus(site, example, sample, tmp_path):
    arcanum, inputs = example
    site.interfere = lambda path: Reply({}, 503) if path == "/api/entry/18/" else None
    with pytest.raises(entitag.EntitagError, match="run again"):
        arcanum.download_entries(arcanum.Site(site.url, tmp_path))
    received = set(site.paths) - {"/api/entry/18/", "/api/entry/999999/"}
    site.paths.clear()
    site.interfere = lambda path: Reply({}, 429, {"Retry-After": "1"}) if len(site.paths) == 3 else None
    arcanum.save(tmp_path / "dump.json", arcanum.download_entries(arcanum.Site(site.url, tmp_path)))
    assert not received.intersection(site.paths)

    types = inputs.read_types(inputs.study_file(arcanum.Site(site.url, tmp_path), inputs.TAG_TYPES))
    corpus = inputs.read_dump(tmp_path / "dump.json", types)
    assert [text.split() for text in corpus.texts] == [text.split() for text in sample.texts]
    assert corpus.tags == [sorted(tags) for tags in sample.tags]


def test_a_shortfall_is_reported(site, example, tmp_path, capsys):
    site.interfere = lambda path: Reply({}, 404) if path == "/api/entry/4/" else None
    entries = example[0].download_entries(example[0].Site(site.url, tmp_path))
    assert len(entries) == len(site.entries) - 1
    assert f"1 of the {len(site.entries)} entries could not be found" in capsys.readouterr().err


def test_requests_keep_their_distance(site, example, tmp_path):
    arrivals = []
    site.interfere = lambda path: arrivals.append(time.monotonic())
    polite = example[0].Site(site.url, tmp_path, delay=0.05)
    for number in (1, 2, 3):
        polite.get(f"api/entry/{number}/", f"{number}.json")
    assert min(later - earlier for earlier, later in pairwise(arrivals)) >= 0.05


def test_cosmere_through_arcanum(corpora, run):
    files = {
        "tag_classifications.json": json.loads((corpora / "wob-tag-types.json").read_bytes()),
        "disambiguation_ground_truth.json": json.loads((corpora / "wob-disambiguation.json").read_bytes()),
    }
    with (
        FakeArcanum(entitag.read_corpus(corpora / "cosmere.jsonl.gz"), files) as site,
        FakeProviders() as providers,
    ):
        done = run(site, "--embedder", "openai", "--method", "keyword", **providers.environment)
    assert "All 9,610 entries are here" in done.stderr
    assert "3,121 tagged entries, 353 entities" in done.stdout
    assert "== Rankings" in done.stdout
