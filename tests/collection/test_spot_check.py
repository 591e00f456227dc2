"""The spot check, from Python and through a spreadsheet, and the audits that follow it."""

import numpy as np
import pytest
from evaluation_support import Naming, field_notes

from entitag import Collection, InputError, read_corpus
from entitag.review.audits import audits, open_audit
from entitag.review.decisions import Decision, NameSubject

N_TAGGED = 200


@pytest.fixture(scope="module")
def notes():
    return field_notes(1000)


@pytest.fixture
def truth(notes):
    return dict(zip(notes.ids, notes.tags, strict=True))


@pytest.fixture
def path(notes, table, tmp_path):
    entries = enumerate(zip(notes.ids, notes.texts, notes.tags, strict=True))
    rows = [
        {"id": id, "text": text, "tags": ";".join(tags) * (n < N_TAGGED)} for n, (id, text, tags) in entries
    ]
    return table(tmp_path / "notes.csv", rows).path


def collection_at(path, seed=0):
    return Collection(path, embedder="none", method=Naming(), random_state=seed)


def answer(collection, table, is_right):
    frame = table.to_pandas()
    frame["decision"] = list(map(is_right, frame.id, frame.entity, strict=True))
    collection.decide(frame)
    return frame


def new_suggestions(collection):
    return collection.suggest().to_pandas().query("kind == 'new'")


def test_the_checks_give_the_precision_and_correct_later_probabilities(path, truth):
    def is_right(id, entity):
        return entity in truth[id] and list(truth).index(id) % 2 == 0

    collection = collection_at(path)
    with pytest.raises(InputError, match=r"spot_check\(\)"):
        collection.precision()
    before = new_suggestions(collection)
    real = np.mean(list(map(is_right, before.id, before.entity, strict=True)))
    assert list(collection.spot_check(5).to_pandas().id) == list(collection.spot_check().to_pandas().id[:5])
    checked = answer(collection, collection.spot_check(), is_right)

    precision = collection_at(path).precision()
    assert (precision.checked, precision.n_suggestions) == (60, len(before))
    assert precision.share == checked.decision.mean()
    assert precision.low < real < precision.high < precision.low + 0.3
    cut = checked.probability.median()
    assert collection.precision(cut).checked == (checked.probability >= cut).sum()
    with pytest.warns(UserWarning, match="says nothing of"):
        assert collection.precision(0.001) == precision

    after = new_suggestions(collection)
    assert before.probability.mean() - real > 0.3
    assert abs(after.probability.mean() - real) < 0.15
    assert len(after) > 0.8 * len(before)

    more = answer(collection, collection.spot_check(), is_right)
    assert not set(zip(more.id, more.entity, strict=True)) & set(zip(checked.id, checked.entity, strict=True))
    assert collection.precision().checked == 120
    collection.spot_check(new=True)
    assert collection.precision().checked == 0


def test_a_check_that_is_passed_over_counts_as_wrong(path):
    collection = collection_at(path)
    frame = collection.spot_check(10).to_pandas()
    for row in (0, 1, 4):
        collection.accept(frame.id[row], frame.entity[row])
    assert (collection.precision().right, collection.precision().checked) == (3, 5)
    collection.undo()
    assert (collection.precision().right, collection.precision().checked) == (2, 2)


def test_what_is_verified_comes_from_the_sample_and_is_marked_as_the_models(path):
    collection = collection_at(path)
    drawn = new_suggestions(collection)
    answer(collection, collection.spot_check(8), lambda *_: True)
    with pytest.warns(UserWarning, match=r"vouch for no set at 80%.*about \d+ more would"):
        assert collection.accept_verified(0.8) == 0
    answer(collection, collection.spot_check(142), lambda *_: True)
    assert collection_at(path, seed=1).accept_verified(0.8) == len(drawn) - 150

    corpus = collection.corpus
    accepted = {(id, tag) for id, tags in zip(corpus.ids, corpus.automatic, strict=True) for tag in tags}
    assert accepted < set(zip(drawn.id, drawn.entity, strict=True))
    collection.undo()
    assert collection.corpus.automatic is None


def test_poor_checks_say_that_more_will_not_help_and_accept_above_does_as_told(notes):
    rows = [
        {"text": text, "tags": tags * (n < N_TAGGED)}
        for n, (text, tags) in enumerate(zip(notes.texts, notes.tags, strict=True))
    ]
    collection = Collection(rows, embedder="none", method=Naming())
    answer(collection, collection.spot_check(), lambda *_: False)
    with pytest.warns(UserWarning, match="More are unlikely to"):
        assert collection.accept_verified(0.9) == 0
    assert collection.accept_above(0.01) == sum(map(len, collection.corpus.automatic)) > 100


def test_through_a_spreadsheet(cli, path, table):
    sheet, fitting = table(path.with_name("checks.csv")), ["--embedder", "none", "--method", "keyword"]
    assert "Answer a spot check first" in cli("export", path, "--verified=0.9", "-o", sheet.path).stderr
    assert "a forecast of" in cli("suggest", path, *fitting, "-o", path.with_name("s.csv")).stderr
    cli("audit", path, "--spot-check", "--sample-size=150", *fitting, "-o", sheet.path)
    sheet.write([row | {"decision": "yes"} for row in sheet.read()])
    assert "100%, checked (150 of 150 were right" in cli("audit", path, "--estimate", sheet.path).stdout
    cli("review", path, sheet.path, "--import")
    assert "150 of 150" in cli("suggest", path, *fitting, "-o", path.with_name("s.csv")).stderr

    result = cli("export", path, "--verified=0.9", "-o", output := path.with_name("out.csv"))
    assert "at least 90% of them are right, with 90% confidence" in result.stderr
    assert sum(map(len, read_corpus(output).automatic)) == Collection(path).precision().n_suggestions - 150


def test_every_audit_is_kept_follows_a_merge_and_can_be_ended(cli, path, table, truth):
    sheet, draw = table(path.with_name("a.csv")), ["audit", path, "--embedder=none", "--sample-size=30", "-o"]
    cli(*draw, sheet.path)
    sheet.write([r | {"decision": r["entity"] in [*truth[r["id"]], "(nothing else)"]} for r in sheet.read()])
    cli("review", path, sheet.path, "--import")
    figures = cli("audit", path).stdout
    assert figures.startswith("Audit 1: From 30 of the 800 untagged entries")

    journal = Collection(path).journal
    journal.record([Decision(NameSubject(journal.entities.names[0], "another name"), "accept")])
    cli(*draw, path.with_name("b.csv"))
    assert cli("audit", path).stdout == f"{figures}Audit 2: no entry is finished.\n"
    assert "Audit 2, ended" in cli("audit", path, "--end").stdout
    assert open_audit(Collection(path).journal) is None


def test_the_audit_that_the_last_release_kept_is_still_open(cli, path):
    cli("audit", path, "--embedder=none", "--no-decisions", "-o", path.with_name("notes.audit.jsonl"))
    journal = Collection(path).journal
    assert [len(audit.entries) for audit in audits(journal)] == [100]
    assert open_audit(journal) is not None
