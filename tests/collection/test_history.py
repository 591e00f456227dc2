"""The list of steps, taking any one back, and renaming, merging and excluding entities."""

import csv
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from entitag import Collection, Entity, InputError

HERACLES = Entity("Heracles", ("Hercules",), "A hero", uri="https://example.org/h", labels={"en": "Heracles"})


@pytest.fixture
def heroes(tmp_path):
    (path := tmp_path / "heroes.csv").write_text(
        "id,text,tags\n1,A lion.,Heracles;Zeus\n2,A hydra.,\n3,A storm.,Jove\n4,A bolt.,Zeus;Jove\n"
    )
    return Collection(path, vocabulary=[HERACLES, Entity("Alcmene", related=("Heracles",))])


def exported_tags(collection, tmp_path):
    collection.export(path := tmp_path / "out.csv")
    return [row["tags"] for row in csv.DictReader(path.read_text().splitlines())]


def test_the_history_describes_every_step_and_any_one_can_be_taken_back(heroes, tmp_path):
    heroes.accept("2", "Hercules")
    heroes.confirm("1", ["Zeus"])
    heroes.merge_entities("Jove", "Zeus")
    heroes.export(tmp_path / "out.csv")
    export, _, confirmed, _ = history = heroes.history()
    assert history.to_columns()["description"] == [
        "Exported to out.csv",
        "Made Jove a name of Zeus",
        "Confirmed entry 1 with Zeus. Removed your own: Heracles",
        "Accepted Heracles on entry 2",
    ]
    heroes.undo(confirmed.step)
    assert heroes.corpus.tags == [["Heracles", "Zeus"], ["Heracles"], ["Zeus"], ["Zeus"]]
    assert [step.undone for step in heroes.history()] == [False, False, True, False]
    for step, why in [(confirmed, "already"), (export, "An export"), ("nonsense", "No step")]:
        with pytest.raises(InputError, match=why):
            heroes.undo(step)


@pytest.mark.parametrize("name", ["Herakles", "Hercules", "HERACLES"])
def test_a_renamed_entity_keeps_all_else_and_is_exported_under_its_new_name(heroes, tmp_path, name):
    heroes.accept("2", "Heracles")
    assert heroes.rename_entity("Hercules", name) == 2
    renamed = heroes.vocabulary.by_name[name]
    assert (renamed.uri, renamed.description, renamed.label_in("en")) == (HERACLES.uri, "A hero", name)
    assert heroes.vocabulary.by_name["Alcmene"].related == (name,)
    assert exported_tags(heroes, tmp_path)[:2] == [f"{name};Zeus", name]
    heroes.rename_entity(name, "Heracles")
    assert exported_tags(heroes, tmp_path)[:2] == ["Heracles;Zeus", "Heracles"]


def test_a_new_name_in_one_language_leaves_the_others_alone(tmp_path):
    (path := tmp_path / "birds.csv").write_text("id,text,tags\n1,A grey bird.,heron\n2,It waits.,\n")
    heron = Entity("heron", uri="https://example.org/1", labels={"en": "heron", "sv": "häger"})
    in_swedish = Collection(path, vocabulary=[replace(heron, name="häger")])
    in_swedish.rename_entity("häger", "gråhäger")
    in_swedish.accept("2", "gråhäger")
    in_english = Collection(path, vocabulary=[heron])
    assert in_english.corpus.tags == [["heron"], ["heron"]]
    assert in_english.vocabulary.by_name["heron"].labels == {"en": "heron", "sv": "gråhäger"}


def test_a_change_that_makes_no_sense_is_refused(heroes):
    for call, names, why in [
        (heroes.rename_entity, ("Jove", "hercules"), "merge them"),
        (heroes.rename_entity, ("Jove", " "), "cannot be named"),
        (heroes.merge_entities, ("Hercules", "Heracles"), "one entity"),
        (heroes.exclude_entity, ("Zues",), "Did you mean 'Zeus'"),
    ]:
        with pytest.raises(InputError, match=why):
            call(*names)
    assert heroes.history() == []


def test_commands_leave_out_an_excluded_entity_and_a_bulk_step_keeps_its_cut(cli, sample_path, tmp_path):
    collection = Collection(path := shutil.copy(sample_path, tmp_path), embedder="none")
    collection.fit().save(model := tmp_path / "m.entitag")
    assert collection.exclude_entity("Zeus") > 10
    n_accepted = collection.accept_above(0.5)
    bulk, exclusion = Collection(path).history()
    assert bulk.description == f"Accepted {n_accepted} tags in bulk, from 50% up"
    assert not any("Zeus" in tags for tags in collection.corpus.automatic)
    assert any("Zeus" in tags for tags in exported_tags(collection, tmp_path))

    def tagged():
        cli("tag", model, path, "-o", output := tmp_path / "tags.csv")
        return {row["entity"] for row in csv.DictReader(output.read_text("utf-8-sig").splitlines())}

    assert "Zeus" not in tagged()
    collection.undo(exclusion)
    assert "Zeus" in tagged()


NAMES = st.sampled_from(["ant", "bee", "cat", "dog", "Ant"])


@given(st.lists(st.tuples(st.sampled_from(["rename_entity", "merge_entities"]), NAMES, NAMES), max_size=6))
def test_each_tag_follows_its_entity_through_any_changes_and_back(changes):
    tags = ["ant", "bee", "cat"]
    collection = Collection([{"text": f"Seen: {tag}.", "tags": [tag]} for tag in tags])
    for call, old, new in changes:
        before, after = collection.journal.spelled(old), collection.journal.spelled(new)
        try:
            getattr(collection, call)(old, new)
        except InputError:
            continue
        tags = [(new if call == "rename_entity" else after) if tag == before else tag for tag in tags]
        assert collection.corpus.tags == [[tag] for tag in tags]
    for step in collection.history():
        collection.undo(step)
    assert collection.corpus.tags == [["ant"], ["bee"], ["cat"]]
