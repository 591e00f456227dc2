"""The page's spot check and audit: drawing their samples, and the screens that ask about them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from entitag._util.arrays import Ints
from entitag.errors import InputError
from entitag.review.audit import AuditResult, draw_audit
from entitag.review.audits import audits, keep_audit
from entitag.review.history import positions_of
from entitag.review.spot_check import SIZE, SpotCheck
from entitag.review_page.answers import entry_question
from entitag.review_page.cards import audit_card, described_entity, marked
from entitag.review_page.controls import Controls
from entitag.review_page.queues import Queues
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.tagging.suggestion import Suggestion


def extend_spot_check(session: Session, new: bool) -> None:
    """Hand out more suggestions to check, from the last sample or from a new one of today's suggestions."""
    journal, pending = session.journal, session.pending
    if new or (check := SpotCheck.latest(journal)) is None:
        if session.model is None:
            raise InputError("A spot check is drawn from the model's suggestions. Review the corpus alone.")
        session.check_full_model()
        found = [
            (int(pending.rows[at]), Suggestion(pending.name(at), float(pending.probabilities[at])))
            for at in session.new_suggestions().tolist()
        ]
        check = SpotCheck.draw(journal, found, session.model._replace(threshold=pending.threshold), None)
    check.hand_out(SIZE)


def check_screen(session: Session, controls: Controls) -> Json:
    """The next suggestion of the spot check, with no sign of its probability."""
    journal, check = session.journal, SpotCheck.latest(session.journal)
    left = check.unanswered() if check else []
    screen = {
        "left": len(left),
        "cards": [],
        "size": SIZE,
        "can_extend": check is not None and check.size < check.file.size,
        "can_draw": session.model is not None,
    }
    for position, suggestion in left[:1]:
        pieces = marked(session, journal.corpus.texts[position], [suggestion.entity])
        card = {"question": entry_question(journal, position, suggestion.entity), "pieces": pieces}
        screen |= {"cards": [card], **described_entity(session, suggestion.entity)}
    return screen


def start_audit(session: Session) -> None:
    """Draw a new sample of the untagged entries, to measure the model as it is now."""
    journal, pending = session.journal, session.pending
    session.check_full_model()

    def candidates(rows: Ints) -> Iterator[tuple[list[str], list[str]]]:
        for row in rows.tolist():
            places, rejected = pending.best_first(row), journal.entry(row).known.rejected
            found = {pending.name(at): pending.probabilities[at] >= pending.threshold for at in places}
            names = [name for name in found if name not in rejected]
            yield [name for name in names if found[name]], [name for name in names if not found[name]]

    with tempfile.TemporaryDirectory() as folder:
        draw_audit(path := Path(folder, "audit.jsonl"), journal.reviewed(), set(pending.names), candidates)
        keep_audit(journal, path)


def audit_screen(session: Session, controls: Controls) -> Json:
    """The next entry of the open audit, or else the figures of all audits."""
    left, journal = Queues(session, controls).audit, session.journal
    reopened = positions_of(journal, journal.steps.get(controls.undone, []))
    left = sorted(left, key=lambda position: position not in reopened)
    finished = [] if left else [session.file_audit] if session.file_audit else audits(journal)
    return {
        "left": len(left),
        "cards": [audit_card(session, position) for position in left[:1]],
        "audits": [audit_figures(result) for audit in finished if (result := audit.result(journal))],
        "can_draw": session.model is not None,
        "can_end": session.file_audit is None,
    }


def audit_figures(result: AuditResult) -> Json:
    """Convert an audit's result to JSON, with its estimates as text."""
    return result._asdict() | {"precision": str(result.precision), "recall": str(result.recall)}
