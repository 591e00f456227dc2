"""Recording a step, listing all steps, and taking one back, each with a message that says what happened."""

from collections.abc import Sequence

from entitag.errors import InputError
from entitag.review.decisions import NOTHING_ELSE, Decision
from entitag.review.history import describe, newest_first, positions_of, step_of
from entitag.review.journal import StaleError
from entitag.review.replay import entity_of
from entitag.review_page.controls import Controls
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.terminal import counted

MOST_ON_A_SCREEN = 200  # decisions; a larger step was no card or list of passages


def record(session: Session, decisions: Sequence[Decision]) -> Json:
    """Record a step, and say what it did."""
    if not decisions:
        raise InputError("That would change nothing.")
    tags_before = _bulk_tags(session, decisions)
    step = session.journal.record(decisions, exclusive=True)
    message, tags = describe(session.journal, decisions), session.journal.entry
    if n_dropped := sum(tag not in tags(position).known.tags for position, tag in tags_before):
        message += f". Removed {counted(n_dropped, 'tag')} from a bulk step"
    return {"step": step, "message": message}


def take_back(session: Session, step: str) -> Json:
    """Undo a step, and return a message and its tick boxes, each as an id, an entity and its state."""
    journal, lines = session.journal, _lines(session, step)
    if step_of(journal, step).undone:
        raise StaleError("That decision has been taken back already.")
    message = f"Taken back: {describe(journal, lines)}{_remainder(session, lines)}"
    journal.undo(step)
    if lines[0].via == "bulk" or len(lines) > MOST_ON_A_SCREEN:
        return {"message": message, "ticks": [], "id": ""}
    decided = [(position, line) for line in lines for position in positions_of(journal, [line])]
    session.reopen(decided)
    ticks = [
        [
            journal.corpus.ids[position],
            name,
            line.verdict == "accept" or name in journal.entry(position).known.tags,
        ]
        for position, line in decided
        if line.verdict != "skip" and (name := journal.spelled(entity_of(line))) != NOTHING_ELSE
    ]
    return {"message": message, "ticks": ticks, "id": _only_entry(session, lines)}


def redo(session: Session, step: str) -> Json:
    """Record the decisions of a step that was taken back again, as a new step."""
    return record(session, _lines(session, step))


def history_screen(session: Session, controls: Controls) -> Json:
    """One page of all steps, the newest first."""
    steps = newest_first(session.journal)
    shown, pager = controls.paged(len(steps))
    return {"rows": [step_row(session, step) for step in steps[shown]], **pager}


def step_row(session: Session, name: str) -> Json:
    """What the page shows of a step."""
    step, lines = step_of(session.journal, name), session.journal.steps[name]
    return step._asdict() | {
        "time": step.time.isoformat(),
        "description": step.description + ("" if step.undone else _remainder(session, lines)),
        "id": _only_entry(session, lines),
    }


def _lines(session: Session, step: str) -> list[Decision]:
    if not (lines := session.journal.steps.get(step)):
        raise StaleError("The decisions file no longer has that step.")
    if lines[0].via == "export":
        raise InputError("An export cannot be taken back.")
    return lines


def _remainder(session: Session, lines: Sequence[Decision]) -> str:
    """Say how many of a bulk step's tags are still unread, if later decisions have settled some."""
    n_left = session.entries.bulk_counts[lines[0].step]
    if lines[0].via != "bulk" or n_left >= len(lines):
        return ""
    return f" ({n_left:,} still unread, and {len(lines) - n_left:,} decided on since)"


def _only_entry(session: Session, lines: Sequence[Decision]) -> str:
    """The id of the entry that a step is about, if it is about one."""
    positions = positions_of(session.journal, lines) if len(lines) <= MOST_ON_A_SCREEN else []
    return session.journal.corpus.ids[positions[0]] if len(positions) == 1 else ""


def _bulk_tags(session: Session, decisions: Sequence[Decision]) -> list[tuple[int, str]]:
    """The tags from bulk steps on the entries that these decisions complete."""
    completed = positions_of(session.journal, [d for d in decisions if entity_of(d) == NOTHING_ELSE])
    return [(at, tag) for at in completed for tag in session.journal.entry(at).known.automatic]
