"""A review in progress: the decisions, the suggestions, and the model that is refitted in the background."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from entitag._util.arrays import Ints
from entitag.collection.background import BackgroundFit
from entitag.collection.collection import Collection
from entitag.corpus.vocabulary import Entity
from entitag.errors import InputError
from entitag.proposals.finder import Proposal, discover
from entitag.review.audits import Audit, open_audit
from entitag.review.decided_names import dismissed_names
from entitag.review.decisions import Decision, NameSubject, SampleSubject
from entitag.review.feedback import record_typed, typed_decisions
from entitag.review.identity import EntryRef
from entitag.review.journal import Journal
from entitag.review.replay import entity_of
from entitag.review.suggestions_file import AUDIT, EdgeRow, TagRow, read_suggestions
from entitag.review_page.controls import LOWEST_SHARE
from entitag.review_page.entry_states import EntryStates
from entitag.review_page.fitting import Fitted, PageFit, would_wait_for_vectors
from entitag.review_page.pending import LEAST_PROBABILITY, Pending
from entitag.review_page.reasons import Keywords
from entitag.review_page.search import Search
from entitag.tagging.suggestion import Suggestion

if TYPE_CHECKING:
    from entitag.graph.sample import EdgeSample

log = logging.getLogger(__name__)

# The model is fitted again after so many decisions, or after fewer and a pause of so many seconds.
BATCH, PAUSE = 20, 5
MOST_FOR_NAMES = 20_000  # entries
MOST_ALIASES = 10  # that a search for an entity's names uses


class Session:
    """The state of one review page's server. It is not safe for threads.

    Attributes:
        entries: What is known of each entry.
        is_withdrawn: For each column of `pending`, whether its entity was merged or excluded since the fit.
        file_name: The file of suggestions that is being reviewed, if any.
        file_audit: The audit's sample that is being reviewed as a file, if any.
        edges: The edges to review, and `edge_sample` the sample that they are.
        described: The entities of a file under review, with the aliases and details that it gives.
        n_lost: How many suggestions of a file are for entries that the corpus no longer has.
        n_fits: How often the model was fitted.
        fitting: What fits the model again. A review of a file has none.
        is_provisional: Whether the suggestions come from words alone, while the vectors are being made.
    """

    def __init__(
        self, journal: Journal, fitted: Fitted, search: Search, fitting: BackgroundFit[Fitted] | None = None
    ) -> None:
        self.journal, self.search, self.fitting = journal, search, fitting
        self.pending, self.keywords, self.model, self.is_provisional = fitted
        self.entries = EntryStates(journal)
        self.file_name = ""
        self.file_audit: Audit | None = None
        self._open_audit = open_audit(journal)
        self.edges: list[EdgeRow] = []
        self.edge_sample: EdgeSample | None = None
        self.described: dict[str, Entity] = {}
        self._spellings: dict[str, tuple[str, ...]] = {}
        self.n_lost, self.n_fits = 0, int(fitting is not None)
        self._results: list[Fitted] = []
        self._n_seen = self._n_unlearned = 0
        self._last_change = time.monotonic()
        self._follow_names()
        self._note_changes()
        self._n_learned, self._n_unlearned = self._n_seen, 0

    @classmethod
    def learning(cls, collection: Collection) -> Session:
        """Start a review whose suggestions come from a model, which is refitted as decisions are made."""
        results: list[Fitted] = []
        tagger, journal = collection.tagger, collection.journal
        fit = PageFit(tagger, journal, words_first=would_wait_for_vectors(tagger, journal))
        fitting = BackgroundFit("The model", fit, results.append, keep_process=True)
        search = Search(journal)
        indexing = threading.Thread(target=search.prepare, daemon=True)  # while this process would only wait
        try:
            indexing.start()
            fitted = fitting.run()
            indexing.join()
            session = cls(journal, fitted, search, fitting)
        except BaseException:
            fitting.close()
            raise
        session._results = results
        session.catch_up()
        return session

    @classmethod
    def of_file(cls, journal: Journal, path: Path, language: str) -> Session:
        """Start a review of a suggestions file, an audit's sample or a sample of edges.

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
        named = (
            (at, replace(row.suggestion, entity=journal.spelled(row.subject.entity, row.uri)))
            for at, row in asked
        )
        pending = Pending.of_suggestions(named, journal)
        session = cls(journal, Fitted(pending, Keywords.of(journal.reviewed(), language)), Search(journal))
        session.file_name, session.n_lost = path.name, len(tags) - len(found)
        for _, row in asked:  # the model that wrote the file may have known more than this vocabulary does
            entity = session.described.get(name := row.subject.entity) or session.entity(name)
            said = (match.text for match in row.suggestion.evidence.matches)
            aliases = tuple(dict.fromkeys([*entity.aliases, *said]))
            session.described[name] = Entity(
                name, aliases, entity.description, entity.type or row.type, entity.uri or row.uri
            )
        if edges := [row for row in rows if isinstance(row, EdgeRow)]:
            from entitag.graph.sample import read_sample  # loads NetworkX

            session.edges, session.edge_sample = edges, read_sample(path)
        if is_audit:
            session.file_audit = Audit.read(journal, path)
        return session

    def entity(self, name: str) -> Entity:
        """All that is known of an entity."""
        return self.described.get(name) or self.journal.entities.by_name.get(name) or Entity(name)

    def names_of(self, name: str) -> list[str]:
        """The ways in which texts write an entity: its label, its aliases, and what `discover` has seen."""
        entity = self.entity(name)
        return [entity.label, *entity.aliases[:MOST_ALIASES], *self._spellings.get(name, ())]

    def new_suggestions(self) -> Ints:
        """The places of the open suggestions, from the threshold up, for entries that nobody tagged."""
        pending = self.pending
        is_new = pending.is_open & ~pending.doubtful & ~self.entries.has_own_tag[pending.rows]
        is_likely = (pending.probabilities >= pending.threshold) & ~self.is_withdrawn[pending.columns]
        return np.flatnonzero(is_new & is_likely)

    @property
    def least_probability(self) -> float:
        """The lowest probability that the filters can ask for."""
        return LEAST_PROBABILITY if self.fitting else LOWEST_SHARE

    def check_full_model(self) -> None:
        """Raise an error if the suggestions are provisional, and so unfit for samples and bulk steps."""
        if self.is_provisional:
            raise InputError(
                "The entries are still being embedded. Try again once the model has their vectors."
            )

    def reopen(self, decided: Sequence[tuple[int, Decision]]) -> None:
        """Bring back the suggestions of a step that was taken back, even if an earlier server made them."""
        gone = [
            (position, Suggestion(name, line.probability, kind="doubtful" if line.curated else "new"))
            for position, line in decided
            if line.probability is not None
            and self.pending.place_of(position, name := self.journal.spelled(entity_of(line))) is None
        ]
        if gone:
            self.pending.keep_decided(Pending.of_suggestions(gone, self.journal), [at for at, _ in gone])
            self._follow_names()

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
        is_due = self.is_provisional or self._n_unlearned >= (1 if has_paused else BATCH)
        if self.fitting and not self.is_fitting and is_due:
            self._n_learned, self._n_unlearned = self._n_seen, 0
            self.fitting.request()

    def close(self) -> None:
        """Stop any fitting."""
        if self.fitting:
            self.fitting.close()

    @cached_property
    def proposals(self) -> list[Proposal]:
        """What `discover` finds, its three kinds in turn. Of a large corpus it reads an even sample."""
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
        self._spellings = {proposal.name: proposal.spellings for proposal in found}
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
        """Update the entries and the suggestions for the decisions that are new in the journal."""
        changes = self.journal.changes
        latest = {target: number for number, target in enumerate(changes[self._n_seen :], self._n_seen + 1)}
        self._n_seen = len(changes)
        if self.journal.entities is not self._followed:
            self._follow_names()
        names = [target for target in latest if isinstance(target, NameSubject)]
        for position in self.entries.affected_by(names):
            self.entries.update(position, entry := self.journal.entry(position), None)
            self.pending.update(position, entry, self._n_seen)
        for target, number in latest.items():
            if isinstance(target, SampleSubject):
                self._open_audit = open_audit(self.journal)
                continue
            if isinstance(target, int):
                self.entries.update(target, entry := self.journal.entry(target), number)
                self.pending.update(target, entry, number)
            self._n_unlearned += 1
            self._last_change = time.monotonic()

    def _follow_names(self) -> None:
        """Update the suggestions' columns after entities were renamed, merged or excluded."""
        journal, entities = self.journal, self.journal.entities

        def may_withdraw(name: str) -> bool:  # a file may suggest entities that the corpus does not have
            return bool(self.fitting) or entities.left_out(name) or journal.spelled(name) != name

        self.pending.follow_names(journal)
        listed, self._followed = entities.by_name, entities
        self.is_withdrawn = np.array(
            [name not in listed and may_withdraw(name) for name in self.pending.names], bool
        )

    def _adopt(self, fitted: Fitted) -> None:
        """Switch to the suggestions of a finished fit, and apply the decisions made since it began."""
        changed = list({at for at in self.journal.changes[self._n_learned :] if isinstance(at, int)})
        fitted.pending.follow_names(self.journal)
        fitted.pending.keep_decided(self.pending, changed)
        self.pending, self.keywords, self.model, self.is_provisional = fitted
        self._follow_names()
        for position in changed:
            self.pending.update(position, self.journal.entry(position), self._n_seen)
        self.n_fits += 1
