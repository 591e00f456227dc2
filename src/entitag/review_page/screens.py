"""What each of the page's views shows next, and the state of the whole review."""

from collections.abc import Callable

import numpy as np

from entitag._util.arrays import Ints
from entitag.graph.sample import estimate_precision
from entitag.review.decisions import EdgeSubject, NameSubject
from entitag.review.feedback import edge_verdicts
from entitag.review.spot_check import SpotCheck
from entitag.review_page.answers import about
from entitag.review_page.cards import described_entity, entry_card, marked, pair_card
from entitag.review_page.checks import audit_figures, audit_screen, check_screen
from entitag.review_page.pending import LEAST_PROBABILITY
from entitag.review_page.queues import Controls, Queues
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.tagging.outlook import forecast

BULK_CUTS = (0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
PRECISIONS = (0.95, 0.9, 0.8)
N_LISTED = 12  # entities beside a screen of passages


def status(session: Session) -> Json:
    """The progress, and the views that have anything to show."""
    pending, learns = session.pending, session.fitting is not None
    has_suggestions = learns or not pending.doubtful.all()
    check, audit = SpotCheck.latest(session.journal), session.audit and session.audit.result(session.journal)
    checked = check and check.precision()
    views = {
        "entries": has_suggestions,
        "entities": has_suggestions,
        "suggestions": has_suggestions,
        "bulk": has_suggestions,
        "doubts": learns or pending.doubtful.any(),
        "check": learns or check,
        "audit": learns or session.audit,
        "names": learns,
        "edges": session.edges,
    }
    return {
        "log": str(session.journal.log),
        "views": [name for name, is_shown in views.items() if is_shown] or ["entries"],
        "n_entries": len(session.tagged),
        "n_curated": int(session.curated.sum()),
        "n_done": int((session.curated | session.tagged | session.checked).sum()),
        "threshold": pending.threshold,
        "least": LEAST_PROBABILITY if learns else 0,
        "unchecked": pending.unchecked,
        "n_fits": session.n_fits,
        "is_fitting": session.is_fitting,
        "failure": session.fitting.failure if session.fitting else "",
        "spot_check": str(checked) if checked and checked.checked else "",
        "audit": audit and audit_figures(audit),
    }


def _entries(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    cards = [entry_card(session, queues.next_entry(), controls.entity)] if len(queues.entries) else []
    return {"left": len(queues.entries), "cards": cards, "n_held": len(queues.audit)}


def _correction(session: Session, controls: Controls) -> Json:
    position = session.journal.positions.get(controls.prefer)
    is_shown = position is not None and position not in Queues(session, controls).audit
    return {"cards": [entry_card(session, position)] if position is not None and is_shown else []}


def _entities(session: Session, controls: Controls) -> Json:
    queues, pending = Queues(session, controls), session.pending
    places, everyone = queues.next_passages(), Queues(session, controls.without_entity())
    counts = np.bincount(pending.columns[everyone.in_play])
    most = np.argsort(-counts, kind="stable")[: min(N_LISTED, np.count_nonzero(counts))]
    screen = {
        "left": len(queues.in_play),
        "cards": [pair_card(session, place, whole=False) for place in places],
        "entities": [[pending.names[column], int(counts[column])] for column in most],
        "set_aside": list(queues.set_aside.items()),
    }
    if len(places):
        screen |= described_entity(session, pending.name(places[0])) | {
            "n_own": int((pending.columns[queues.in_play] == pending.columns[places[0]]).sum())
        }
    return screen


def _suggestions(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    return _one_pair(session, queues, queues.in_play)


def _doubts(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    return _one_pair(session, queues, queues.doubts)


def _one_pair(session: Session, queues: Queues, places: Ints) -> Json:
    if not len(places):
        return {"left": 0, "cards": []}
    place, corpus = queues.next_pair(places), session.journal.corpus
    position, name = int(session.pending.rows[place]), session.pending.name(place)
    similar = [
        {"id": corpus.ids[other], "pieces": marked(session, corpus.texts[other], [name], whole=False)}
        for other in session.keywords.similar(position, corpus.texts[position], name)
    ]
    card = pair_card(session, place, whole=True)
    return {"left": len(places), "cards": [card], "similar": similar, **described_entity(session, name)}


def _bulk(session: Session, controls: Controls) -> Json:
    pending, check = session.pending, SpotCheck.latest(session.journal)

    def offer(least: float) -> Json:
        places = Queues(session, controls.from_probability(least), for_bulk=True).in_play
        precision = "unknown" if pending.unchecked else str(forecast(pending.probabilities[places]))
        return {"least": least, "count": len(places), "precision": precision if len(places) else ""}

    vouched = {precision: check.verified(precision) for precision in PRECISIONS} if check else {}
    return {
        "offers": list(map(offer, sorted({*BULK_CUTS, controls.least or BULK_CUTS[0]}, reverse=True))),
        "verified": [{"precision": p, "count": len(v.pairs), "advice": v.advice} for p, v in vouched.items()],
        "steps": list(session.journal.bulk_steps.items()),
    }


def _edges(session: Session, controls: Controls) -> Json:
    journal, rows = session.journal, {row.subject: row for row in session.edges}
    left = [rows[edge] for edge in journal.undecided(rows)]
    verdicts = {
        pair: is_right for pair, is_right in edge_verdicts(journal).items() if EdgeSubject(*pair) in rows
    }
    cards = [
        {
            "question": about(journal, row.subject),
            "weight": row.weight,
            "entries": [
                {"id": e["id"], "pieces": marked(session, e["text"], row.subject)} for e in row.entries
            ],
        }
        for row in left[:1]
    ]
    estimate = estimate_precision(session.edge_sample, verdicts) if session.edge_sample and verdicts else ""
    return {"left": len(left), "cards": cards, "estimate": str(estimate)}


def _names(session: Session, controls: Controls) -> Json:
    journal, entities = session.journal, session.journal.entities.by_name
    # A proposal is overtaken once its name has become an entity or an alias, or its entity was merged away.
    proposals = {
        NameSubject(p.name, p.same_as): p
        for p in session.proposals
        if journal.spelled(p.name) == p.name
        and (p.same_as in entities if p.same_as else p.name not in entities)
    }
    left = journal.undecided(proposals)
    cards = [
        vars(proposal := proposals[subject])
        | {
            "question": about(journal, subject),
            "is_entity": proposal.name in entities,
            "nearest": [name for name in proposal.nearest if name in entities],
            "passages": [
                {"id": id, "pieces": marked(session, text, [proposal.name])} for id, text in proposal.passages
            ],
        }
        for subject in left[:1]
    ]
    return {"left": len(left), "cards": cards}


SCREENS: dict[str, Callable[[Session, Controls], Json]] = {
    "entries": _entries,
    "correction": _correction,
    "entities": _entities,
    "suggestions": _suggestions,
    "doubts": _doubts,
    "bulk": _bulk,
    "check": check_screen,
    "audit": audit_screen,
    "names": _names,
    "edges": _edges,
}
