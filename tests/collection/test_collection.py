"""`Collection`, as a curator's script uses it."""

import subprocess
import sys

import nbformat
import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient

from entitag import Collection, Entity, InputError, Tagger, read_corpus
from entitag.collection.collection import TAGGER_OPTIONS

ROWS = [
    {"id": 7, "text": "An otter swims.", "tags": ["otter"]},
    {"id": 8, "text": "A heron waits.", "tags": []},
    {"id": 9, "text": "A lynx sleeps.", "tags": []},
]
HERON = Entity("heron", ("grey heron",), uri="http://example.org/heron")


def tags_of(collection):
    return collection.to_columns()["tags"]


def pairs(suggestions):
    return {(s.id, s.entity) for entry in suggestions for s in entry}


def test_scripts_and_commands_see_each_others_decisions(cli, myths):
    collection = Collection(myths, embedder="none")
    first, second, *_ = sorted(pairs(collection.suggest()))
    collection.reject(*first)
    (typed := myths.with_name("typed.csv")).write_text("id,entity,decision\n{},{},no\n".format(*second))
    cli("review", myths, typed, "--import")
    cli("suggest", myths, "--embedder", "none", "-o", output := myths.with_name("out.csv"))

    written = pd.read_csv(output, dtype=str)
    assert set(zip(written.id, written.entity, strict=True)) == pairs(collection.suggest())
    assert not {first, second} & pairs(collection.suggest(threshold=0))
    collection.undo()
    assert {first, second} & pairs(Collection(myths, embedder="none").suggest()) == {second}


def test_an_entity_goes_by_its_name_alias_or_uri():
    for name in ("HERON", "grey heron", "http://example.org/heron"):
        collection = Collection(ROWS, vocabulary=[HERON])
        collection.accept(8, name)
        assert tags_of(collection) == [["otter"], ["heron"], []]


def test_a_new_name_becomes_an_entity_unless_it_is_nearly_known():
    collection = Collection(ROWS, exclude="weir")
    collection.accept("9", "lynx")
    assert collection.vocabulary.names == ["lynx", "otter"]
    for name, message in [("oter", "Did you mean 'otter'"), ("weir", "excluded"), (" ", "cannot be named")]:
        with pytest.raises(InputError, match=message):
            collection.confirm("8", ["heron", name])
    collection.undo()
    assert (tags_of(collection), collection.vocabulary.names) == ([["otter"], [], []], ["otter"])
    with pytest.raises(InputError, match="no decision to take back"):
        collection.undo()
    collection.add_entity("potter")
    collection.accept("8", "potter")
    assert tags_of(collection)[1] == ["potter"]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="Did you mean 'embedder'"):
        Collection(ROWS, embeder="none")
    with pytest.raises(InputError, match="No entry has the id '70'"):
        Collection(ROWS).accept("70", "otter")
    with pytest.raises(InputError, match="no such file"):
        Collection("missing.csv")
    apart = {"vocabulary", "label_language", "judge", "judge_limit"}
    assert {*TAGGER_OPTIONS, *apart} == set(Tagger().get_params())


def test_confirm_replaces_the_tags_and_ends_the_suggestions(myths):
    collection = Collection(myths, embedder="none")
    entry_id = next(s.id for entry in collection.suggest() for s in entry if s.kind == "missing")
    collection.confirm(entry_id, "Io")
    assert collection.to_pandas().set_index("id").tags[entry_id] == ["Io"]
    assert entry_id not in {id for id, _ in pairs(collection.suggest(threshold=0))}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, iter])
