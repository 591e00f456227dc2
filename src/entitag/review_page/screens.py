"""What each of the page's views shows next."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from entitag._util.arrays import Ints
from entitag.review.decisions import EdgeSubject
from entitag.review.feedback import edge_verdicts
from entitag.review_page.answers import subject_question
from entitag.review_page.bulk import bulk_screen
from entitag.review_page.cards import described_entity, entry_card, marked, pair_card
from entitag.review_page.checks import audit_screen, check_screen
from entitag.review_page.controls import Controls
from entitag.review_page.entity_list import vocabulary_screen
from entitag.review_page.names import names_screen
from entitag.review_page.queues import Queues
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.review_page.steps import history_screen
from entitag.review_page.summary import summary_screen
from entitag.review_page.table import table_screen

N_LISTED = 12  # other entities that a screen of passages offers


def _by_entry_screen(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    position, wanted = queues.next_entry(), [controls.entity, *(name for _, name in queues.reopened)]
    cards = [] if position is None else [entry_card(session, position, wanted)]
    return {"left": len(queues.entries), "cards": cards, "n_held": len(queues.audit)}


def _entry_screen(session: Session, controls: Controls) -> Json:
    position = session.journal.positions.get(controls.id)
    if position is None or position in Queues(session, controls).audit:
        return {"cards": [], "is_held": position is not None}
    return {"cards": [entry_card(session, position)]}


def _by_entity_screen(session: Session, controls: Controls) -> Json:
    queues, pending = Queues(session, controls), session.pending
    places, unfiltered = queues.next_passages(), Queues(session, replace(controls, entity=""))
    counts = np.bincount(pending.columns[unfiltered.active])
    most = np.argsort(-counts, kind="stable")[: min(N_LISTED, np.count_nonzero(counts))]
    screen = {
        "left": len(queues.active),
        "cards": [pair_card(session, place, whole=False) for place in places],
        "entities": [[pending.names[column], int(counts[column])] for column in most],
        "set_aside": list(queues.set_aside.items()),
    }
    if len(places):
        screen |= described_entity(session, pending.name(places[0])) | {
            "n_own": int((pending.columns[queues.active] == pending.columns[places[0]]).sum())
        }
    return screen


def _suggestions_screen(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    return _pair_screen(session, queues, queues.active)


def _doubts_screen(session: Session, controls: Controls) -> Json:
    queues = Queues(session, controls)
    return _pair_screen(session, queues, queues.doubts)


def _pair_screen(session: Session, queues: Queues, places: Ints) -> Json:
    place, corpus = queues.next_pair(places), session.journal.corpus
    if place is None:
        return {"left": 0, "cards": []}
    position, name = int(session.pending.rows[place]), session.pending.name(place)
    similar = [
        {"id": corpus.ids[other], "pieces": marked(session, corpus.texts[other], [name], whole=False)}
        for other in session.keywords.similar(position, corpus.texts[position], name)
    ]
    card = pair_card(session, place, whole=True)
    return {"left": len(places), "cards": [card], "similar": similar, **described_entity(session, name)}


def _edges_screen(session: Session, controls: Controls) -> Json:
    from entitag.graph.sample import estimate_precision  # loads NetworkX

    journal, rows = session.journal, {row.subject: row for row in session.edges}
    left = [rows[edge] for edge in journal.undecided(rows)]
    verdicts = {
        pair: is_right for pair, is_right in edge_verdicts(journal).items() if EdgeSubject(*pair) in rows
    }
    cards = [
        {
            "question": subject_question(journal, row.subject),
            "weight": row.weight,
            "entries": [
                {"id": e["id"], "pieces": marked(session, e["text"], row.subject)} for e in row.entries
            ],
        }
        for row in left[:1]
    ]
    estimate = estimate_precision(session.edge_sample, verdicts) if session.edge_sample and verdicts else ""
    return {"left": len(left), "cards": cards, "estimate": str(estimate)}


SCREENS: dict[str, Callable[[Session, Controls], Json]] = {
    "start": summary_screen,
    "table": table_screen,
    "entry": _entry_screen,
    "vocabulary": vocabulary_screen,
    "history": history_screen,
    "entries": _by_entry_screen,
    "entities": _by_entity_screen,
    "suggestions": _suggestions_screen,
    "doubts": _doubts_screen,
    "bulk": bulk_screen,
    "check": check_screen,
    "audit": audit_screen,
    "names": names_screen,
    "edges": _edges_screen,
    "export": summary_screen,
}
