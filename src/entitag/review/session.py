"""A review in progress: what is still open, and what was decided."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from entitag.corpus.corpus import Corpus
from entitag.errors import InputError
from entitag.files import StrPath
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    DecisionFiles,
    EdgeSubject,
    TagSubject,
    Verdict,
    is_log,
    standing,
)
from entitag.review.identity import EntryRef, locate
from entitag.review.suggestions_file import AUDIT, EdgeRow, TagRow, read_suggestions

ORDERS = ("most-sure", "least-sure", "file")


@dataclass(eq=False)
class Item:
    """One question for the reviewer.

    Attributes:
        key: Names the question, and stays the same when the server restarts.
        row: The suggestion or edge.
        position: Where its entry is in the corpus. An edge has none.
        verdict: The verdict that stands.
        asked: False for a tag that the reviewer added.
    """

    key: str
    row: TagRow | EdgeRow
    position: int | None
    verdict: Verdict | None = None
    asked: bool = True

    @property
    def entity(self) -> str:
        """The suggested entity, if this is a tag."""
        return self.row.subject.entity if isinstance(self.row, TagRow) else ""

    @property
    def sureness(self) -> float:
        """How sure the model is of its advice. A sample's items are all equal, so it keeps its order."""
        if isinstance(self.row, EdgeRow) or self.row.suggestion.kind == AUDIT:
            return 0
        suggestion = self.row.suggestion
        return 1 - suggestion.probability if suggestion.kind == "doubtful" else suggestion.probability


