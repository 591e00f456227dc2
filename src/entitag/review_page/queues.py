"""What to ask next, given the page's controls. Whatever was skipped comes last."""

from functools import cached_property

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints, best_of_rows
from entitag.review.history import positions_of
from entitag.review.replay import entity_of
from entitag.review_page.controls import Controls
from entitag.review_page.session import Session

PASSAGES = 20  # on a screen


class Queues:
    """The suggestions and entries that are left to review under some controls, at one moment.

    A suggestion is given by its place, which is its index in the arrays of `Pending`.

    Args:
        for_bulk: Include the entries of an open audit, whose cards do not show tags accepted in bulk.
    """

    def __init__(self, session: Session, controls: Controls, for_bulk: bool = False) -> None:
        self._session, self._pending, self._states = session, session.pending, session.entries
        self._controls, self._for_bulk = controls, for_bulk
        self._since = len(session.journal.changes) if controls.since is None else controls.since

    @cached_property
    def suggestions(self) -> Ints:
        """The places of the open suggestions that pass the controls."""
        pending, controls = self._pending, self._controls
        least = controls.least or (0 if controls.most else pending.threshold)
        is_likely = (pending.probabilities >= least) & (pending.probabilities <= (controls.most or 1))
        return self._passing(is_likely & ~pending.doubtful)

    @cached_property
    def doubts(self) -> Ints:
        """The places of the tags that look wrong."""
        return self._passing(self._pending.doubtful)

    @cached_property
    def set_aside(self) -> dict[str, str]:
        """The entities that were set aside, each with the step that did it."""
        names = self._session.journal.names.items()
        return {
            subject.name: d.step
            for subject, d in names
            if d.verdict == "skip" and not subject.entity and subject.name in self._pending.column
        }

    @cached_property
    def active(self) -> Ints:
        """The places of the `suggestions`, without those of set-aside entities that were not asked for."""
        aside = self._column_mask([name for name in self.set_aside if name != self._controls.entity])
        return self.suggestions[~aside[self._pending.columns[self.suggestions]]]

    @cached_property
    def reopened(self) -> list[tuple[int, str]]:
        """The entries and entities of the step that was just taken back, without those of an audit."""
        journal = self._session.journal
        return [
            (position, journal.spelled(entity_of(line)))
            for line in journal.steps.get(self._controls.undone, [])
            if line.via != "bulk"
            for position in positions_of(journal, [line])
            if position not in self.audit
        ]

    @cached_property
    def reopened_places(self) -> Ints:
        """The places of the `reopened` pairs that are open suggestions."""
        places = (self._pending.place_of(*pair) for pair in self.reopened)
        return np.array(
            [place for place in places if place is not None and self._pending.is_open[place]], int
        )

    def next_pair(self, places: Ints) -> int | None:
        """Return the place of a pair that was just reopened, or else of the first of these in the order."""
        pending, places = self._pending, self.reopened_places if len(self.reopened_places) else places
        if not len(places):
            return None
        confidence = np.where(
            pending.doubtful[places], 1 - pending.probabilities[places], pending.probabilities[places]
        )
        return int(places[self._first(pending.rows[places], pending.skipped[places], confidence)])

    @cached_property
    def entries(self) -> Ints:
        """The entries that have an open suggestion or no tag at all.

        A search finds any other too, and so does `decided`, but only until it is confirmed again.
        """
        session, states, controls = self._session, self._states, self._controls
        allowed = self._allowed & ~(states.checked & (states.decided > self._since))
        if controls.kind == "decided":
            found = np.flatnonzero(allowed & (states.decided > 0))
            if controls.entity:
                return found[
                    [controls.entity in session.journal.entry(at).decisions for at in found.tolist()]
                ]
            return found
        wanted = np.zeros(len(states), bool)
        wanted[self._pending.rows[self.suggestions]] = True
        if not (controls.entity or controls.named or controls.least or controls.most):
            if controls.search:
                wanted |= allowed
            elif session.fitting:
                wanted |= allowed & states.is_untagged
        return np.flatnonzero(wanted)

    def next_entry(self) -> int | None:
        """The entry that was just reopened, or whose id was searched for, or else the first one."""
        states, pending, found = self._states, self._pending, self.entries
        if self.reopened or not len(found):
            return self.reopened[0][0] if self.reopened else None
        best = best_of_rows(
            pending.rows[self.suggestions], pending.probabilities[self.suggestions], len(states)
        )
        is_done = states.checked[found] | (self._controls.kind == "decided")
        deferrals = np.maximum(states.skipped[found], states.decided[found] * is_done)
        is_exact = found == self._session.journal.positions.get(self._controls.search, -1)
        return int(
            found[
                self._first(
                    found, np.where(is_exact & (deferrals <= self._since), -1, deferrals), best[found]
                )
            ]
        )

    def next_passages(self) -> Ints:
        """Return a screenful of places, all of the preferred entity or else of the one that has the most."""
        if len(self.reopened_places):
            return self.reopened_places[:PASSAGES]
        pending, places = self._pending, self.active
        if not len(places):
            return places
        columns = pending.columns[places]
        is_preferred = columns == pending.column.get(self._controls.prefer_entity, -1)
        places = places[is_preferred if is_preferred.any() else columns == np.bincount(columns).argmax()]
        keys = self._sort_keys(pending.rows[places], pending.probabilities[places])
        return places[np.lexsort((keys, pending.skipped[places]))[:PASSAGES]]

    @cached_property
    def audit(self) -> list[int]:
        """The positions of the open audit's unfinished entries, in its order, with skipped ones last."""
        states = self._states
        return sorted(
            (at for at in self._session.audited if not states.checked[at]), key=states.skipped.__getitem__
        )

    @cached_property
    def _allowed(self) -> Bools:
        """Whether each entry passes the filters. An audit's entries do not, as suggestions would bias it."""
        session, controls = self._session, self._controls
        allowed = np.ones(len(self._states), bool)
        allowed[self.audit] = self._for_bulk
        if controls.kind in ("new", "missing"):
            allowed &= self._states.curated == (controls.kind == "missing")
        return allowed & session.search.entries(controls.search) if controls.search else allowed

    def _passing(self, wanted: Bools) -> Ints:
        pending, controls = self._pending, self._controls
        places = np.flatnonzero(wanted & pending.is_open & (pending.named if controls.named else True))
        entities = ~self._session.is_withdrawn
        if controls.entity:
            entities &= self._column_mask([self._session.journal.spelled(controls.entity)])
        return places[entities[pending.columns[places]] & self._allowed[pending.rows[places]]]

    def _column_mask(self, names: list[str]) -> Bools:
        chosen = np.zeros(len(self._pending.names), bool)
        chosen[[self._pending.column[name] for name in names if name in self._pending.column]] = True
        return chosen

    def _sort_keys(self, rows: Ints, confidence: Floats) -> Floats:
        keys = {"most-sure": -confidence, "least-sure": confidence, "file": rows.astype(float)}
        return keys[self._controls.order]

    def _first(self, rows: Ints, deferrals: Ints, confidence: Floats) -> int:
        """Return the index of the first item in the chosen order, among those that were deferred least."""
        return int(np.where(deferrals == deferrals.min(), self._sort_keys(rows, confidence), np.inf).argmin())
