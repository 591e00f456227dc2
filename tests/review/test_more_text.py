"""Files of release 0.2.0 find their entries although more text is read. `released/write.py` wrote them."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from entitag import Collection, Tagger, read_corpus
from entitag.review.audit import read_audit
from entitag.review.entry_finder import EntryFinder
from entitag.serving.learning import open_collection

RELEASED = Path(__file__).parent / "released"
DECIDED = ({9: ["otter"], 12: ["otter"]}, {13: ["otter"]})  # accepted and rejected, by position
BOTH = ["title", "comments"]


def copied(name, tmp_path):
    folder = shutil.copytree(RELEASED / name, tmp_path / name)
    return next(path for path in folder.glob("books*") if "decisions" not in path.name)


@pytest.fixture(params=["books", "numbered", "annif", "notes"])
def path(request, tmp_path):
    return copied(request.param, tmp_path)


def decided(collection):
    assert not collection.lost
    corpus = collection.corpus
    return tuple(
        {n: tags for n, tags in enumerate(own) if tags} for own in (corpus.accepted, corpus.rejected)
    )


def test_decisions(path):
    collection = Collection(path)
    assert collection.corpus.texts[12] != "Otter diary"  # all that 0.2.0 read
    assert decided(collection) == DECIDED


def test_decisions_on_notes_whose_inline_tags_were_text(tmp_path):
    collection = Collection(shutil.copytree(RELEASED / "inline", tmp_path / "inline") / "vault")
    assert decided(collection) == ({}, {row: ["heron"] for row in range(1, 5)})


def test_a_filled_in_suggestions_file(path):
    assert decided(Collection(path, False, more_decisions=path.with_name("suggestions.csv"))) == DECIDED


def test_an_audit_sample(path):
    found = EntryFinder(read_corpus(path)).find(read_audit(path.with_name("audit.csv")).asked)
    assert sorted(map(list, found.values())) == [[row] for row in range(9, 15)]


def test_the_fingerprint_of_the_settings(path):
    (log := path.with_name("books.decisions.jsonl")).unlink()
    assert list(Collection(path.rename(path.with_stem("renamed"))).source.log.files.values()) == [log]


def test_a_model_sees_the_text_that_it_was_fitted_on(path, cli):
    tagger = Tagger.load(RELEASED / "model.entitag")
    expected = json.loads((RELEASED / "ranked.json").read_text())
    assert [
        [[name, round(p, 3)] for name, p in own] for own in tagger.rank(read_corpus(path), 0.2)
    ] == expected

    output = path.with_name("tags.csv")
    assert cli("tag", RELEASED / "model.entitag", path, "--threshold", 0.2, "-o", output).exit_code == 0
    del expected[13]  # its tag was rejected
    assert list(pd.read_csv(output).entity) == [name for own in expected for name, _ in own]
    assert len(open_collection(tagger, path).corpus) == 15


@pytest.mark.parametrize("name", ["books", "numbered"])
def test_old_and_new_decisions_when_more_columns_are_named(name, tmp_path):
    path = copied(name, tmp_path)
    Collection(path).accept("11", "heron")
    Collection(path).reject("15", "lynx")
    Collection(path, text_columns=BOTH).accept("12", "lynx")
    expected = DECIDED[0] | {10: ["heron"], 11: ["lynx"]}, DECIDED[1] | {14: ["lynx"]}
    assert decided(Collection(path, text_columns=BOTH)) == decided(Collection(path)) == expected


@pytest.mark.parametrize("columns", [(), BOTH])
def test_after_sorting_and_a_new_column(tmp_path, columns):
    path = copied("books", tmp_path)
    pd.read_csv(path)[::-1].assign(shelf="A").to_csv(path, index=False)
    expected = {5: ["otter"], 2: ["otter"]}, {1: ["otter"]}
    assert decided(Collection(path, text_columns=columns)) == expected


def test_a_decision_does_not_move_to_an_entry_that_holds_its_text_as_a_part(tmp_path):
    rows = ["id,title,abstract,tags", "a,Otters,,", "x,Otters,A long study,", "k,Herons,,heron"]
    (path := tmp_path / "a.csv").write_text("\n".join(rows))
    Collection(path).accept("a", "otter")
    path.write_text("\n".join([rows[0], *rows[2:]]))
    assert Collection(path).corpus.tags == [[], ["heron"]]


def test_a_renamed_note_keeps_its_decision(tmp_path):
    path = copied("notes", tmp_path)
    Collection(path).accept(Collection(path).corpus.ids[10], "heron")
    sorted(path.iterdir())[10].rename(path / "11 Another name.md")
    assert Collection(path).corpus.tags[10] == ["heron"]
