"""What to ask next, given the page's controls. Whatever was skipped comes last."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints, best_of_rows
from entitag.review_page.requests import MalformedRequestError, expect
from entitag.review_page.session import Session

PASSAGES = 20  # on a screen


@dataclass(frozen=True)
class Controls:
    """The page's search, filters and order.

    Attributes:
        kind: `new` for entries that came untagged, `missing` for the others, or `decided` for earlier work.
        least: The lowest probability; by default, the model's threshold.
        named: Only entities that the entry names.
        prefer: The id of an entry to start with, if it is in the queue.
        prefer_entity: The same for an entity.
    """

    search: str = ""
    entity: str = ""
    kind: Literal["", "new", "missing", "decided"] = ""
    least: float | None = None
    most: float = 1
    named: bool = False
    order: Literal["most-sure", "least-sure", "file"] = "most-sure"
    prefer: str = ""
    prefer_entity: str = ""

    @classmethod
    def parse(cls, asked: Mapping[str, str]) -> "Controls":
        """Read the controls from the page's address, where all is text and an unused one is empty."""
        types: dict[str, Any] = {"least": _number, "most": _number, "named": bool}
        given = (field.name for field in fields(cls) if asked.get(field.name))
        controls = cls(**{name: types.get(name, str.strip)(expect(asked[name], str, name)) for name in given})
        expect(controls.order, {"most-sure", "least-sure", "file"}, "order")
        return controls

    def without_entity(self) -> "Controls":
        """A copy without the filter on one entity."""
        return replace(self, entity="")

    def from_probability(self, least: float) -> "Controls":
        """A copy that lets through every probability from this one up."""
        return replace(self, least=float(least), most=1)


def _number(typed: str) -> float:
    try:
        return float(typed)
    except ValueError:
        raise MalformedRequestError(f"{typed!r:.40} is not a number.") from None


class Queues:
    """The queues of a session at one moment."""

    def __init__(self, session: Session, controls: Controls, for_bulk: bool = False) -> None:
        self._for_bulk = for_bulk
        self._session, self._pending, self._controls = session, session.pending, controls
        self._preferred = session.journal.positions.get(controls.prefer, -1)

    @cached_property
    def suggestions(self) -> Ints:
        """The places of the open suggestions that pass the controls."""
        pending, controls = self._pending, self._controls
        least = pending.threshold if controls.least is None else controls.least
        is_likely = (pending.probabilities >= least) & (pending.probabilities <= controls.most)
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
    def in_play(self) -> Ints:
        """The places of the `suggestions`, without any entity that was set aside and not asked for."""
        aside = self._columns([name for name in self.set_aside if name != self._controls.entity])
        return self.suggestions[~aside[self._pending.columns[self.suggestions]]]

    def next_pair(self, places: Ints) -> int:
        """The first of these pairs."""
        pending = self._pending
        sureness = np.where(
            pending.doubtful[places], 1 - pending.probabilities[places], pending.probabilities[places]
        )
        return int(places[self._first(pending.rows[places], pending.skipped[places], sureness)])

    @cached_property
    def entries(self) -> Ints:
        """The entries that have an open suggestion or no tag at all. A search finds any other too."""
        session, controls = self._session, self._controls
        if controls.kind == "decided":
            found = np.flatnonzero(self._allowed & (session.decided > 0))
            if controls.entity:
                return found[
                    [controls.entity in session.journal.entry(at).decisions for at in found.tolist()]
                ]
            return found
        wanted = np.zeros(len(session.tagged), bool)
        wanted[self._pending.rows[self.suggestions]] = True
        if not (controls.entity or controls.named or controls.least is not None or controls.most < 1):
            if controls.search:
                wanted |= self._allowed
            elif session.fitting:
                wanted |= self._allowed & ~session.tagged & ~session.checked
        return np.flatnonzero(wanted)

    def next_entry(self) -> int:
        """The first of the entries. Those that were decided on come round again, the oldest first."""
        session, pending, found = self._session, self._pending, self.entries
        best = best_of_rows(
            pending.rows[self.suggestions], pending.probabilities[self.suggestions], len(session.tagged)
        )
        is_done = session.checked[found] | (self._controls.kind == "decided")
        turns = np.maximum(session.skipped[found], session.decided[found] * is_done)
        return int(found[self._first(found, turns, best[found])])

    def next_passages(self) -> Ints:
        """A screen of the suggestions of the preferred entity, or else of the one that has the most."""
        pending, places = self._pending, self.in_play
        if not len(places):
            return places
        columns = pending.columns[places]
        is_preferred = columns == pending.column.get(self._controls.prefer_entity, -1)
        places = places[is_preferred if is_preferred.any() else columns == np.bincount(columns).argmax()]
        keys = self._keys(pending.rows[places], pending.probabilities[places])
        return places[np.lexsort((keys, pending.skipped[places]))[:PASSAGES]]

    @cached_property
    def audit(self) -> list[int]:
        """The sampled entries that are not finished, in the sample's order."""
        session = self._session
        return sorted(
            (at for at in session.audited if not session.checked[at]), key=session.skipped.__getitem__
        )

    @cached_property
    def _allowed(self) -> Bools:
        """Whether each entry passes the filters. An audit's do not, as the model's ticks would spoil it."""
        session, controls = self._session, self._controls
        allowed = np.ones(len(session.tagged), bool)
        allowed[self.audit] = self._for_bulk  # an audit does not show the tags that were accepted in bulk
        if controls.kind in ("new", "missing"):
            allowed &= session.curated == (controls.kind == "missing")
        return allowed & session.search.entries(controls.search) if controls.search else allowed

    def _passing(self, wanted: Bools) -> Ints:
        pending, controls, journal = self._pending, self._controls, self._session.journal
        places = np.flatnonzero(wanted & pending.is_open & (pending.named if controls.named else True))
        if controls.entity:
            entities = self._columns([controls.entity])
        else:  # a merged entity has suggestions until the next fit
            entities = ~self._columns([s.name for s in journal.names if journal.spelled(s.name) != s.name])
        return places[entities[pending.columns[places]] & self._allowed[pending.rows[places]]]

    def _columns(self, names: list[str]) -> Bools:
        chosen = np.zeros(len(self._pending.names), bool)
        chosen[[self._pending.column[name] for name in names if name in self._pending.column]] = True
        return chosen

    def _keys(self, rows: Ints, sureness: Floats) -> Floats:
        return {"most-sure": -sureness, "least-sure": sureness, "file": rows.astype(float)}[
            self._controls.order
        ]

    def _first(self, rows: Ints, turns: Ints, sureness: Floats) -> int:
        turns = np.where(rows == self._preferred, -1, turns)
        return int(np.where(turns == turns.min(), self._keys(rows, sureness), np.inf).argmin())
