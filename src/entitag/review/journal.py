"""A corpus with its decisions, kept up to date while this process and others add to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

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
from entitag.review.replay import EntryState, by_entity, replay, state_of, steps_shown

#: What decisions are filed under: an entry's position, or else their own subject.
Topic = int | TagSubject | EdgeSubject | NameSubject | DocumentSubject | SampleSubject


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
        changes: The topic of every line that was read, in order.
        steps: The lines of each step that decided anything, including the steps that were taken back.
        bulk_steps: How many tags each step accepted in bulk, unless it was undone.
    """

    def __init__(
        self, corpus: Corpus, listed: Vocabulary, log: DecisionLog, paths: Mapping[str, Path] | None = None
    ) -> None:
        self.corpus, self.listed, self.log, self.paths = corpus, listed, log, paths or {}
        self.finder = EntryFinder(corpus)
        self.changes: list[Topic] = []
        self._exports: dict[str, ExportedSteps | None] = {}
        self._lines: dict[Topic, list[Decision]] = {}
        self._start_again()
        self.refresh()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds the indexes for itself."""
        return Journal, (self.corpus, self.listed, self.log, self.paths)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each id's position in the corpus."""
        return {entry_id: position for position, entry_id in enumerate(self.corpus.ids)}

    @cached_property
    def names(self) -> dict[NameSubject, Decision]:
        """The decision that stands on each name, oldest first."""
        return {d.subject: d for d in self.standing(NameSubject) if isinstance(d.subject, NameSubject)}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The listed entities, with the names that review has added, changed, merged or excluded."""
        return with_decided_names(self.listed, self.standing(NameSubject))

    @cached_property
    def entities(self) -> Vocabulary:
        """The `vocabulary`, and the entities that are known only as tags of the corpus or accepted ones."""
        accepted = [name for name, steps in self._steps_of_new_tags.items() if not steps <= self._undone]
        spelled = EntityNames.of(self.vocabulary).spellings(self._tags_in_file, accepted)
        return self.vocabulary.with_tags([spelled.values()])

    @property
    def lost(self) -> list[TagSubject]:
        """The decisions on tags whose entry is gone, has another text, or cannot be told from its copies."""
        lost = (d.subject for d in self.standing(TagSubject) if d.verdict != "skip")
        return list(dict.fromkeys(subject for subject in lost if isinstance(subject, TagSubject)))

    def spelled(self, name: str, key: str = "") -> str:
        """What an entity is called now. Its `Entity.key`, if that is known, counts before the name."""
        return EntityNames.of(self.entities)(self.listed.names_by_key.get(key, name) if key else name)

    def entry(self, position: int) -> EntryState:
        """The entry at this position, after its decisions."""
        known = self._in_file(position)
        if position not in self._lines:
            return EntryState(known, {}, set(), known)
        export = self._exports.get(self._file_of(position))
        return replay(known, self._lines[position], self._undone, export, self.spelled)

    def decided_entries(self) -> dict[int, EntryState]:
        """The entries that any line of the log is about, by position."""
        return {topic: self.entry(topic) for topic in self._lines if isinstance(topic, int)}

    def reviewed(self) -> Corpus:
        """The whole corpus after its decisions."""
        corpus = with_one_spelling(self.corpus, self.entities) if self.names else self.corpus
        if not (decided := self.decided_entries()):
            return corpus
        return corpus.with_known(
            [decided[row].known if row in decided else known for row, known in enumerate(corpus.known())]
        )

    def standing(self, kind: type) -> list[Decision]:
        """The decisions that stand on topics of one kind other than entries, oldest first."""
        return standing(self._lines_of_kind[kind], self._undone)

    def lines(self, topic: Topic) -> Sequence[Decision]:
        """All lines on a topic, including those that were undone, in the order that they were read."""
        return self._lines.get(topic, ())

    def latest(self, topic: EdgeSubject | NameSubject) -> Decision | None:
        """The decision that stands on an edge or a name, which may be to skip it."""
        return next(reversed(standing(self.lines(topic), self._undone)), None)

    def undecided[Question: (EdgeSubject, NameSubject)](self, topics: Iterable[Question]) -> list[Question]:
        """Those of some edges or names that have no verdict. The skipped come last, oldest first."""
        latest = {topic: self.latest(topic) for topic in topics}
        skipped = {topic: d.time for topic, d in latest.items() if d and d.verdict == "skip"}
        return [topic for topic in latest if not latest[topic]] + sorted(skipped, key=skipped.__getitem__)

    def topics(self, decisions: Sequence[Decision]) -> list[Sequence[Topic]]:
        """What each decision is filed under. For a tag that is its entry's position, if that is found."""
        subjects = [decision.subject for decision in decisions]
        found = self.finder.find(subject.entry for subject in subjects if isinstance(subject, TagSubject))
        return [
            () if isinstance(s, StepSubject | ExportSubject)
            else (isinstance(s, TagSubject) and found[s.entry]) or [s]
            for s in subjects
        ]  # fmt: skip

    def on_entry(self, position: int, verdicts: Mapping[str, Verdict], via: Via) -> list[Decision]:
        """The decisions that give these verdicts on an entry, by entity. They are not recorded yet."""
        entry, curated = self.finder.ref_in_file(position), self.entry(position).undecided.curated
        return [
            Decision(TagSubject(entry, name), verdict, via, name in curated and via != "bulk")
            for name, verdict in verdicts.items()
        ]

    def completing(
        self, position: int, tags: Iterable[str], via: Via = "entry", declined: Iterable[str] = ()
    ) -> list[Decision]:
        """The decisions that make these an entry's only tags. Its others and the `declined` are rejected."""
        verdicts: dict[str, Verdict] = dict.fromkeys([*self.entry(position).known.tags, *declined], "reject")
        verdicts |= dict.fromkeys([*tags, NOTHING_ELSE], "accept")
        return self.on_entry(position, verdicts, via)

    def record(self, decisions: Sequence[Decision], exclusive: bool = False) -> str:
        """Write decisions as one step, and return its name once they are on the disk.

        No lock keeps other processes out. An `exclusive` step is taken back, with a `StaleError`, if one of
        them has decided on the same topic since the last `refresh`.
        """
        own_topics, stamped = set[Topic](), []
        for decision, topics in zip(decisions, self.topics(decisions), strict=True):
            own_topics.update(topics)
            if isinstance(decision.subject, TagSubject) and isinstance(topics[0], int):
                before = state_of(self.entry(topics[0]).undecided, self.spelled(decision.subject.entity))
                decision = decision._replace(before=before)
            stamped.append(decision.with_keys(self.listed))
        step = self.log.append(stamped)
        new = self.refresh()
        earlier = new[: next((at for at, decision in enumerate(new) if decision.step == step), 0)]
        if exclusive and any(not own_topics.isdisjoint(topics) for topics in self.topics(earlier)):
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
        last = max((d for d in lines if d.step in self._topics_of_steps), key=lambda d: d.time, default=None)
        return last.step if last else None

    def is_undone(self, step: str) -> bool:
        """Whether a step was taken back."""
        return step in self._undone

    def undo(self, step: str) -> None:
        """Take back a step, and no other."""
        if step not in self._topics_of_steps:
            raise StaleError("That decision has been taken back already.")
        self.log.append([Decision(StepSubject(step), "undo")])
        self.refresh()

    def refresh(self) -> list[Decision]:
        """Read and file the lines that are new, and return them."""
        self.log.refresh()
        if self.log.lines is not self._source:
            self._start_again()
        new, is_first = self._source[self._n_filed :], not self._n_filed
        self._n_filed += len(new)
        new = [decision.renamed(self.listed) for decision in new]
        self._file([decision for decision in new if not decision.typed])
        if typed := [decision for decision in new if decision.typed]:
            self._file(without_misspellings(typed, self.entities))
        if is_first and any(isinstance(decision.subject, ExportSubject) for decision in new):
            self._exports = self._find_exports()
        return new

    def _start_again(self) -> None:
        self.changes += self._lines
        self._source, self._n_filed, self._lines = self.log.lines, 0, {}
        self._lines_of_kind = defaultdict[type, list[Decision]](list)
        self._topics_of_steps = defaultdict[str, set[Topic]](set)
        self._steps_of_new_tags = defaultdict[str, set[str]](set)
        self.steps: dict[str, list[Decision]] = {}
        self._undone, self.bulk_steps = set[str](), Counter[str]()
        self._exports = {}
        self._forget("names", "vocabulary", "entities")

    def _file(self, decisions: Sequence[Decision]) -> None:
        shared = set[object]()
        for decision, topics in zip(decisions, self.topics(decisions), strict=True):
            subject, step = decision.subject, decision.step
            if step and decision.verdict != "undo":
                self.steps.setdefault(step, []).append(decision)
            if isinstance(subject, StepSubject):
                self._take_back(subject.step)
            elif isinstance(subject, TagSubject) and len(topics) > 1:
                # Earlier formats have a line for each identical row, and each line is about them all.
                key = (topics[0], subject.entity, decision.verdict, decision.via, step)
                topics = () if key in shared else topics
                shared.add(key)
            for topic in topics:
                self._lines.setdefault(topic, []).append(decision)
                if not isinstance(topic, int):
                    self._lines_of_kind[type(topic)].append(decision)
            self.changes += topics
            if topics and step and step not in self._undone:
                self._topics_of_steps[step].update(topics)
                if decision.via == "bulk":
                    self.bulk_steps[step] += len(topics)
            if isinstance(subject, NameSubject):
                self._forget("names", "vocabulary", "entities")
            elif isinstance(subject, TagSubject) and topics and isinstance(topics[0], int):
                self._note_tag(subject.entity, decision)

    def _take_back(self, step: str) -> None:
        self._undone.add(step)
        self.bulk_steps.pop(step, None)
        self.changes += (topics := self._topics_of_steps.pop(step, set()))
        if any(isinstance(topic, NameSubject) for topic in topics):
            self._forget("names", "vocabulary", "entities")
        elif any(step in steps for steps in self._steps_of_new_tags.values()):
            self._forget("entities")

    def _note_tag(self, name: str, decision: Decision) -> None:
        """An accepted tag is an entity, even if no file has it."""
        if decision.verdict != "accept" or name == NOTHING_ELSE:
            return
        if name not in self._tags_in_file and name not in self.listed.by_name:
            self._steps_of_new_tags[name].add(decision.step)
            if "entities" in vars(self) and EntityNames.of(self.entities).listed(name) is None:
                self._forget("entities")

    def _find_exports(self) -> dict[str, ExportedSteps | None]:
        """For each of the corpus's files, the export that it is, if any."""
        evidence, has_columns = dict[str, dict[str, float]](), self.corpus.accepted is not None
        reviewed = set[str]()
        undone_at = {d.subject.step: d.time for d in self._source if isinstance(d.subject, StepSubject)}
        for position in (topic for topic in self._lines if isinstance(topic, int)):
            lines, known = by_entity(self._lines[position], self.spelled), self._in_file(position)
            own = evidence.setdefault(file := self._file_of(position), {})
            for step, gain in steps_shown(known, lines, undone_at, has_columns):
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

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    @cached_property
    def _known_in_file(self) -> list[Known]:
        return self.corpus.known()

    @cached_property
    def _tags_in_file(self) -> set[str]:
        return set(chain.from_iterable(self.corpus.tags))
