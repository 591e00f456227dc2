"""Aliases, merges and misspellings, in the corpus, the decisions and the export."""

import pytest

from entitag import Entity, Tagger, read_corpus
from entitag.review import apply_decisions, export_corpus
from entitag.review.decisions import Decision, NameSubject, TagSubject
from entitag.review.identity import EntryRef

RENAMED = [Entity("Heracles", ("Hercules", "the hero")), Entity("Perseus", ("the hero",))]


@pytest.fixture
def heroes(tmp_path):
    (path := tmp_path / "heroes.csv").write_text(
        "id,text,tags\n1,A lion.,hercules;Zeus\n2,A hydra.,\n3,A boar.,the hero\n"
    )
    return path


def test_an_alias_of_one_entity_is_that_entity(heroes):
    assert read_corpus(heroes, vocabulary=RENAMED).tags == [["Heracles", "Zeus"], [], ["the hero"]]
    assert read_corpus(heroes, vocabulary=[*RENAMED, "Hercules"]).tags[0] == ["Hercules", "Zeus"]
    assert "hercules" not in Tagger("none", vocabulary=RENAMED).fit(read_corpus(heroes)).classes_


@pytest.mark.parametrize("by_decision", [False, True])
def test_after_a_rename_the_export_has_the_new_name_and_rejections_hold(heroes, tmp_path, by_decision):
    decisions = [Decision(TagSubject(EntryRef.of(read_corpus(heroes), 1), "hercules"), "reject")]
    decisions += [Decision(NameSubject("hercules", "Heracles"), "accept")] if by_decision else []
    vocabulary = None if by_decision else RENAMED
    export_corpus(
        heroes, output := tmp_path / "out.csv", decisions, vocabulary=vocabulary, normalise=not by_decision
    )
    assert output.read_text().splitlines()[1:3] == ["1,A lion.,Heracles;Zeus,,", "2,A hydra.,,,Heracles"]
    export_corpus(heroes, output, decisions, vocabulary=vocabulary, changes=True, normalise=not by_decision)
    assert output.read_text().splitlines() == ["id,added,removed", "1,Heracles,hercules"]


def test_a_misspelled_name_is_reported_and_left_out(heroes, tmp_path):
    (typed := tmp_path / "typed.csv").write_text("id,entity,decision\n2,Zues,yes\n2,HERCULES,yes\n")
    with pytest.warns(UserWarning, match=r"'Zues' \(did you mean 'Zeus'\?\)"):
        assert apply_decisions(read_corpus(heroes), typed, vocabulary=RENAMED).tags[1] == ["Heracles"]
