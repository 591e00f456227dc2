import json

import pytest
from hypothesis import given, strategies as st
from review_support import append_to_log, journal_of

from entitag import Corpus, InputError, read_corpus
from entitag.review import apply_decisions, read_decisions
from entitag.review.decisions import Decision, EdgeSubject, TagSubject
from entitag.review.feedback import edge_verdicts
from entitag.review.identity import EntryRef

NOTES = Corpus(
    ["1", "2"], ["An otter swims past the old mill.", "Herons nest in tall trees."], [[], ["heron"]]
)


def on(corpus, row, entity, verdict="accept"):
    return Decision(TagSubject(EntryRef.of(corpus, row), entity), verdict)


def tags_after(decisions, corpus):
    return journal_of(corpus, decisions).reviewed().tags


def test_decisions_become_tags_but_not_curated_ones(tmp_path):
    log = tmp_path / "log.jsonl"
    append_to_log(log, [on(NOTES, 0, "otter"), on(NOTES, 0, "mill", "reject"), on(NOTES, 0, "river", "skip")])
    append_to_log(
        log,
        [on(NOTES, 1, "heron")._replace(curated=True), on(NOTES, 1, "tree"), on(NOTES, 1, "tree", "reject")],
    )
    corpus = apply_decisions(NOTES, log)
    assert (corpus.tags, corpus.accepted) == ([["otter"], ["heron"]], [["otter"], []])
    assert corpus.rejected == [["mill"], ["tree"]]
    assert corpus.curated() == NOTES

    append_to_log(log, [on(NOTES, 1, "tree", "undo")])
    assert apply_decisions(NOTES, log).tags[1] == ["heron", "tree"]


def test_when_the_curator_later_adds_the_tags_to_the_corpus():
    decisions = [on(NOTES, 0, "otter"), on(NOTES, 0, "mill", "reject")]
    later = Corpus(NOTES.ids, NOTES.texts, [["otter", "mill"], []])
    corpus = journal_of(later, decisions).reviewed()
    assert (corpus.tags[0], corpus.accepted[0], corpus.rejected[0]) == (["otter", "mill"], ["otter"], [])


def test_a_file_in_format_1_opens(tmp_path):
    entry = {"id": "9", "digest": "108fd7997dd7", "fingerprint": "", "opening": ""}
    common = {"format": "entitag-decision", "version": 1, "via": "page", "time": "2027-01-02T10:00:00+00:00"}
    lines = [
        {"verdict": "accept", "entity": "otter", "entry": entry},
        {"verdict": "reject", "edge": ["a", "b"]},
    ]
    log = tmp_path / "log.jsonl"
    log.write_text("".join(json.dumps(common | line) + "\n" for line in lines))
    assert apply_decisions(NOTES, log).accepted == [["otter"], []]
    assert edge_verdicts(journal_of(NOTES, read_decisions(log))) == {("a", "b"): False}

    log.write_text(log.read_text().replace('"version": 1', '"version": 4'))
    with pytest.raises(InputError, match=r"line 1.*format 4.*format 3"):
        read_decisions(log)


@pytest.mark.parametrize(("cut", "kept"), [(1, 3), (30, 2)])
def test_a_line_cut_short_costs_no_other(tmp_path, cut, kept):
    log = tmp_path / "log.jsonl"
    append_to_log(log, [on(NOTES, 0, "otter")])
    append_to_log(log, [on(NOTES, 0, "mill")])
    log.write_bytes(before := log.read_bytes()[:-cut])
    assert len(read_decisions(log)) == kept - 1
    append_to_log(log, [Decision(EdgeSubject("a", "b"), "accept")])
    assert len(read_decisions(log)) == kept
    assert log.read_bytes().startswith(before)


def test_a_damaged_line_is_named(tmp_path):
    log = tmp_path / "log.jsonl"
    append_to_log(log, [on(NOTES, 0, "otter")])
    log.write_text(log.read_text() + "<<<<<<< merge\n")
    with pytest.raises(InputError, match="line 2"):
        read_decisions(log)


@given(st.permutations(range(6)))
def test_without_ids_a_decision_follows_its_entry(order):
    rows = [{"text": text, "shelf": str(shelf)} for shelf, text in enumerate("aabcde")]
    corpus = read_corpus(rows[:4])
    decisions = [on(corpus, 1, "otter"), on(corpus, 2, "heron")]
    expected = [{1: ["otter"], 2: ["heron"]}.get(row, []) for row in order]
    assert tags_after(decisions, read_corpus([rows[row] for row in order])) == expected


def test_with_ids_a_decision_survives_an_edit_and_new_ids():
    decisions = [on(NOTES, 0, "otter")]
    edited = Corpus(NOTES.ids, ["An otter swam past the mill, twice.", NOTES.texts[1]], [[], []])
    assert tags_after(decisions, edited) == [["otter"], []]
    assert tags_after(decisions, Corpus(NOTES.ids, NOTES.texts[::-1], [[], []])) == [[], ["otter"]]


def test_a_decision_does_not_pass_to_a_stranger_with_the_same_id():
    other = Corpus(["1"], ["Minutes of the budget meeting."], [[]])
    journal = journal_of(other, [on(NOTES, 0, "otter")])
    assert journal.reviewed().tags == [[]]
    assert [tag.entity for tag in journal.lost] == ["otter"]
