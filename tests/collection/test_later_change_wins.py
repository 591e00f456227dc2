"""Joined logs, a full disk, and exports that are edited or reviewed."""

import resource
import subprocess
import sys

import pytest

from entitag import Collection, read_corpus

TEXTS = ["An otter swims.", "A heron waits.", "A lynx sleeps."]


@pytest.fixture
def file(table, tmp_path):
    return table(tmp_path / "a.csv", [{"id": n, "text": text, "tags": ""} for n, text in enumerate(TEXTS)])


@pytest.fixture
def log(file):
    return file.path.with_suffix(".decisions.jsonl")


def tags_of(path):
    return Collection(path).corpus.tags


def in_bulk(collection, entity):
    journal = collection.journal
    journal.record([d for row in range(3) for d in journal.on_entry(row, {entity: "accept"}, "bulk")])


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize("ending", [b"\n", b"", b'\n{"format": "entitag-decision", "ver'])
def test_in_joined_files_the_later_decision_wins(file, log, tmp_path, order, ending):
    Collection(file.path).accept(2, "lynx")
    paths = [tmp_path / name for name in ("ann.jsonl", "bo.jsonl")]
    for path in paths:
        path.write_bytes(log.read_bytes())
    ann, bo = (Collection(file.path, path) for path in paths)
    ann.accept(0, "otter")
    bo.reject(0, "otter")
    bo.reject(1, "heron")
    ann.accept(1, "heron")
    watching = Collection(file.path)
    log.write_bytes(b"".join(path.read_bytes().rstrip() + ending for path in paths[order]))
    assert watching.corpus.tags == tags_of(file.path) == [[], ["heron"], ["lynx"]]


def test_a_step_that_is_cut_anywhere_stands_whole_or_not_at_all(file, log):
    Collection(file.path).accept(0, "otter")
    start = log.stat().st_size
    in_bulk(Collection(file.path), "wild")
    whole = log.read_bytes()
    for size in range(start, len(whole) - 1, 37):
        log.write_bytes(whole[:size])
        Collection(file.path).accept(1, "heron")
        assert tags_of(file.path) == [["otter"], ["heron"], []]


def test_a_step_that_fills_the_disk_leaves_the_log_as_it_was(file, log):
    Collection(file.path).accept(0, "otter")
    before = log.read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000))

    script = "import sys, entitag; entitag.Collection(sys.argv[1]).confirm(1, map(str, range(200)))"
    command = [sys.executable, "-c", script, file.path]
    assert b"cannot be written" in subprocess.run(command, preexec_fn=limit_files, capture_output=True).stderr
    assert log.read_bytes() == before


@pytest.fixture(params=["beside its source", "in place of its source", "without its review columns"])
def export(request, cli, file, table):
    """Export the collection, and give the file that the curator goes on with."""

    def export():
        cli("init", file.path)
        Collection(file.path).export(output := file.path.with_name("out.csv"))
        if request.param == "without its review columns":
            table(
                output, [{name: row[name] for name in ("id", "text", "tags")} for row in table(output).read()]
            )
        return table(output.replace(file.path) if request.param == "in place of its source" else output)

    return export


@pytest.mark.parametrize("columns", [["tags"], ["tags", "tags_from_review"]])
def test_a_tag_that_is_deleted_from_an_export_stays_deleted(file, export, columns):
    for row, entity in enumerate(["otter", "heron", "lynx"]):
        Collection(file.path).accept(row, entity)
    exported = export()
    exported.edit(1, **{name: "" for name in columns if name in exported.read()[0]})
    collection = Collection(exported.path)
    assert (collection.corpus.tags, collection.corpus.rejected[1]) == ([["otter"], [], ["lynx"]], ["heron"])
    assert not any(collection.corpus.curated().tags)

    collection.accept(1, "heron")
    assert tags_of(exported.path)[1] == ["heron"]
    collection.undo()
    collection.export(again := file.path.with_name("again.csv"))
    assert tags_of(again) == read_corpus(again).tags == [["otter"], [], ["lynx"]]


def test_most_tags_can_be_deleted_from_an_export_without_review_columns(file, table):
    Collection(file.path).accept(0, "otter")
    in_bulk(Collection(file.path), "wild")
    Collection(file.path).export(output := file.path.with_name("out.csv"), review_columns=False)
    table(output).write([row | {"tags": "otter" * (row["id"] == "0")} for row in table(output).read()])
    assert tags_of(output) == [["otter"], [], []]


def test_an_undo_reaches_what_was_exported(file, export):
    file.edit(2, tags="weir")
    Collection(file.path).confirm(2, ["lynx"])
    in_bulk(Collection(file.path), "wild")
    collection = Collection(export().path)
    assert collection.corpus.tags == [["wild"], ["wild"], ["lynx"]]
    collection.undo()
    assert collection.corpus.tags == [[], [], ["lynx"]]
    collection.undo()
    assert collection.corpus.tags == collection.corpus.curated().tags == [[], [], ["weir"]]
    assert not collection.corpus.confirmed


def test_decisions_that_an_export_never_held_are_not_taken_for_deleted(file, log, tmp_path, export):
    Collection(file.path, other := tmp_path / "other.jsonl").accept(0, "otter")
    Collection(file.path).accept(1, "heron")
    exported = export()
    Collection(exported.path).accept(2, "lynx")
    log.write_bytes(log.read_bytes() + other.read_bytes())
    assert tags_of(exported.path) == [["otter"], ["heron"], ["lynx"]]


def test_the_source_is_not_taken_for_its_export(file):
    Collection(file.path).accept(0, "otter")
    Collection(file.path).export(file.path.with_name("out.csv"))
    assert tags_of(file.path) == [["otter"], [], []]


def test_undoing_a_confirmation_keeps_what_an_export_had_before(file):
    Collection(file.path).accept(0, "otter")
    Collection(file.path).export(output := file.path.with_name("out.csv"))
    collection = Collection(output)  # which has a log of its own
    collection.confirm(0, ["otter"])
    collection.undo()
    assert collection.corpus.accepted[0] == ["otter"]


def test_a_confirmed_tag_that_is_deleted_from_the_source_stays_deleted(file):
    file.edit(0, tags="otter;weir")
    Collection(file.path).confirm(0, ["otter", "weir"])
    file.edit(0, tags="otter")
    assert tags_of(file.path)[0] == ["otter"]
