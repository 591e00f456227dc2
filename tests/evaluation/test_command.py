import json

import numpy as np
import pytest
from evaluation_support import WordCounts, field_notes

from entitag.corpus.tables import write_table

KEYS = {"tag_f1", "precision", "recall", "macro_f1", "map_entry", "map_entity", "threshold"} | {
    prefix + name
    for prefix in ("", "augmented_")
    for name in ("edge_f1", "edge_precision", "edge_recall", "novel_edges", "weight_correlation")
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    corpus = field_notes()
    monkeypatch.chdir(tmp_path)
    write_table("notes.csv", ["id", "text", "tags"], zip(corpus.ids, corpus.texts, corpus.tags, strict=True))
    np.savez("notes.npz", ids=corpus.ids, vectors=WordCounts().embed(corpus.texts))


def test_it_prints_a_table_and_writes_json_and_a_report(cli, tmp_path):
    command = "evaluate notes.csv --vectors notes.npz --method kmeans --method keyword --folds 3"
    run = cli(*command.split(), "--json", "out.json", "--report", "out.html")
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert [result["method"] for result in results] == ["kmeans", "keyword"]
    for result in results:
        assert result["mean"].keys() >= KEYS
        assert [values.keys() for values in result["rounds"]] == [result["mean"].keys()] * 3
        assert f"{result['mean']['tag_f1']:.3f}" in run.stdout
    assert "is better than" in run.stdout
    assert "Tagging report" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_the_default_method_is_learned(cli):
    assert " learned " in cli("evaluate", "notes.csv", "--embedder", "none", "--round", 0).stdout


def test_a_dry_run_evaluates_nothing(cli, tmp_path):
    run = cli("evaluate", "notes.csv", "--vectors", "notes.npz", "--dry-run", "--json", "out.json")
    assert (run.exit_code, run.stdout) == (0, "")
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--json notes.csv", "already uses that file"),
        ("--report notes.npz", "already uses that file"),
        ("--json out --report out", "already uses that file"),
        ("--folds 91", "91 folds"),
    ],
)
def test_bad_options_get_a_message(cli, options, message):
    run = cli("evaluate", "notes.csv", "--vectors", "notes.npz", *options.split())
    assert run.exit_code == 1
    assert message in run.stderr
