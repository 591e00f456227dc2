"""The state of the whole review: what is done, what is left, and the best next step."""

import numpy as np

from entitag.review.spot_check import SIZE, SpotCheck
from entitag.review_page.checks import audit_figures
from entitag.review_page.controls import Controls
from entitag.review_page.queues import Queues
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.review_page.table import STATES, Table
from entitag.terminal import counted

WORTH_A_CHECK = 5 * SIZE  # suggestions; fewer are about as quick to review as to check
WORTH_A_SCREEN = 5  # suggestions for an entity, on average


def status(session: Session) -> Json:
    """What every screen shows: the file, the progress, the model's state and the views that there are."""
    journal, pending, learns = session.journal, session.pending, session.fitting is not None
    has_suggestions = learns or not pending.doubtful.all()
    check, audit = SpotCheck.latest(journal), session.audit and session.audit.result(journal)
    checked = check and check.precision()
    views = dict.fromkeys(("start", "table", "vocabulary", "history", "entry", "export"), True) | {
        **dict.fromkeys(("entries", "entities", "suggestions", "bulk"), has_suggestions),
        "doubts": learns or bool(pending.doubtful.any()),
        "check": learns or bool(check),
        "audit": learns or bool(session.audit),
        "names": learns,
        "edges": bool(session.edges),
    }
    return {
        "name": ", ".join(path.name for path in journal.paths.values()) or "Collection",
        "log": str(journal.log),
        "views": [name for name, is_shown in views.items() if is_shown],
        "progress": dict(zip(("done", "total", "unit"), _progress(session), strict=True)),
        "n_changes": len(journal.changes),
        "threshold": pending.threshold,
        "least": session.least_probability,
        "unchecked": pending.unchecked,
        "judgement": pending.judgement,
        "n_fits": session.n_fits,
        "is_fitting": session.is_fitting,
        "is_provisional": session.is_provisional,
        "failure": session.fitting.failure if session.fitting else "",
        "spot_check": str(checked) if checked and checked.checked else "",
        "audit": audit and audit_figures(audit),
    }


def summary_screen(session: Session, controls: Controls) -> Json:
    """The counts of the first screen and of the export, and the view to go on with."""
    entries, queues = session.entries, Queues(session, Controls())
    states = np.bincount(Table(session, Controls()).states, minlength=len(STATES))
    view, why = _next_step(session, queues)
    return {
        "file": session.file_name,
        "n_entries": len(entries),
        "n_entities": len(session.journal.entities),
        "states": dict(zip(STATES, states.tolist(), strict=True)),
        "n_suggestions": len(queues.active),
        "n_doubts": len(queues.doubts),
        "n_accepted": int(entries.n_accepted.sum()),
        "n_bulk": int(entries.n_bulk.sum()),
        "n_removed": int(entries.n_removed.sum()),
        "next": {"view": view, "why": why},
    }


def _progress(session: Session) -> tuple[int, int, str]:
    entries = session.entries
    if session.edges:
        edges = {row.subject for row in session.edges}
        return len(edges) - len(session.journal.undecided(edges)), len(edges), "edges"
    if session.file_audit:
        return int(entries.checked[list(session.audited)].sum()), len(session.audited), "audit"
    return int((~entries.curated & ~entries.is_untagged).sum()), int((~entries.curated).sum()), "entries"


def _next_step(session: Session, queues: Queues) -> tuple[str, str]:
    """Recommend a view, with the reason: unfinished work first, then review, a check, and the export."""
    journal, pending, entries = session.journal, session.pending, session.entries
    check, places = SpotCheck.latest(journal), queues.active
    if edges := journal.undecided(row.subject for row in session.edges):
        return "edges", f"The sample has {counted(len(edges), 'link')} between entities left to judge."
    if queues.audit:
        return "audit", f"The audit has {counted(len(queues.audit), 'entry', 'entries')} left to complete."
    if check and (unanswered := check.unanswered()):
        return "check", f"The spot check has {counted(len(unanswered), 'suggestion')} left to answer."
    if check and len(places) and not entries.n_bulk.any():
        return "bulk", "The spot check is done. See how many suggestions it lets you accept unread."
    waiting, n_new = counted(len(places), "suggestion is", "suggestions are"), len(session.new_suggestions())
    if session.model and not check and n_new >= WORTH_A_CHECK and np.count_nonzero(entries.decided) >= SIZE:
        return "check", f"{waiting} waiting. {SIZE} random answers show how many are safe to accept unread."
    if len(places) >= WORTH_A_SCREEN * max(1, len(np.unique(pending.columns[places]))):
        return "entities", f"{waiting} waiting. The quickest way is a screen of passages for each entity."
    if len(places):
        return "entries", f"{waiting} waiting. Confirm each entry's tags, and the model learns as you go."
    if len(queues.doubts):
        return "doubts", f"No suggestion is left, but {counted(len(queues.doubts), 'tag')} may be wrong."
    return "export", "No suggestion is left. Export a copy of your file with the tags as you decided."
