"""Applying the decisions on one entry to what its file says.

The file may be an export, and so hold some of the decisions already. Those are first taken out again, so that
an undo reaches them. Where the curator has edited the export since, the edit is the later change and wins.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from entitag.corpus.known import Known, TagState
from entitag.review.decisions import NOTHING_ELSE, UNRECORDED, Decision, TagSubject, standing
from entitag.review.past_exports import ExportedSteps

# The ways of accepting a tag unread. A decision never overrules one of a lower rank, and people have rank 0.
_UNREAD_RANKS = {"bulk": 1, "export": 2}


class EntryState(NamedTuple):
    """An entry after its decisions.

    Attributes:
        known: What is known of its tags now.
        decisions: The decision that counts for each entity.
        skipped: The entities that were skipped.
        undecided: What its file would say without any of the log's decisions.
        n_overruled: How many of its decisions were reversed by hand in an export.
    """

    known: Known
    decisions: dict[str, Decision]
    skipped: set[str]
    undecided: Known
    n_overruled: int = 0


def replay(
    in_file: Known,
    lines: Sequence[Decision],
    undone: Container[str],
    export: ExportedSteps | None,
    spelled: Callable[[str], str],
) -> EntryState:
    """Apply the decisions on one entry to what its file says, and return the resulting state.

    Args:
        in_file: What the corpus's file says of the entry.
        lines: All the log's lines about the entry, including those that were undone.
        undone: The steps that were taken back.
        export: The steps that the file holds, if it is known to be an export.
        spelled: Gives the present name of an entity.
    """
    written = standing([d for d in lines if d.step in export.steps], export.undone) if export else []
    undecided, overruled = _without_exported(in_file, by_entity(lines, spelled), by_entity(written, spelled))
    now = standing(lines, undone)
    effective = {
        entity: decision
        for entity, own in by_entity(now, spelled).items()
        if (decision := _effective(d for d in own if d not in overruled))
        and _applies(undecided, entity, decision)
    }
    known = undecided
    for entity, decision in effective.items():
        if entity != NOTHING_ELSE:
            known = known.with_state(entity, _state_after(known, entity, decision))
    if completion := effective.get(NOTHING_ELSE):
        known = _after_completion(known, completion)
    in_order = [tag for tag in dict.fromkeys([*in_file.tags, *known.tags]) if tag in known.tags]
    skipped = {spelled(entity_of(d)) for d in now if d.verdict == "skip"}
    n_overruled = len({spelled(entity_of(d)) for d in now if d in overruled} - effective.keys())
    return EntryState(known._replace(tags=in_order), effective, skipped, undecided, n_overruled)


def state_of(known: Known, entity: str) -> TagState:
    """Return an entity's state on an entry. `NOTHING_ELSE` is accepted once review has completed it."""
    if entity == NOTHING_ELSE:
        return "accepted" if known.audited or known.confirmed else "none"
    return known.state(entity)


def entity_of(decision: Decision) -> str:
    """The entity that a decision on a tag is about, or else an empty string."""
    return decision.subject.entity if isinstance(decision.subject, TagSubject) else ""


def by_entity(lines: Iterable[Decision], spelled: Callable[[str], str]) -> dict[str, list[Decision]]:
    """The accepts and rejects among an entry's lines, under the present names of their entities."""
    groups: dict[str, list[Decision]] = {}
    for decision in lines:
        if decision.verdict in ("accept", "reject"):
            groups.setdefault(spelled(entity_of(decision)), []).append(decision)
    return groups


def export_evidence(
    in_file: Known, lines: dict[str, list[Decision]], undone_at: Mapping[str, datetime], has_columns: bool
) -> Iterator[tuple[str, float]]:
    """Yield each decision's step, with a score for how clearly the entry in the file reflects it."""
    for entity, own in lines.items():
        earlier: list[tuple[Decision, float]] = []
        for decision in sorted(own, key=_time):
            while earlier and undone_at.get(earlier[-1][0].step, UNRECORDED) < decision.time:
                earlier.pop()
            shown = _evidence_in_file(in_file, entity, decision, has_columns)
            yield decision.step, shown - (earlier[-1][1] if earlier else 0)
            earlier.append((decision, shown))


def _time(decision: Decision) -> datetime:
    return decision.time


