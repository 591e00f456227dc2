"""A corpus with its decisions, kept up to date while this process and others add to them."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar

from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.review.decided_names import with_decided_names, without_misspellings
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    DecisionFiles,
    EdgeSubject,
    NameSubject,
    StepSubject,
    Subject,
    TagSubject,
    standing,
)
from entitag.review.feedback import applied, counts_for, note_decision
from entitag.review.identity import EntryFinder, EntryRef

#: What decisions are filed under: the position of an entry, an edge, or a name.
Topic = int | EdgeSubject | NameSubject
Question = TypeVar("Question", EdgeSubject, NameSubject)


class StaleError(InputError):
    """A decision was about something that has changed since it was shown."""


class EntryState(NamedTuple):
    """An entry now: what is known of it, the decision that counts for each entity, and what was skipped."""

    known: Known
    decisions: dict[str, Decision]
    skipped: set[str]


class Journal:
    """The decisions on a corpus, by topic.

    Attributes:
        changes: The topic of every line that was read, in order.
        names: The decision that stands on each name.
        bulk_steps: How many tags each step accepted in bulk, unless it was undone.
    """

    def __init__(self, corpus: Corpus, listed: Vocabulary, files: DecisionFiles) -> None:
        self.corpus, self.files, self._listed = corpus, files, listed
        self.positions = {entry_id: position for position, entry_id in enumerate(corpus.ids)}
        self.changes: list[Topic] = []
        self.names: dict[NameSubject, Decision] = {}
        self.bulk_steps: dict[str, int] = {}
        self._base, self._finder, self._read_on = corpus.known(), EntryFinder([corpus]), files.follow()
        self._lines: defaultdict[Topic, list[Decision]] = defaultdict(list)
        self._name_lines: list[Decision] = []
        self._topics_of_steps: defaultdict[str, set[Topic]] = defaultdict(set)
        self._tags = set(chain.from_iterable(corpus.tags))
        self.refresh()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The listed entities, with the names that review has added or merged."""
        return with_decided_names(self._listed, standing(self._name_lines))

    @cached_property
    def entities(self) -> Vocabulary:
        """The same, and those that are known only as tags."""
        names = EntityNames.of(self.vocabulary)
        return self.vocabulary.with_tags([names.spellings(self._tags).values()])

    def spelled(self, name: str) -> str:
        """What an entity is called now."""
        return EntityNames.of(self.entities)(name)

    def find(self, entry: EntryRef) -> list[int]:
        """The positions that an entry has now."""
        return [self.positions[entry_id] for entry_id in self._finder.find(entry)]

    def subject(self, position: int, entity: str) -> TagSubject:
        """An entity on the entry at this position."""
        return TagSubject(EntryRef.in_file(self.corpus, position), entity)

    def in_file(self, position: int) -> Known:
        """What the corpus itself says of an entry."""
        known = self._base[position]
        if not self.names:
            return known
        return known._replace(
            **{name: list(dict.fromkeys(map(self.spelled, getattr(known, name)))) for name in TAG_COLUMNS}  # type: ignore[arg-type]
        )

    def entry(self, position: int) -> EntryState:
        """The entry after its decisions."""
        if position not in self._lines:
            return EntryState(self.in_file(position), {}, set())
        known, latest, skipped = self.in_file(position), dict[str, Decision](), set[str]()
        for decision in standing(self._lines[position]):
            assert isinstance(decision.subject, TagSubject)
            entity = self.spelled(decision.subject.entity)
            if decision.verdict == "skip":
                skipped.add(entity)
            elif counts_for(known, entity, decision):
                note_decision(latest, entity, decision)
        return EntryState(applied(known, latest), latest, skipped)

    def reviewed(self) -> Corpus:
        """The whole corpus after its decisions."""
        return self.corpus.with_known([self.entry(row).known for row in range(len(self.corpus))])

    def latest(self, topic: EdgeSubject | NameSubject) -> Decision | None:
        """The decision that stands on an edge or a name, which may be to skip it."""
        return next(reversed(standing(self._lines.get(topic, []))), None)

    def undecided(self, topics: Iterable[Question]) -> list[Question]:
        """Those of some edges or names that have no verdict. The skipped come last, in that order."""
        latest = {topic: self.latest(topic) for topic in topics}
        skipped = [topic for topic, decision in latest.items() if decision and decision.verdict == "skip"]
        turns = {topic: turn for turn, topic in enumerate(self.changes)} if skipped else {}
        return [topic for topic in latest if not latest[topic]] + sorted(skipped, key=turns.__getitem__)

    def refresh(self) -> list[Decision]:
        """Read and file the lines that are new."""
        decisions, names = self._read_on(), set[NameSubject]()
        for decision in decisions:
            topics = self._topics(decision.subject)
            for topic in topics:
                self._lines[topic].append(decision)
            self.changes += topics
            if own := {topic for topic in topics if isinstance(topic, NameSubject)}:
                self._name_lines.append(decision)
                names |= own
            self._note_step(decision, topics)
            if topics and isinstance(decision.subject, TagSubject) and decision.verdict == "accept":
                self._note_tag(decision.subject.entity)
        if names:
            self.names = {
                d.subject: d for d in standing(self._name_lines) if isinstance(d.subject, NameSubject)
            }
            vars(self).pop("vocabulary", None)
            vars(self).pop("entities", None)
        return decisions

    def record(self, decisions: Sequence[Decision]) -> str:
        """Write decisions as one step, and return its name once they are on the disk.

        No lock keeps other processes out. If one has just decided on the same topic, the step is taken back.
        """
        step = secrets.token_hex(8)
        self.files.append([decision._replace(step=step) for decision in decisions])
        for decision in self.refresh():
            if decision.step == step:
                break
            if not self._topics_of_steps[step].isdisjoint(self._topics(decision.subject)):
                self.undo(step)
                raise StaleError("Someone else decided on this at the same moment.")
        return step

    def undo(self, step: str) -> None:
        """Take back a step, and no other."""
        if step not in self._topics_of_steps:
            raise StaleError("That decision has been taken back already.")
        self.files.append([Decision(StepSubject(step), "undo")])
        self.refresh()

    def record_typed(self, typed: Iterable[Decision]) -> int:
        """Record a spreadsheet's decisions once, so that they cannot overrule later ones. Return the new."""
        new = {}
        for decision in without_misspellings(list(typed), self.entities, []):
            for topic in self._topics(decision.subject)[:1]:
                if isinstance(topic, int) and isinstance(decision.subject, TagSubject):
                    decision = decision._replace(subject=self.subject(topic, decision.subject.entity))
                new[topic, _entity(decision)] = decision
        for (topic, entity), decision in list(new.items()):
            earlier = [
                d for d in self._lines.get(topic, []) if d.via == "spreadsheet" and _entity(d) == entity
            ]
            if [d.verdict for d in earlier if d.verdict != "undo"][-1:] == [decision.verdict]:
                del new[topic, entity]
        self.record(list(new.values()))
        return len(new)

    def _topics(self, subject: Subject) -> list[Topic]:
        if isinstance(subject, StepSubject):
            return list(self._topics_of_steps.get(subject.step, ()))
        return list(self.find(subject.entry)) if isinstance(subject, TagSubject) else [subject]

    def _note_step(self, decision: Decision, topics: list[Topic]) -> None:
        if isinstance(decision.subject, StepSubject):
            self._topics_of_steps.pop(decision.subject.step, None)
            self.bulk_steps.pop(decision.subject.step, None)
        elif decision.step:
            self._topics_of_steps[decision.step].update(topics)
            if decision.via == "bulk":
                self.bulk_steps[decision.step] = self.bulk_steps.get(decision.step, 0) + 1

    def _note_tag(self, name: str) -> None:
        """An accepted tag is an entity, even if it came from another model's suggestions."""
        if name != NOTHING_ELSE and name not in self._tags:
            self._tags.add(name)
            if "entities" in vars(self) and EntityNames.of(self.entities).listed(name) is None:
                del self.entities


def _entity(decision: Decision) -> str:
    return decision.subject.entity if isinstance(decision.subject, TagSubject) else ""
