"""The embedders that run on this machine, with real models."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from loopback import Loopback, Reply

from entitag import EmbeddingError, get_embedder
from entitag.embedding.contract import check_embedder
from entitag.embedding.local.seen import write_seen
from entitag.embedding.local.sources import ENGLISH, Repository

TEXTS = ["An otter swims upstream.", "Otters swim in rivers.", "Bond prices fell again."]


@pytest.fixture
def folder(tmp_path):
    """A copy of the default model."""
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    for file in (source := Repository(ENGLISH)).files:
        shutil.copy(source.path(file), tmp_path / "model" / file)
    return tmp_path / "model"


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["local", "sentence-transformers"])
def test_contract(name):
    check_embedder(name)


def test_a_vector_is_the_same_to_the_bit_in_any_company(tmp_path, monkeypatch):
    among_others = get_embedder("local").embed([*map(str, range(100)), TEXTS[0]])[-1]
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "other"))
    assert np.array_equal(get_embedder("local").embed(TEXTS[:1])[0], among_others)


def test_the_defaults_cache_key_never_changes():
    assert get_embedder("local").fingerprint == "1605cc8fab6b4e595ee0b93358842155"


def test_chunks_hold_every_token():
    chunker = get_embedder("local").sentence_model.chunker
    chunks = chunker.chunks("river " * 300 + "bank")
    assert [len(chunk) for chunk in chunks] == [152, 153]
    assert [chunks[-1][0], *chunks[-1][-2:]] == chunker.chunks("bank")[0]


def test_other_languages_get_the_multilingual_model():
    dog, same, other = get_embedder("local", "de").embed(
        ["Der Hund bellt.", "The dog barks.", "Die Börse fällt."]
    )
    assert dog @ same > 0.9 > 0.3 > dog @ other


def test_all_ways_to_run_minilm_agree(tmp_path):
    on_torch = get_embedder("sentence-transformers:all-MiniLM-L6-v2")
    expected = on_torch.encoder.encode(TEXTS)
    on_torch.encoder.save(str(tmp_path / "saved"))
    saved = str(tmp_path / "saved")
    assert get_embedder(saved).provider == "sentence-transformers"
    for name in ("local", f"local:{on_torch.model}", f"local:{saved}", saved):
        assert (get_embedder(name).embed(TEXTS) * expected).sum(axis=1).min() > 0.98, name


def test_a_folder_is_known_by_its_content(folder, tmp_path):
    embedder = get_embedder(str(folder))
    assert np.array_equal(embedder.embed(TEXTS), get_embedder("local").embed(TEXTS))
    assert not get_embedder(f"local:{shutil.copytree(folder, tmp_path / 'moved')}").uncached(TEXTS)

    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 6}))
    changed = get_embedder(str(folder)).embed(TEXTS)
    assert np.array_equal(changed, get_embedder("local?pooling=cls&max_tokens=6").embed(TEXTS))
    assert not np.allclose(changed, embedder.embed(TEXTS), atol=0.01)


@pytest.mark.parametrize("provider", ["local", "sentence-transformers"])
def test_a_tuned_folder_knows_its_texts(folder, provider):
    assert get_embedder(f"{provider}:{folder}").count_seen(TEXTS) == 0
    write_seen(folder, [TEXTS[0].upper() + " "])
    assert get_embedder(f"{provider}:{folder}").count_seen(TEXTS) == 1


@pytest.mark.parametrize("name", ["modle", "./modle", "model/typo", "/no/such", "~/no-such", "a/b/c"])
@pytest.mark.parametrize("provider", ["local", "sentence-transformers"])
def test_a_mistyped_folder_is_no_download(folder, monkeypatch, provider, name):
    monkeypatch.chdir(folder.parent)
    with pytest.raises(EmbeddingError, match="There is no folder"):
        get_embedder(f"{provider}:{name}")


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model_quantized.onnx"])
def test_a_damaged_model(folder, file):
    (folder / file).write_text("cut short")
    with pytest.raises(EmbeddingError, match="cannot be run"):
        get_embedder(str(folder)).embed(TEXTS)


def test_a_model_that_cannot_be_had(tmp_path):
    class Hub(Loopback):
        def answer(self, path, headers, body):
            return Reply({}, 403)

    with Hub() as hub:
        script = "import entitag; entitag.get_embedder('local').embed(['elm'])"
        settings = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_ETAG_TIMEOUT": "1500000000"}
        run = python(script, HF_ENDPOINT=hub.url, **settings)
    assert "name its folder" in run.stderr.splitlines()[-1]
    assert "HTTPStatusError" in run.stderr  # the hub was reached, despite a timeout of decades


def test_a_cached_run_loads_no_model_and_no_sdk():
    names = [
        "local",
        "local:sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers",
        "openai",
        "gemini",
    ]
    for name in names:
        get_embedder(name).embed(TEXTS)
    run = python(
        f"import sys, entitag; [entitag.get_embedder(name).embed({TEXTS}) for name in {names}];"
        "print(*sys.modules)"
    )
    heavy = {
        "onnxruntime",
        "huggingface_hub",
        "tokenizers",
        "torch",
        "openai",
        "cohere",
        "voyageai",
        "google.genai",
    }
    assert run.returncode == 0
    assert not heavy & set(run.stdout.split())
