"""A corpus with its decisions, kept up to date while this process and others add to them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import cast

from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames, with_one_spelling
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.review.decided_names import with_decided_names, without_misspellings
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    DocumentSubject,
    EdgeSubject,
    ExportSubject,
    NameSubject,
    SampleSubject,
    StepSubject,
    TagSubject,
    Verdict,
    Via,
    standing,
)
from entitag.review.entry_finder import EntryFinder
from entitag.review.log import DecisionLog
from entitag.review.past_exports import ExportedSteps, find_export
from entitag.review.replay import EntryState, by_entity, export_evidence, replay, state_of

#: What a decision applies to: the position of its entry or, where it has none, its own subject.
Target = int | TagSubject | EdgeSubject | NameSubject | DocumentSubject | SampleSubject


class StaleError(InputError):
    """A decision was about something that has changed since it was shown."""


class Journal:
    """The decisions of a log, matched to the entries of a corpus.

    Args:
        corpus: The entries as their files have them.
        listed: The vocabulary as its file has it.
        log: The decisions. Call `refresh` to take in those that are new.
        paths: The corpus's files by their names, which helps to recognise one that is an export.

    Attributes:
        changes: The target of every line that was read, in order.
        steps: The lines of each step that decided anything, including the steps that were taken back.
    """

    def __init__(
        self, corpus: Corpus, listed: Vocabulary, log: DecisionLog, paths: Mapping[str, Path] | None = None
    ) -> None:
        self.corpus, self.listed, self.log, self.paths = corpus, listed, log, paths or {}
        self.finder = EntryFinder(corpus)
        self.changes: list[Target] = []
        self._exports: dict[str, ExportedSteps | None] = {}
        self._lines: dict[Target, list[Decision]] = {}
        self._reset()
        self.refresh()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the inputs, since the process that receives them can build the indexes again."""
        return Journal, (self.corpus, self.listed, self.log, self.paths)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each id's position in the corpus."""
        return {entry_id: position for position, entry_id in enumerate(self.corpus.ids)}

    @cached_property
    def names(self) -> dict[NameSubject, Decision]:
        """The decision that stands on each name, oldest first."""
        return dict(self.standing(NameSubject))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The listed entities, with the names that review has added, changed, merged or excluded."""
        return with_decided_names(self.listed, (decision for _, decision in self.standing(NameSubject)))

    @cached_property
    def entities(self) -> Vocabulary:
        """The `vocabulary`, and the entities that are known only as tags of the corpus or accepted ones."""
        accepted = [name for name, steps in self._steps_of_new_tags.items() if not steps <= self._undone]
        spelled = EntityNames.of(self.vocabulary).spellings(self._tags_in_file, accepted)
        return self.vocabulary.with_tags([spelled.values()])

    @property
    def lost(self) -> list[TagSubject]:
        """The decisions on tags whose entry is gone, has another text, or cannot be told from its copies."""
        return list(dict.fromkeys(tag for tag, d in self.standing(TagSubject) if d.verdict != "skip"))

    def spelled(self, name: str, key: str = "") -> str:
        """Return an entity's present name, given an alias or a former name. Its `Entity.key` counts first."""
        return EntityNames.of(self.entities)(self.listed.names_by_key.get(key, name) if key else name)

    def entry(self, position: int) -> EntryState:
        """The entry at this position, after its decisions."""
        if position not in self._lines:
            known = self._in_file(position)
            return EntryState(known, {}, set(), known)
        if position not in self._replayed:
            known, export = self._in_file(position), self._exports.get(self._file_of(position))
            self._replayed[position] = replay(
                known, self._lines[position], self._undone, export, self.spelled
            )
        return self._replayed[position]

    def decided_entries(self) -> dict[int, EntryState]:
        """The entries that any line of the log is about, by position."""
        return {target: self.entry(target) for target in self._lines if isinstance(target, int)}

    def reviewed(self) -> Corpus:
        """The whole corpus after its decisions."""
        corpus = with_one_spelling(self.corpus, self.entities) if self.names else self.corpus
        if not (decided := self.decided_entries()):
            return corpus
        return corpus.with_known(
            [decided[row].known if row in decided else known for row, known in enumerate(corpus.known())]
        )

    def standing[Kind](self, kind: type[Kind]) -> list[tuple[Kind, Decision]]:
        """List the decisions in force on one kind of subject, oldest first, each after its subject.

        For `TagSubject`, these are only the decisions whose entry was not found.
        """
        decisions = standing(self._lines_of_kind[kind], self._undone)
        return [(cast(Kind, decision.subject), decision) for decision in decisions]

    def lines(self, target: Target) -> Sequence[Decision]:
        """All lines on a target, including those that were undone, in the order that they were read."""
        return self._lines.get(target, ())

    def latest(self, target: EdgeSubject | NameSubject) -> Decision | None:
        """The decision that stands on an edge or a name, which may be to skip it."""
        return next(reversed(standing(self.lines(target), self._undone)), None)

    def undecided[Question: (EdgeSubject, NameSubject)](self, targets: Iterable[Question]) -> list[Question]:
        """Return the edges or names among these that have no verdict. Skipped ones come last."""
        latest = {target: self.latest(target) for target in targets}
        skipped = {target: d.time for target, d in latest.items() if d and d.verdict == "skip"}
        return [target for target in latest if not latest[target]] + sorted(skipped, key=skipped.__getitem__)

    def targets(self, decisions: Sequence[Decision]) -> list[Sequence[Target]]:
        """Return each decision's targets: its entry's positions if it has any, and else its subject."""
        subjects = [decision.subject for decision in decisions]
        found = self.finder.find(subject.entry for subject in subjects if isinstance(subject, TagSubject))
        return [
            () if isinstance(s, StepSubject | ExportSubject)
            else (isinstance(s, TagSubject) and found[s.entry]) or [s]
            for s in subjects
        ]  # fmt: skip

    def on_entry(self, position: int, verdicts: Mapping[str, Verdict], via: Via) -> list[Decision]:
        """Make, without recording them, the decisions that give an entry these verdicts by entity."""
        entry, curated = self.finder.ref_in_file(position), self.entry(position).undecided.curated
        return [
            Decision(TagSubject(entry, name), verdict, via, name in curated and via != "bulk")
            for name, verdict in verdicts.items()
        ]

    def completing(
        self, position: int, tags: Iterable[str], via: Via = "entry", declined: Iterable[str] = ()
    ) -> list[Decision]:
        """Make the decisions that accept these tags as an entry's only ones, and reject the `declined`.

        Any other tag that the entry has is rejected too.
        """
        verdicts: dict[str, Verdict] = dict.fromkeys([*self.entry(position).known.tags, *declined], "reject")
        verdicts |= dict.fromkeys([*tags, NOTHING_ELSE], "accept")
        return self.on_entry(position, verdicts, via)

    def record(self, decisions: Sequence[Decision], exclusive: bool = False) -> str:
        """Write decisions as one step, and return its name once they are on the disk.

        No lock keeps other processes out. An `exclusive` step is taken back, with a `StaleError`, if one of
        them has decided on the same target since the last `refresh`.
        """
        own_targets, stamped = set[Target](), []
        for decision, targets in zip(decisions, self.targets(decisions), strict=True):
            own_targets.update(targets)
            if isinstance(decision.subject, TagSubject) and isinstance(targets[0], int):
                before = state_of(self.entry(targets[0]).undecided, self.spelled(decision.subject.entity))
                decision = decision._replace(before=before)
            stamped.append(decision.with_keys(self.listed))
        step = self.log.append(stamped)
        new = self.refresh()
        earlier = new[: next((at for at, decision in enumerate(new) if decision.step == step), 0)]
        if exclusive and any(not own_targets.isdisjoint(targets) for targets in self.targets(earlier)):
            self.undo(step)
            raise StaleError("Someone else decided on this at the same moment.")
        return step

    def last_step(self) -> str | None:
        """The latest step that decided anything and has not been taken back."""
        lines = (
            d
            for d in self.log.lines
            if d.verdict in ("accept", "reject") and d.via not in ("export", "sample")
        )
        last = max((d for d in lines if d.step in self._targets_of_steps), key=lambda d: d.time, default=None)
        return last.step if last else None

    def is_undone(self, step: str) -> bool:
        """Whether a step was taken back."""
        return step in self._undone

    def undo(self, step: str) -> None:
        """Take back a step, and no other."""
        if step not in self._targets_of_steps:
            raise StaleError("That decision has been taken back already.")
        self.log.append([Decision(StepSubject(step), "undo")])
        self.refresh()

    def refresh(self) -> list[Decision]:
        """Read and index the log's new lines, and return them."""
        self.log.refresh()
        if self.log.lines is not self._source:
            self._reset()
        new, is_first = self._source[self._n_indexed :], not self._n_indexed
        self._n_indexed += len(new)
        if new:  # a line can change any entry, as by renaming an entity
            self._replayed.clear()
        new = [decision.renamed(self.listed) for decision in new]
        self._index([decision for decision in new if not decision.typed])
        if typed := [decision for decision in new if decision.typed]:
            self._index(without_misspellings(typed, self.entities))
        if is_first and any(isinstance(decision.subject, ExportSubject) for decision in new):
            self._exports = self._find_exports()
        return new

    def _reset(self) -> None:
        self.changes += self._lines
        self._source, self._n_indexed, self._lines = self.log.lines, 0, {}
        self._lines_of_kind = defaultdict[type, list[Decision]](list)
        self._targets_of_steps = defaultdict[str, set[Target]](set)
        self._steps_of_new_tags = defaultdict[str, set[str]](set)
        self.steps: dict[str, list[Decision]] = {}
        self._undone = set[str]()
        self._exports = {}
        self._replayed: dict[int, EntryState] = {}
        self._invalidate()

    def _index(self, decisions: Sequence[Decision]) -> None:
        """Add decisions to the indexes by target, by kind and by step."""
        shared = set[object]()
        for decision, targets in zip(decisions, self.targets(decisions), strict=True):
            subject, step = decision.subject, decision.step
            if step and decision.verdict != "undo":
                self.steps.setdefault(step, []).append(decision)
            if isinstance(subject, StepSubject):
                self._take_back(subject.step)
            elif isinstance(subject, TagSubject) and len(targets) > 1:
                # Earlier formats have a line for each identical row, and each line is about them all.
                key = (targets[0], subject.entity, decision.verdict, decision.via, step)
                targets = () if key in shared else targets
                shared.add(key)
            for target in targets:
                self._lines.setdefault(target, []).append(decision)
                if not isinstance(target, int):
                    self._lines_of_kind[type(target)].append(decision)
            self.changes += targets
            if targets and step and step not in self._undone:
                self._targets_of_steps[step].update(targets)
            if isinstance(subject, NameSubject):
                self._invalidate()
            elif isinstance(subject, TagSubject) and targets and isinstance(targets[0], int):
                self._note_tag(subject.entity, decision)

    def _take_back(self, step: str) -> None:
        self._undone.add(step)
        self.changes += (targets := self._targets_of_steps.pop(step, set()))
        if any(isinstance(target, NameSubject) for target in targets):
            self._invalidate()
        elif any(step in steps for steps in self._steps_of_new_tags.values()):
            self._invalidate(["entities"])

    def _note_tag(self, name: str, decision: Decision) -> None:
        """Remember an accepted tag that no file has, since it becomes an entity."""
        if decision.verdict != "accept" or name == NOTHING_ELSE:
            return
        if name not in self._tags_in_file and name not in self.listed.by_name:
            self._steps_of_new_tags[name].add(decision.step)
            if "entities" in vars(self) and EntityNames.of(self.entities).listed(name) is None:
                self._invalidate(["entities"])

    def _find_exports(self) -> dict[str, ExportedSteps | None]:
        """For each of the corpus's files that is an earlier export, find the steps that it holds already."""
        evidence: dict[str, dict[str, float]] = {}
        reviewed, has_columns = set[str](), self.corpus.accepted is not None
        undone_at = {d.subject.step: d.time for d in self._source if isinstance(d.subject, StepSubject)}
        for position in (target for target in self._lines if isinstance(target, int)):
            lines, known = by_entity(self._lines[position], self.spelled), self._in_file(position)
            own = evidence.setdefault(file := self._file_of(position), {})
            for step, gain in export_evidence(known, lines, undone_at, has_columns):
                own[step] = own.get(step, 0) + gain
            added = (d for tag in known.tags for d in lines.get(tag, ()) if d.before == "none")
            if has_columns or any(decision.verdict == "accept" for decision in added):
                reviewed.add(file)
        return {
            file: find_export(self.log, own, self.paths.get(file), file in reviewed)
            for file, own in evidence.items()
        }

    def _in_file(self, position: int) -> Known:
        """What the corpus itself says of an entry, under the entities' present names."""
        known = self._known_in_file[position]
        if not self.names:
            return known
        lists = {name: list(dict.fromkeys(map(self.spelled, getattr(known, name)))) for name in TAG_COLUMNS}
        return known._replace(**lists)  # type: ignore[arg-type]

    def _file_of(self, position: int) -> str:
        return self.corpus.files[position] if self.corpus.files else ""

    def _invalidate(self, cached: Iterable[str] = ("names", "vocabulary", "entities")) -> None:
        """Drop the values of cached properties, by default of all that depend on the decided names."""
        for name in cached:
            vars(self).pop(name, None)

    @cached_property
    def _known_in_file(self) -> list[Known]:
        return self.corpus.known()

    @cached_property
    def _tags_in_file(self) -> set[str]:
        return set(chain.from_iterable(self.corpus.tags))
