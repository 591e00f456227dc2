"""The screen that accepts suggestions unread, from a probability up or as a spot check vouches for them."""

from dataclasses import replace

import numpy as np

from entitag._util.arrays import Ints
from entitag.review.bulk import accept_in_bulk
from entitag.review.decisions import Cut, Decision
from entitag.review.journal import StaleError
from entitag.review.spot_check import SpotCheck
from entitag.review_page.cards import marked
from entitag.review_page.controls import Controls
from entitag.review_page.queues import Queues
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.review_page.steps import step_row
from entitag.tagging.outlook import forecast

CUTS, PRECISIONS, USUAL = (0.95, 0.9, 0.8, 0.7, 0.6, 0.5), (0.95, 0.9, 0.8), 0.9
N_EXAMPLES = 6


def bulk_screen(session: Session, controls: Controls) -> Json:
    """List each cut-off with the number of tags that it would accept, and examples for the chosen one."""
    pending, check = session.pending, SpotCheck.latest(session.journal)
    vouched = check.verified_at(PRECISIONS) if check else {}
    if controls.verified in vouched or (not controls.cut and USUAL in vouched and vouched[USUAL].pairs):
        chosen = Cut("precision", controls.verified if controls.verified in vouched else USUAL)
    else:
        chosen = Cut("probability", max(controls.cut or USUAL, session.least_probability))

    def offer(least: float) -> Json:
        places = _places_from(session, controls, least)
        precision = "unknown" if pending.unchecked else str(forecast(pending.probabilities[places]))
        return {"least": least, "count": len(places), "note": precision if len(places) else ""}

    cuts = {*CUTS, chosen.least} if chosen.measure == "probability" else set(CUTS)
    pairs = (
        vouched[chosen.least].pairs if chosen.measure == "precision" else _pairs(session, controls, chosen)
    )
    return {
        "offers": list(map(offer, sorted(cuts, reverse=True))),
        "verified": [{"least": p, "count": len(v.pairs), "note": v.advice} for p, v in vouched.items()],
        "chosen": chosen._asdict() | {"count": len(pairs)},
        "examples": _examples(session, pairs),
        "steps": [step_row(session, step) for step, n in session.entries.bulk_counts.items() if n > 0],
    }


def in_bulk(session: Session, controls: Controls, cut: Cut, count: int) -> list[Decision]:
    """Make the decisions that accept up to a cut-off, unless the page showed another `count` for it."""
    session.check_full_model()
    if len(pairs := _pairs(session, controls, cut)) != count:
        raise StaleError("The suggestions have changed. Here are the new numbers.")
    return accept_in_bulk(session.journal, pairs, cut)


def _places_from(session: Session, controls: Controls, least: float) -> Ints:
    """The places of the open suggestions that pass the filters and have at least this probability."""
    return Queues(session, replace(controls, least=float(least), most=None), for_bulk=True).active


def _pairs(session: Session, controls: Controls, cut: Cut) -> list[tuple[int, str]]:
    if cut.measure == "precision":
        return SpotCheck.required(session.journal).verified(cut.least).pairs
    pending, places = session.pending, _places_from(session, controls, cut.least)
    names = map(pending.names.__getitem__, pending.columns[places].tolist())
    return list(zip(pending.rows[places].tolist(), names, strict=True))


def _examples(session: Session, pairs: list[tuple[int, str]]) -> list[Json]:
    """Draw a few of the pairs at random as passages, leaving out the entries of an open audit."""
    corpus, held = session.journal.corpus, set(Queues(session, Controls()).audit)
    drawn = np.random.default_rng(0).permutation(len(pairs))[: N_EXAMPLES + len(held)]
    return [
        {
            "id": corpus.ids[at],
            "entity": name,
            "pieces": marked(session, corpus.texts[at], [name], whole=False),
        }
        for at, name in [pairs[number] for number in drawn if pairs[number][0] not in held][:N_EXAMPLES]
    ]
