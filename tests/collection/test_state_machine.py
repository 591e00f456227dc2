"""Random decisions, undos, edits, exports and restarts, against a simple model of what should stand."""

import csv
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from entitag import Collection, read_corpus

ENTITIES = ["otter", "heron", "lynx"]
TEXTS = ["Blank page.", "By the weir.", "Blank page.", "In the snow.", "Blank page.", "By the weir."]
rows, entities = st.integers(0, 20), st.sampled_from(ENTITIES)


class Curator(RuleBasedStateMachine):
    """The model is each entry's own tags and a stack of steps, by the entry's accession number."""

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = tempfile.TemporaryDirectory(), count(100)
        self.path = Path(self.folder.name, "entries.csv")
        self.rows, self.own, self.steps, self.deleted = [], {}, [], set()
        for text, tag in zip(TEXTS, ["", "", "otter", "heron", "", ""], strict=True):
            self.add(len(self.rows), text, tag)
        self.save()

    def teardown(self):
        self.folder.cleanup()

    def add(self, at, text, tag=""):
        key = f"A{next(self.numbers)}"
        self.rows.insert(at, {"id": "", "text": text, "tags": tag, "accession": key, "room": "1"})
        self.own[key] = {tag} - {""}

    def save(self):
        with self.path.open("w", newline="") as file:
            writer = csv.DictWriter(file, max((list(row) for row in self.rows), key=len), restval="")
            writer.writeheader()
            writer.writerows(row | {"id": number} for number, row in enumerate(self.rows, 1))
        self.restart()

    def entry(self, row):
        return row % len(self.rows) + 1, self.rows[row % len(self.rows)]["accession"]

    def expected(self, key):
        tags = set(self.own[key])
        for verdicts in (step[key] for step in self.steps if key in step):
            tags = {tag for tag in tags | verdicts.keys() if verdicts.get(tag, True)}
        return tags

    @rule(row=rows, entity=entities, is_right=st.booleans())
    def decide(self, row, entity, is_right):
        entry_id, key = self.entry(row)
        (self.collection.accept if is_right else self.collection.reject)(entry_id, entity)
        self.steps.append({key: {entity: is_right}})

    @rule(row=rows, tags=st.sets(entities))
    def confirm(self, row, tags):
        entry_id, key = self.entry(row)
        self.collection.confirm(entry_id, sorted(tags))
        self.steps.append({key: dict.fromkeys(self.expected(key), False) | dict.fromkeys(tags, True)})

    @rule(chosen=st.lists(rows, min_size=1, max_size=4), entity=entities)
    def decide_in_a_frame(self, chosen, entity):
        entries = dict(map(self.entry, chosen))
        self.collection.decide([{"id": id, "entity": entity, "decision": True} for id in entries])
        self.steps.append({key: {entity: True} for key in entries.values()})

    @precondition(lambda self: self.steps)
    @rule()
    def undo(self):
        self.collection.undo()
        self.steps.pop()

    @rule()
    def restart(self):
        self.collection = Collection(self.path, vocabulary=ENTITIES)

    @rule(row=rows, text=st.sampled_from(TEXTS))
    def insert_and_renumber(self, row, text):
        self.add(row % len(self.rows), text)
        self.save()

    @rule(random=st.randoms(use_true_random=True))
    def sort_and_edit_a_column(self, random):
        random.shuffle(self.rows)
        self.rows = [row | {"room": str(random.randint(1, 2))} for row in self.rows]
        self.save()

    @rule(replace_the_source=st.booleans())
    def export(self, replace_the_source):
        self.collection.export(output := self.path.with_name("out.csv"))
        assert list(map(set, read_corpus(output).tags)) == [self.expected(r["accession"]) for r in self.rows]
        if replace_the_source:
            with output.replace(self.path).open(newline="") as file:
                self.rows = list(csv.DictReader(file))

    @rule(row=rows, entity=entities)
    def delete_by_hand_from_an_export(self, row, entity):
        self.export(replace_the_source=True)
        cells, (_, key) = self.rows[row % len(self.rows)], self.entry(row)
        # After a second deletion of one tag, a moved file cannot be told from the first export.
        if entity in self.expected(key) and (key, entity) not in self.deleted:
            self.deleted.add((key, entity))
            cells["tags"] = ";".join(tag for tag in cells["tags"].split(";") if tag != entity)
            self.own[key].discard(entity)
            for step in self.steps:
                step.get(key, {}).pop(entity, None)
            self.save()

    @invariant()
    def the_tags_are_as_decided(self):
        assert list(map(set, self.collection.corpus.tags)) == [
            self.expected(r["accession"]) for r in self.rows
        ]
        assert not self.collection.lost


TestCurator = Curator.TestCase
TestCurator.settings = settings(max_examples=60, stateful_step_count=25)
