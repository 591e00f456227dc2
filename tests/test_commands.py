"""`fit`, `tag` and `suggest`, as a user runs them."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import entitag


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def model(cli, sample_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "myths.entitag"
    assert cli("fit", sample_path, "-o", path).exit_code == 0
    return path


def test_tag_writes_what_the_library_predicts(cli, model, tmp_path):
    texts = {"007": "Heracles wrestled the river.", "b": "", "c": "Zeus and Hera quarrelled."}
    (tmp_path / "new.jsonl").write_text(
        "".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in texts.items())
    )
    assert cli("tag", model, tmp_path / "new.jsonl", "-o", tmp_path / "tags.jsonl").exit_code == 0
    rows = [json.loads(line) for line in (tmp_path / "tags.jsonl").read_text().splitlines()]
    predicted = entitag.Tagger.load(model).predict(texts.values())
    expected = [(entry, tag) for entry, tags in zip(texts, predicted, strict=True) for tag in tags]
    assert [(row["id"], row["entity"]) for row in rows] == expected
    assert expected[0] == ("007", "Heracles")


def test_tag_leaves_out_excluded_entities(cli, model, sample_path, tmp_path):
    cli("tag", model, sample_path, "--exclude", "Zeus", "-o", tmp_path / "tags.csv")
    entities = {row["entity"] for row in rows_of(tmp_path / "tags.csv")}
    assert "Hera" in entities
    assert "Zeus" not in entities


def test_suggest_lists_only_new_tags(cli, sample, sample_path, tmp_path):
    assert cli("suggest", sample_path, "-o", tmp_path / "s.csv", "--threshold", 0.3).exit_code == 0
    rows, tags_of = rows_of(tmp_path / "s.csv"), dict(zip(sample.ids, sample.tags, strict=True))
    assert {row["kind"] for row in rows} == {"new", "missing"}
    assert all(row["entity"] not in tags_of[row["id"]] and float(row["probability"]) >= 0.3 for row in rows)


def test_precomputed_vectors_serve_fit_and_tag(cli, sample, sample_path, tmp_path):
    vectors, model = tmp_path / "vectors.npz", tmp_path / "model"
    np.savez(vectors, ids=sample.ids, vectors=entitag.get_embedder("local").embed(sample.texts))
    assert cli("fit", sample_path, "--vectors", vectors, "-o", model).exit_code == 0
    assert "--vectors FILE" in cli("tag", model, sample_path, "-o", tmp_path / "tags.csv").output
    assert cli("tag", model, sample_path, "--vectors", vectors, "-o", tmp_path / "tags.csv").exit_code == 0
    assert len(rows_of(tmp_path / "tags.csv")) > 200


@pytest.mark.parametrize("command", ["fit", "suggest", "tag"])
def test_no_command_overwrites_its_input(cli, model, sample_path, tmp_path, command):
    corpus = shutil.copy(sample_path, tmp_path / "corpus.csv")
    (link := tmp_path / "link.csv").symlink_to(corpus)
    result = cli(command, *[model] * (command == "tag"), corpus, "-o", link)
    assert result.exit_code == 1
    assert "already uses that file" in result.output
    assert corpus.read_bytes() == sample_path.read_bytes()


def test_a_broken_line_late_in_the_input_leaves_no_output(cli, sample_path, tmp_path):
    cli("fit", sample_path, "--embedder", "none", "-o", tmp_path / "model")
    (tmp_path / "new.jsonl").write_text('{"text": "Zeus"}\n' * 4500 + "{oops\n")
    result = cli("tag", tmp_path / "model", tmp_path / "new.jsonl", "-o", tmp_path / "tags.csv")
    assert "line 4501" in result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "new.jsonl"]


def test_a_terminated_run_leaves_no_output(cli, sample_path, tmp_path):
    cli("fit", sample_path, "--embedder", "none", "-o", tmp_path / "model")
    (tmp_path / "new.jsonl").write_text('{"text": "Zeus and Hera"}\n' * 300_000)
    command = [sys.executable, "-m", "entitag", "tag", "model", "new.jsonl", "-o", "tags.csv"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".tags*")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "new.jsonl"]


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from entitag.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'scipy', 'sklearn', 'onnxruntime', 'torch'} & set(sys.modules)"
    )
    assert "suggest" in subprocess.check_output([sys.executable, "-c", script], text=True)
