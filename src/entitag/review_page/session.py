"""A review in progress: the decisions, the suggestions, and the model that keeps them fresh."""

import logging
import time
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

import numpy as np

from entitag.collection.background import BackgroundFit
from entitag.collection.collection import Collection
from entitag.corpus.vocabulary import Entity
from entitag.errors import InputError
from entitag.graph.sample import EdgeSample, read_sample
from entitag.proposals.finder import Proposal, discover
from entitag.review.audits import Audit, open_audit
from entitag.review.decided_names import dismissed_names
from entitag.review.decisions import NOTHING_ELSE, SampleSubject
from entitag.review.feedback import record_typed, typed_decisions
from entitag.review.identity import EntryRef
from entitag.review.journal import Journal
from entitag.review.suggestions_file import AUDIT, EdgeRow, TagRow, read_suggestions
from entitag.review_page.fitting import Fitted, fit_for_page
from entitag.review_page.pending import Pending
from entitag.review_page.reasons import Keywords
from entitag.review_page.search import Search

log = logging.getLogger(__name__)

# The model is fitted again after so many decisions, or after fewer and a pause of so many seconds.
BATCH, PAUSE = 20, 5
MOST_FOR_NAMES = 20_000  # entries


class Session:
    """What one server asks about. It is not safe for threads.

    Attributes:
        tagged: Whether each entry has a tag.
        curated: Whether its file gave it one.
        checked: Whether its tags are known to be all.
        decided: For each entry, higher if it was decided on later, and 0 if it never was.
        skipped: For each entry, higher if it was skipped later, and 0 if it is not skipped.
        has_own_tag: Whether it has a tag that was not accepted in bulk.
        file_audit: The audit's sample that is being reviewed as a file, if any.
        edges: The edges to review.
        n_lost: How many suggestions of a file are for entries that the corpus no longer has.
        n_fits: How often the model was fitted.
        fitting: What fits the model again. A review of a file has none.
    """

    def __init__(
        self, journal: Journal, fitted: Fitted, fitting: BackgroundFit[Fitted] | None = None
    ) -> None:
        self.journal, self.fitting, (self.pending, self.keywords, self.model) = journal, fitting, fitted
        self.search = Search(journal)
        known = journal.corpus.known()
        self.tagged = np.array([bool(entry.tags) for entry in known], bool)
        self.curated = np.array([bool(entry.curated) for entry in known], bool)
        self.checked = np.array([entry.checked for entry in known], bool)
        self.decided, self.skipped = np.zeros(len(known), int), np.zeros(len(known), int)
        self.has_own_tag = np.array([bool(entry.without_automatic().tags) for entry in known], bool)
        self.file_audit: Audit | None = None
        self._open_audit = open_audit(journal)
        self.edges: list[EdgeRow] = []
        self.edge_sample: EdgeSample | None = None
        self.described: dict[str, Entity] = {}
        self.n_lost, self.n_fits = 0, int(fitting is not None)
        self._results: list[Fitted] = []
        self._n_seen = self._n_unlearned = 0
        self._last_change = time.monotonic()
        self._note_changes()
        self._n_learned, self._n_unlearned = self._n_seen, 0

    @classmethod
    def learning(cls, collection: Collection) -> "Session":
        """A review that makes its own suggestions."""
        results: list[Fitted] = []
        fit = partial(fit_for_page, collection.tagger, collection.journal)
        fitting = BackgroundFit("The model", fit, results.append, keep_process=True)
        try:
            session = cls(collection.journal, fitting.run(), fitting)
        except BaseException:
            fitting.close()
            raise
        session._results = results
        return session

    @classmethod
    def of_file(cls, journal: Journal, path: Path, language: str) -> "Session":
        """A review of a suggestions file, an audit's sample or a sample of edges.

        What the file's decision column says already is recorded first.
        """
        rows = list(read_suggestions(path))
        tags = [row for row in rows if isinstance(row, TagRow)]
        positions = journal.finder.find(row.subject.entry for row in tags)
        found = [(position, row) for row in tags for position in positions[row.subject.entry][:1]]
        if tags and not found:
            raise InputError(f"{path}: none of these suggestions is for an entry of this corpus.")
        if n_new := record_typed(journal, typed_decisions(rows)):
            log.info(f"Recorded in {journal.log}: {n_new:,} new from the decision column of {path}.")
        is_audit, excluded = any(row.suggestion.kind == AUDIT for row in tags), journal.vocabulary.excluded
        asked = [
            (at, row) for at, row in found if not (is_audit or row.is_typed or row.subject.entity in excluded)
        ]
        session = cls(
            journal, Fitted(Pending.of_rows(asked, journal), Keywords.of(journal.reviewed(), language))
        )
        session.n_lost = len(tags) - len(found)
        for _, row in asked:  # the model that wrote the file may have known more than this vocabulary does
            entity = session.described.get(name := row.subject.entity) or session.entity(name)
            said = (match.text for match in row.suggestion.evidence.matches)
            aliases = tuple(dict.fromkeys([*entity.aliases, *said]))
            session.described[name] = Entity(
                name, aliases, entity.description, entity.type or row.type, entity.uri or row.uri
            )
        if edges := [row for row in rows if isinstance(row, EdgeRow)]:
            session.edges, session.edge_sample = edges, read_sample(path)
        if is_audit:
            session.file_audit = Audit.read(journal, path)
        return session

    def entity(self, name: str) -> Entity:
        """All that is known of an entity."""
        return self.described.get(name) or self.journal.entities.by_name.get(name) or Entity(name)

    @property
    def is_fitting(self) -> bool:
        """Whether the model is learning from the latest decisions, or its result has yet to be taken in."""
        return bool(self.fitting and self.fitting.is_running) or bool(self._results)

    def catch_up(self) -> None:
        """Take in the decisions of any process, and a fit that has ended. Start the next if it is due."""
        self.journal.refresh()
        self._note_changes()
        while self._results:
            self._adopt(self._results.pop(0))
        has_paused = time.monotonic() - self._last_change > PAUSE
        if self.fitting and not self.is_fitting and self._n_unlearned >= (1 if has_paused else BATCH):
            self._n_learned, self._n_unlearned = self._n_seen, 0
            self.fitting.request()

    def close(self) -> None:
        """Stop any fitting."""
        if self.fitting:
            self.fitting.close()

    @cached_property
    def proposals(self) -> list[Proposal]:
        """What `discover` finds, of all kinds in turn. Of a large corpus it reads an even sample."""
        journal = self.journal
        sample = journal.reviewed().select(
            range(0, len(journal.corpus), 1 + len(journal.corpus) // MOST_FOR_NAMES)
        )
        dismissed = dismissed_names(journal.names.values())
        found = discover(
            sample,
            journal.vocabulary,
            language=",".join(self.keywords.reader.languages.tags),
            dismissed=dismissed,
        )
        aliases = {proposal.name for proposal in found.aliases}
        entities = [proposal for proposal in found if proposal.name not in aliases]
        return [p for turn in zip_longest(entities, found.duplicates, found.aliases) for p in turn if p]

    @property
    def audit(self) -> Audit | None:
        """The audit whose entries are asked about."""
        return self.file_audit or self._open_audit

    @property
    def audited(self) -> dict[int, EntryRef]:
        """The entries of that audit's sample by position, in its order."""
        return self.audit.entries if self.audit else {}

    def _note_changes(self) -> None:
        changes = self.journal.changes
        latest = {topic: number for number, topic in enumerate(changes[self._n_seen :], self._n_seen + 1)}
        for topic, number in latest.items():
            if isinstance(topic, SampleSubject):
                self._open_audit = open_audit(self.journal)
                continue
            if isinstance(topic, int):
                entry = self.journal.entry(topic)
                self.tagged[topic], self.checked[topic] = bool(entry.known.tags), entry.known.checked
                self.has_own_tag[topic] = bool(entry.known.without_automatic().tags)
                self.decided[topic] = number if entry.decisions else 0
                self.skipped[topic] = number if NOTHING_ELSE in entry.skipped else 0
                self.pending.update(topic, entry, number)
            self._n_unlearned += 1
            self._last_change = time.monotonic()
        self._n_seen = len(changes)

    def _adopt(self, fitted: Fitted) -> None:
        changed = _entries(self.journal.changes[self._n_learned :])
        fitted.pending.keep_decided(self.pending, changed)
        self.pending, self.keywords, self.model = fitted
        for position in changed:
            self.pending.update(position, self.journal.entry(position), self._n_seen)
        self.n_fits += 1


def _entries(topics: Sequence[object]) -> list[int]:
    return list({topic for topic in topics if isinstance(topic, int)})
