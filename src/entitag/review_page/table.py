"""The table of all entries, and adding or removing a tag on a selection of them."""

from functools import cached_property

import numpy as np

from entitag._util.arrays import Bools, Ints, best_of_rows
from entitag.errors import InputError
from entitag.review.decisions import Verdict
from entitag.review.entity_changes import known_entity
from entitag.review.journal import StaleError
from entitag.review_page.cards import pieces
from entitag.review_page.controls import Controls
from entitag.review_page.queues import Queues
from entitag.review_page.reasons import Reason
from entitag.review_page.requests import Json, expect
from entitag.review_page.session import Session
from entitag.review_page.steps import record
from entitag.terminal import counted
from entitag.words.search_index import match_spans, phrases_of, words_of
from entitag.words.tokens import passage_around

#: An entry's states, from the least finished to the most. `audit` is one that an open audit holds back.
STATES = ("untagged", "skipped", "audit", "bulk", "partly", "tagged", "complete")
EXCERPT, SEARCHED = 100, 20_000  # characters that an excerpt adds to a match, and in which one is looked for
MOST_LISTED = 12  # tags in a row


class Table:
    """The entries that pass the controls, at one moment."""

    def __init__(self, session: Session, controls: Controls) -> None:
        self._session, self._controls = session, controls
        self._queues = Queues(session, Controls())

    @cached_property
    def states(self) -> Ints:
        """Each entry's state, as its place in `STATES`."""
        entries, is_held = self._session.entries, np.zeros(len(self._session.entries), bool)
        is_held[self._queues.audit] = True
        conditions = {
            "complete": entries.checked,
            "audit": is_held,
            "tagged": entries.curated & entries.has_own_tag,
            "partly": entries.has_own_tag,
            "bulk": entries.n_bulk > 0,
            "skipped": entries.skipped > 0,
        }
        return np.select(list(conditions.values()), list(map(STATES.index, conditions)))

    @cached_property
    def positions(self) -> Ints:
        """The entries in the order that was asked for. The one whose id was searched for is always first."""
        session, controls = self._session, self._controls
        found = session.search.hits(controls.search) if controls.search else np.arange(len(session.entries))
        found = found[self._passing()[found]]
        if (keys := self._keys(controls.sort.removeprefix("-"))) is not None:
            keys = -keys[found] if controls.sort.startswith("-") else keys[found]
            is_exact = found == session.journal.positions.get(controls.search, -1)
            found = found[np.argsort(np.where(is_exact, -np.inf, keys), kind="stable")]
        return found

    def row(self, position: int) -> Json:
        """Return an entry's row as JSON. An audit's entries show no suggestion and no unread tag."""
        session, pending, state = self._session, self._session.pending, STATES[self.states[position]]
        known = session.journal.entry(position).known
        known = known.without_automatic() if state == "audit" else known
        places = [at for at in pending.best_first(position) if self._is_suggested[at]]
        return {
            "id": session.journal.corpus.ids[position],
            "pieces": self._excerpt(session.journal.corpus.texts[position]),
            "tags": [[tag, known.state(tag)] for tag in known.tags[:MOST_LISTED]],
            "n_tags": len(known.tags),
            "suggestions": [[pending.name(at), float(pending.probabilities[at])] for at in places],
            "state": state,
        }

    @cached_property
    def _is_suggested(self) -> Bools:
        is_suggested = np.zeros(len(self._session.pending.rows), bool)
        is_suggested[self._queues.suggestions] = True
        return is_suggested

    def _passing(self) -> Bools:
        session, controls = self._session, self._controls
        passing = np.ones(len(session.entries), bool)
        if controls.state in STATES:
            passing = self.states == STATES.index(controls.state)
        elif controls.state == "suggested":
            passing = self._mask(session.pending.rows[self._queues.suggestions])
        elif controls.state == "decided":
            passing = session.entries.decided > 0
        return passing & self._of_entity() if controls.entity else passing

    def _of_entity(self) -> Bools:
        session, having = self._session, self._controls.having
        name = session.journal.spelled(self._controls.entity)
        has_tag = self._mask(np.fromiter(session.entries.by_tag.get(name, ()), int))
        for position in self._queues.audit:
            has_tag[position] &= name not in session.journal.entry(position).known.automatic
        if having == "named":
            return session.search.naming(session.names_of(name)) & ~has_tag
        is_suggested = self._mask(session.pending.rows[Queues(session, Controls(entity=name)).suggestions])
        return {"tagged": has_tag, "suggested": is_suggested}.get(having, has_tag | is_suggested)

    def _mask(self, positions: Ints) -> Bools:
        return np.bincount(positions, minlength=len(self._session.entries)) > 0

    def _keys(self, column: str) -> np.ndarray | None:
        session, places = self._session, self._queues.suggestions
        if column in ("id", "text"):
            return session.search.ranks[column]
        if column == "suggestions":
            pending = session.pending
            return best_of_rows(pending.rows[places], pending.probabilities[places], len(session.entries))
        return {"tags": session.entries.n_tags, "state": self.states}.get(column)

    def _excerpt(self, text: str) -> list[Json]:
        """A text's opening or, in a search, the passage around its first match."""
        controls = self._controls
        names = self._session.names_of(controls.entity) if controls.having == "named" else []
        phrases = [*phrases_of(controls.search), *map(words_of, filter(None, names))]
        spans = match_spans(text[:SEARCHED], phrases) if phrases else []
        start, end = spans[0] if spans else (0, 0)
        return pieces(
            text, [Reason("name", spans)], passage_around(text, start, min(len(text), end + EXCERPT))
        )


def table_screen(session: Session, controls: Controls) -> Json:
    """One page of the table."""
    table = Table(session, controls)
    shown, pager = controls.paged(len(table.positions))
    return {"rows": list(map(table.row, table.positions[shown].tolist())), **pager}


def selection(session: Session, asked: Json) -> list[int]:
    """The entries that a request selects: its `ids`, or else all that pass its `controls`."""
    if "ids" in asked:
        positions = [
            session.journal.positions.get(id, -1) for id in dict.fromkeys(expect(asked["ids"], [str], "ids"))
        ]
        is_stale = -1 in positions
    else:
        expect(asked, {"controls": dict, "count": int})
        positions = Table(session, Controls.parse(asked["controls"])).positions.tolist()
        is_stale = len(positions) != asked["count"]
    if is_stale:
        raise StaleError("The entries have changed. Select them again.")
    return positions


def tag_entries(session: Session, positions: list[int], entity: str, verdict: Verdict) -> Json:
    """Add a tag to these entries, or remove it, as one step. Those that need no change are left alone."""
    journal, is_added = session.journal, verdict == "accept"
    name = journal.spelled(entity)
    name = name if not is_added and session.entries.by_tag.get(name) else known_entity(journal, entity)
    unchanged = ("curated", "accepted") if is_added else ("none", "rejected")
    changing = [at for at in positions if journal.entry(at).known.state(name) not in unchanged]
    if not changing:
        raise InputError(f"{'Every' if is_added else 'No'} selected entry has the tag {name}.")
    reply = record(session, [d for at in changing for d in journal.on_entry(at, {name: verdict}, "page")])
    done = f"Added {name} to" if is_added else f"Removed {name} from"
    entries = counted(len(changing), "entry", "entries")
    n_others = len(positions) - len(changing)
    others = f". {n_others:,} {'had it already' if is_added else 'did not have it'}" if n_others else ""
    return reply | {"message": f"{done} {entries}{others}"}