class Session:
    """The suggestions of one file, with the decisions on them. Opening it records the file's own decisions.

    Args:
        corpus: The entries, as their file has them.
        suggestions: A suggestions file, or a sample of edges.
        log: The decisions file to read and to append to.
        earlier: Decisions from elsewhere. What they settle is not asked again.
        excluded: Entities that are not asked about.

    Attributes:
        imported: How many decisions were newly taken from the file's decision column.
        lost: How many of the file's suggestions are for entries that the corpus no longer has.
    """

    def __init__(
        self,
        corpus: Corpus,
        suggestions: StrPath,
        log: StrPath | DecisionFiles,
        earlier: Iterable[Decision] = (),
        excluded: Collection[str] = (),
    ) -> None:
        self.corpus, self._known = corpus, corpus.known()
        self.log = log if isinstance(log, DecisionFiles) else DecisionFiles({"": Path(log)})
        for path in self.log.paths.values():
            if path.exists() and path.stat().st_size and not is_log(path):
                raise InputError(f"{path}: this is not a decisions file, so nothing is added to it.")
        self.positions = {entry_id: position for position, entry_id in enumerate(corpus.ids)}
        rows, earlier = list(read_suggestions(suggestions)), list(earlier)
        logged = self.log.read()
        subjects = [about.subject for about in (*rows, *logged, *earlier)]
        self._ids = locate(
            (subject.entry for subject in subjects if isinstance(subject, TagSubject)), [corpus]
        )
        self.lost = sum(self._key(row.subject) is None for row in rows)
        if rows and self.lost == len(rows):
            raise InputError(f"{suggestions}: none of these suggestions is for an entry of this corpus.")

        imported = self._newly_typed(rows, logged)
        self.log.append(list(map(self._in_file, imported)))
        self.imported = len(imported)

        settled = {self._key(decision.subject) for decision in earlier}
        items = filter(None, map(self._item, rows))
        self.items = {i.key: i for i in items if i.key not in settled and i.entity not in excluded}
        self._on_entry: dict[int | None, list[Item]] = defaultdict(list)
        self._tallies: dict[str, Counter[Verdict | None]] = defaultdict(Counter)
        for item in self.items.values():
            self._on_entry[item.position].append(item)
            self._count(item, +1)
        self.history: list[tuple[Item, Decision]] = []
        for decision in standing(logged + imported):
            if decided := self.items.get(self._key(decision.subject) or "") or self._added_earlier(decision):
                self._set(decided, decision.verdict)
                self.history.append((decided, decision))
        self._orders = {
            "most-sure": sorted(self.items.values(), key=lambda item: -item.sureness),
            "least-sure": sorted(self.items.values(), key=lambda item: item.sureness),
            "file": list(self.items.values()),
        }

    def next(self, entity: str = "", order: str = ORDERS[0], skipped: bool = False) -> Item | None:
        """The first open item. With `skipped`, when none is open, the one that was skipped longest ago."""
        if self.tally(entity)[None]:
            return next(
                i for i in self._orders[order] if i.asked and i.verdict is None and entity in ("", i.entity)
            )
        latest_first = dict.fromkeys(item for item, _ in reversed(self.history) if item.verdict == "skip")
        return next((i for i in reversed(latest_first) if skipped and entity in ("", i.entity)), None)

    def tally(self, entity: str = "") -> Counter[Verdict | None]:
        """How many items have each verdict. Open ones count under `None`."""
        return +self._tallies[entity]

    def verdicts(self, position: int) -> dict[str, Verdict | None]:
        """The verdict on each entity that was suggested for an entry."""
        return {item.entity: item.verdict for item in self._on_entry.get(position, ())}

    def decide(self, item: Item, verdict: Verdict) -> None:
        """Record a verdict. It is on the disk when this returns."""
        decision = item.row.decision(verdict, "page")
        if item.position is not None:  # the entry as it is now
            decision = decision._replace(
                subject=TagSubject(EntryRef.in_file(self.corpus, item.position), item.entity)
            )
        self.log.append([decision])
        self._set(item, verdict)
        self.history.append((item, decision))

    def add(self, closing: Item, entity: str) -> None:
        """Accept one more tag for an audited entry, which may not have been asked about."""
        self.decide(self._beside(closing, entity), "accept")

    def undo(self) -> Item:
        """Take back the latest decision, and return its item."""
        item, decision = self.history[-1]
        self.log.append([Decision(decision.subject, "undo")])
        self.history.pop()
        self._set(item, next((d.verdict for other, d in reversed(self.history) if other is item), None))
        return item

    def _in_file(self, decision: Decision) -> Decision:
        if not self.corpus.files or not isinstance(subject := decision.subject, TagSubject):
            return decision
        entry = EntryRef.in_file(self.corpus, self.positions[self._ids[subject.entry][0]])
        return decision._replace(subject=subject._replace(entry=entry))

    def _beside(self, closing: Item, entity: str) -> Item:
        """The item for an entity on the entry that this one closes. A new one is never asked about."""
        assert isinstance(closing.row, TagRow)
        subject = closing.row.subject._replace(entity=entity)
        if (key := self._key(subject) or "") not in self.items:
            row = closing.row._replace(
                subject=subject, suggestion=replace(closing.row.suggestion, entity=entity)
            )
            self.items[key] = Item(key, row, closing.position, asked=False)
            self._on_entry[closing.position].append(self.items[key])
        return self.items[key]

    def _added_earlier(self, decision: Decision) -> Item | None:
        if not isinstance(subject := decision.subject, TagSubject):
            return None
        closing = self.items.get(self._key(subject._replace(entity=NOTHING_ELSE)) or "")
        return closing and self._beside(closing, subject.entity)

    def _set(self, item: Item, verdict: Verdict | None) -> None:
        self._count(item, -1)
        item.verdict = verdict
        self._count(item, +1)

    def _count(self, item: Item, change: int) -> None:
        for entity in {"", item.entity} if item.asked else ():
            self._tallies[entity][item.verdict] += change

    def _key(self, subject: TagSubject | EdgeSubject) -> str | None:
        if isinstance(subject, EdgeSubject):
            question: object = tuple(subject)
        elif ids := self._ids[subject.entry]:
            question = (ids[0], self.corpus.texts[self.positions[ids[0]]][:200], subject.entity)
        else:
            return None
        return hashlib.sha256(ascii(question).encode()).hexdigest()[:16]

    def _item(self, row: TagRow | EdgeRow) -> Item | None:
        """The question that a row asks, unless its entry is gone or the corpus already answers it."""
        if (key := self._key(row.subject)) is None:
            return None
        if isinstance(row, EdgeRow):
            return Item(key, row, None)
        position, entity = self.positions[self._ids[row.subject.entry][0]], row.subject.entity
        known, doubted = self._known[position], row.suggestion.kind == "doubtful"
        if known.checked and not doubted:
            return None
        if entity in known.rejected or (entity in known.tags) != doubted:
            return None
        return Item(key, row, position)

    def _newly_typed(self, rows: list[TagRow | EdgeRow], logged: list[Decision]) -> list[Decision]:
        """A typed decision is recorded once, so it cannot overrule what was later decided on the page."""
        recorded = {self._key(d.subject): d.verdict for d in logged if d.via == "spreadsheet"}
        typed = {key: row for row in rows if row.verdict and (key := self._key(row.subject))}
        return [
            row.decision(row.verdict, "spreadsheet")
            for key, row in typed.items()
            if row.verdict and row.verdict != recorded.get(key)
        ]