def test_a_frames_decisions_stay_in_memory_unless_a_file_is_named(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collection = Collection(frame(ROWS))
    collection.accept(8, "heron")
    assert not list(tmp_path.iterdir())
    collection.export("out.csv")
    assert read_corpus("out.csv").tags == [["otter"], ["heron"], []]

    Collection(frame(ROWS), decisions="kept.jsonl").accept(9, "lynx")
    assert tags_of(Collection(frame(ROWS[::-1]), "kept.jsonl")) == [["lynx"], [], ["otter"]]


def test_the_settings_file_is_found_and_arguments_override_it(cli, table, tmp_path):
    path = table(tmp_path / "a.csv", [{"Notiz": "Ein Otter.", "Titel": "Tiere", "Wer": "otter|weir"}]).path
    cli("init", path, "--text-column=Notiz", "--tags-column=Wer", "--tag-separator=|", "--language=de")
    collection = Collection(path, text_columns="Titel")
    assert collection.to_columns() == {"id": ["1"], "text": ["Tiere"], "tags": [["otter", "weir"]]}
    assert collection.tagger.language == "de"


def test_an_edited_frame_of_suggestions_is_one_step(myths):
    collection = Collection(myths, embedder="none")
    before, table = tags_of(collection), collection.suggest().to_pandas()
    with pytest.raises(InputError, match="'decision'"):
        collection.decide(table)
    table["decision"] = [True, False, "accept", "Rejected", *[None] * (len(table) - 4)]
    with pytest.raises(InputError, match=r"row 3.*Did you mean 'Zeus'"):
        collection.decide(table.assign(entity=table.entity.where(table.index != 2, "Zues")))
    assert tags_of(collection) == before

    assert collection.decide(table) == 4
    known = dict(zip(collection.corpus.ids, collection.corpus.known(), strict=True))
    states = [known[row.id].state(row.entity) for row in table.head().itertuples()]
    assert states == ["accepted", "rejected", "accepted", "rejected", "none"]
    collection.undo()
    assert tags_of(collection) == before


def test_an_edited_frame_of_entries_accepts_and_rejects():
    collection = Collection(ROWS)
    frame = collection.to_pandas()
    frame["tags"] = [[], ["heron", "Otter"], "lynx; weir"]
    assert collection.decide(frame) == 5
    assert tags_of(collection) == [[], ["heron", "otter"], ["lynx", "weir"]]
    assert collection.decide(collection.to_polars()) == 0


def test_a_suggestions_file_can_be_handed_back_as_a_frame_or_a_path(cli, myths):
    cli("suggest", myths, "--embedder", "none", "-o", path := myths.with_name("out.csv"))
    frame, collection = pd.read_csv(path).assign(decision="yes"), Collection(myths)
    frame[2:3].to_csv(path, index=False)
    assert (collection.decide(frame[:2]), collection.decide(path), collection.decide(path)) == (2, 1, 0)
    assert sum(map(len, collection.corpus.accepted)) == 3


def test_ids_mean_what_was_last_shown(table, tmp_path):
    texts = ["An otter swims.", "A heron waits.", "A lynx sleeps."]
    file = table(tmp_path / "a.csv", [{"text": text, "tags": ""} for text in texts])
    collection = Collection(file.path)
    frame = collection.to_pandas().assign(tags=[["otter"], [], []])
    file.write([{"text": text, "tags": ""} for text in ["The weir.", *texts]])
    collection.accept("2", "heron")
    assert tags_of(collection) == [[], [], ["heron"], []]
    with pytest.raises(InputError, match="has another text now"):
        collection.decide(frame)


def test_scripts_that_run_at_once_lose_nothing(myths):
    script = "import sys, entitag; c = entitag.Collection(sys.argv[1])\n"
    script += "for id in c.corpus.ids[:40]: c.accept(id, sys.argv[2])"
    runs = [subprocess.Popen([sys.executable, "-c", script, myths, name]) for name in ("Xq", "Wyvv")]
    assert [run.wait() for run in runs] == [0, 0]
    assert all({"Xq", "Wyvv"} <= set(tags) for tags in tags_of(Collection(myths))[:40])


def test_evaluation_ignores_review_and_the_graph_follows_it(myths):
    collection = Collection(myths, embedder="none")
    before = collection.evaluate(rounds=[0]).best.to_dict()["mean"]["tag_f1"]
    for entry_id in collection.corpus.ids[:2]:
        collection.accept(entry_id, "Xq")
        collection.accept(entry_id, "Wyvv")
    assert collection.evaluate(rounds=[0]).best.to_dict()["mean"]["tag_f1"] == before
    assert collection.graph(curated_only=True).edges["Xq", "Wyvv"]["weight"] == 2
    assert "novel" in {kind for *_, kind in collection.graph().edges(data="kind")}


def test_it_shows_as_a_short_table(myths):
    collection = Collection(myths)
    assert repr(collection).startswith("myths.csv: 306 entries, 246 tagged")
    assert len(repr(collection)) < 2000
    assert "&lt;b&gt;" in Collection([{"text": "<b>"}])._repr_html_()


def test_the_example_notebook_runs(sample_path):
    notebook = nbformat.read(sample_path.with_name("finish_a_collection.ipynb"), 4)
    NotebookClient(notebook, resources={"metadata": {"path": sample_path.parent}}).execute()
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert all(len(data["text/plain"]) < 3000 for data in shown)
    assert any("<iframe" in data.get("text/html", "") for data in shown)
    assert shown[-1]["text/plain"].startswith("finished.csv: 306 entries")
