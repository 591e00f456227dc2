"""Services, hubs and systems as they really behave."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from fake_providers import MODELS, vector_of
from loopback import Reply

from entitag import EmbeddingError, ModelFileError, Tagger, get_embedder
from entitag._util.files import atomic_path
from entitag.cli.options.embedder import announce_cost
from entitag.embedding.cache import VectorCache
from entitag.embedding.local.onnx_embedder import CONTENTS
from entitag.embedding.local.sentence_model import content_digest
from entitag.tagging.recorded_embedder import RecordedEmbedder

TEXTS = [f"note {number} {'on otters ' * 20}" for number in range(300)]


@pytest.mark.parametrize(
    ("provider", "status", "message"),
    [
        ("openai", 413, "batch size 128 > maximum allowed batch size 32"),
        ("openai", 429, "Request too large for the model on tokens per min (TPM): Limit 30000"),
        ("voyage", 429, "You will have reduced rate limits of 3 RPM and 10K TPM."),
        ("cohere", 413, ""),
        ("gemini", 413, ""),
    ],
)
def test_a_request_that_is_too_large_is_split_and_stays_small(server, waits, provider, status, message):
    server.interfere = lambda request: request.error(status, message) if len(request.texts) > 32 else None
    assert np.allclose(get_embedder(provider).embed(TEXTS), list(map(vector_of, TEXTS)), atol=1e-6)
    assert sum(len(request.texts) > 32 for request in server.requests) == 2
    assert waits == []


def test_rate_limits_do_not_use_up_the_tries_for_faults(server, waits):
    statuses = [429] * 5 + [503]
    server.interfere = lambda request: request.error(statuses.pop(0)) if statuses else None
    assert get_embedder("openai").embed(["elm"]).shape == (1, 16)


def test_a_reply_without_indices_goes_by_position(server):
    server.interfere = lambda r: Reply(
        {"data": [{"embedding": vector_of(text).tolist()} for text in r.texts]}
    )
    for provider in ("openai", "voyage"):
        assert np.allclose(get_embedder(provider).embed(["elm", "oak"])[1], vector_of("oak"))


@pytest.mark.parametrize(
    ("status", "fields", "cause"),
    [
        (503, {"headers": {"Retry-After": "3600"}}, "is unavailable, and asks to wait 60 minutes"),
        (403, {"code": "model_not_found"}, "does not let this key use this model"),
        (413, {}, "even one text too large"),
    ],
)
def test_the_real_cause_is_named(server, status, fields, cause):
    server.interfere = lambda request: request.error(status, **fields)
    with pytest.raises(EmbeddingError, match=cause):
        get_embedder("openai").embed(["elm", "oak"])


def test_geminis_other_tasks(server):
    for task in ("CLASSIFICATION", "CLUSTERING"):
        get_embedder(f"gemini?input_type={task}").embed(["elm"])
    assert server.texts == ["task: classification | query: elm", "task: clustering | query: elm"]


def test_a_server_that_cuts_texts_never_does_so_silently(server, monkeypatch):
    def cutting(request):
        return Reply({"data": [{"embedding": vector_of(text[:256]).tolist()} for text in request.texts]})

    server.interfere, text = cutting, "Otters swim in the weir. " * 40
    monkeypatch.setitem(MODELS, "house-model", (256, np.inf))
    with pytest.raises(EmbeddingError, match=r"cuts a text.*max_tokens=256"):
        get_embedder("openai:house-model").embed([text])
    assert get_embedder("openai:house-model").uncached([text]) == [text]
    for name in ("openai:house-model?max_tokens=256", "openai:all-minilm"):
        assert not np.allclose(*get_embedder(name).embed([text, text + "A heron."]))


@pytest.mark.parametrize("model", CONTENTS)
def test_the_default_models_are_known_by_their_files(model):
    assert content_digest(get_embedder(f"local:{model}").source, None, None) == CONTENTS[model]


def test_a_model_that_was_fitted_with_local_tags_from_a_downloaded_folder(sample, tmp_path):
    source, folder = get_embedder("local").source, tmp_path / "minilm"
    for file in source.files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.path(file), folder / file)
    (folder / "README.md").write_text("More files change nothing.")
    Tagger().fit(sample).save(tmp_path / "model")
    expected = Tagger.load(tmp_path / "model").rank(sample.texts[:5])
    assert Tagger.load(tmp_path / "model", str(folder)).rank(sample.texts[:5]) == expected
    as_in_format_1 = replace(RecordedEmbedder.of(get_embedder("local")), content=None)
    assert as_in_format_1.restore(str(folder)).source.folder == folder
    with pytest.raises(ModelFileError, match="other vectors"):
        as_in_format_1.restore(f"local:{folder}?pooling=cls")


def test_a_revision_in_the_hubs_cache_needs_no_network(tmp_path):
    source, revision = get_embedder("local").source, "1" * 40
    for file in source.files:
        (path := tmp_path / "hub/models--some--model/snapshots" / revision / file).parent.mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(source.path(file), path)
    script = (
        f"import entitag; print(entitag.get_embedder('local:some/model@{revision}').embed(['elm']).shape)"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert subprocess.check_output([sys.executable, "-c", script], env=offline, text=True) == "(1, 384)\n"


def test_as_on_windows_an_open_database_cannot_be_deleted(monkeypatch):
    def rmtree(folder, really=shutil.rmtree):
        assert not [file for file in psutil.Process().open_files() if Path(file.path).parent == folder]
        really(folder)

    (embedder := get_embedder("openai")).embed(["elm"])
    monkeypatch.setattr(shutil, "rmtree", rmtree)
    VectorCache(embedder.fingerprint).clear()
    assert embedder.uncached(["elm"]) == ["elm"]


def test_as_on_windows_nothing_is_renamed_onto_a_folder(monkeypatch, tmp_path):
    def rename(source, target, really=os.replace):
        assert not Path(target).is_dir()
        really(source, target)

    monkeypatch.setattr(os, "replace", rename)
    (tmp_path / "tuned").mkdir()
    with atomic_path(tmp_path / "tuned") as draft:
        (draft / "weights").mkdir(parents=True)
    assert (tmp_path / "tuned/weights").exists()


def test_announcing_a_cost_keeps_no_texts(monkeypatch):
    def peak(n):
        tracemalloc.start()
        announce_cost([embedder], (f"{number} {TEXTS[0]}" for number in range(n)), dry_run=False)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    monkeypatch.setattr("entitag.cli.options.embedder.TEXTS_AT_ONCE", 200)
    (embedder := get_embedder("openai")).embed(["elm"])
    assert peak(5000)[0] < 2 * peak(500)[0]