def _evidence_in_file(known: Known, entity: str, decision: Decision, has_columns: bool) -> float:
    """1 if the file shows a decision's effect, -1 if it lacks it, and 0 if it would look the same without."""
    before, state = _state_before(known, entity, decision), state_of(known, entity)
    intended = _intended_state(decision)
    had_tag, gives_tag = before not in ("none", "rejected"), decision.verdict == "accept"
    if decision.via == "export" or before == intended or (had_tag and gives_tag):
        return 0
    if has_columns and gives_tag and state == "rejected" and entity not in known.removed:
        return 0.5 if before != "rejected" else -1  # it may have been deleted by hand, and exported again
    if has_columns:
        return 1 if (gives_tag if entity in known.removed else state == intended) else -1
    if entity == NOTHING_ELSE or had_tag == gives_tag:
        return 0
    return 1 if (entity in known.tags) == gives_tag else -1


def _without_exported(
    in_file: Known, lines: dict[str, list[Decision]], written: dict[str, list[Decision]]
) -> tuple[Known, list[Decision]]:
    """Remove an export's decisions from an entry. Return the rest, and those reversed by hand since."""
    known, overruled = in_file, []
    for entity, own in lines.items():
        held = written.get(entity, [])
        if entity in in_file.removed or not held:
            held = sorted({*held, *(d for d in own if _is_in_review_columns(in_file, entity, d))}, key=_time)
        if (last := _effective(held)) is None or last.via == "export":
            continue
        before = _state_before(in_file, entity, last)
        if entity == NOTHING_ELSE:
            known = known if before == "accepted" else known._replace(audited=False, confirmed=False)
        elif (entity in in_file.tags) == (last.verdict == "accept"):
            known = known.with_state(entity, before)
        elif not (last.via == "bulk" and NOTHING_ELSE in written):  # completing an entry drops its bulk tags
            overruled += held
            if last.verdict == "accept" and before != "curated":
                known = known.with_state(entity, "rejected")
    return known, overruled


def _is_in_review_columns(known: Known, entity: str, decision: Decision) -> bool:
    """Whether an export's own columns show that it holds a decision, even if the log does not say so."""
    if entity in known.removed:
        return decision.verdict == "accept" and decision.before != "rejected"
    # A decision of an earlier format may only have repeated what the file said, unless it was made in bulk.
    made_a_change = decision.via == "bulk" or decision.before not in (None, _intended_state(decision))
    return made_a_change and state_of(known, entity) == _intended_state(decision)


def _effective(decisions: Iterable[Decision]) -> Decision | None:
    """Return the decision that counts among those on one tag: a person's latest, or else an unread one."""
    decisions = list(decisions)
    last = min(reversed(decisions), key=lambda d: _UNREAD_RANKS.get(d.via, 0), default=None)
    if last and last.verdict == "accept" and any(d.verdict == "accept" and not d.curated for d in decisions):
        return last._replace(curated=False)  # a suggestion stays one after it was copied into the corpus
    return last


def _applies(known: Known, entity: str, decision: Decision) -> bool:
    """Whether a decision takes effect. One that only marks or confirms a tag needs the tag to be there."""
    only_marks = decision.via == "export" or (decision.verdict == "accept" and decision.before == "curated")
    return entity in known.tags or not only_marks


def _intended_state(decision: Decision) -> TagState:
    if decision.via in _UNREAD_RANKS:
        return "automatic"
    return "accepted" if decision.verdict == "accept" else "rejected"


def _state_before(known: Known, entity: str, decision: Decision) -> TagState:
    """What the file said when the decision was made. For an earlier format, that is inferred."""
    was_curated = decision.curated and (decision.verdict == "reject" or known.state(entity) == "curated")
    return decision.before or ("curated" if was_curated else "none")


def _state_after(known: Known, entity: str, decision: Decision) -> TagState:
    state = known.state(entity)
    if decision.via in _UNREAD_RANKS:
        is_settled = state in ("accepted", "rejected") or (known.checked and state == "none")
        return state if is_settled else "automatic"
    # The curator's own tag stays theirs if it is confirmed, or was added after its suggestion was rejected.
    return (
        state
        if state == "curated" and decision.curated == (decision.verdict == "accept")
        else _intended_state(decision)
    )


def _after_completion(known: Known, decision: Decision) -> Known:
    if decision.verdict != "accept":
        return known._replace(audited=False, confirmed=False)
    known = known.without_automatic()
    return known._replace(confirmed=True) if decision.via == "entry" else known._replace(audited=True)
