"""The JSON for the page's cards. A text is sent as a list of pieces, so the page never parses it as HTML."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from typing import get_args

from entitag.review.decisions import NOTHING_ELSE
from entitag.review_page.answers import entry_question
from entitag.review_page.reasons import Mark, Reason, Span
from entitag.review_page.requests import Json
from entitag.review_page.session import Session
from entitag.words.tokens import AFTER, BEFORE, passage_around

LIKELY = 0.5  # from here on, a suggestion comes ticked
LEAST_OFFERED, MOST_CHOICES = 0.1, 9  # less likely suggestions fill an entry's list up to this length


def entry_card(session: Session, position: int, wanted: Container[str] = ()) -> Json:
    """A whole entry with its tags, also any that review removed, and its best or `wanted` suggestions."""
    pending, (known, _, skipped, in_file, _) = session.pending, session.journal.entry(position)
    places = pending.best_first(position)
    probabilities = {
        pending.name(at): float(pending.probabilities[at])
        for at in places
        if not pending.doubtful[at] and not session.is_withdrawn[pending.columns[at]]
    }
    ratings = {pending.name(at): pending.rating(at) for at in places}
    names = list(dict.fromkeys([*in_file.curated, *known.tags]))
    for name, probability in probabilities.items():
        has_room = probability >= LEAST_OFFERED and len(names) < MOST_CHOICES
        if name not in names and (has_room or probability >= pending.threshold or name in wanted):
            names.append(name)

    def origin(name: str) -> str:
        if name in known.tags:
            return "bulk" if name in known.automatic else "accepted" if name in known.accepted else "tag"
        if name in in_file.curated:
            return "removed"
        return "rejected" if name in known.rejected or known.checked else "suggested"

    card = _with_choices(session, position, names)
    for choice in card["choices"]:
        name = choice["entity"]
        is_likely = origin(name) == "suggested" and probabilities[name] >= LIKELY
        choice |= {
            "origin": origin(name),
            "probability": probabilities.get(name),
            "judge_rating": ratings.get(name),
            "ticked": name in known.tags or is_likely,
        }
    return card | {"checked": known.checked, "skipped": NOTHING_ELSE in skipped}


def audit_card(session: Session, position: int) -> Json:
    """A whole entry and the entities that might apply, with no sign of what the model thinks."""
    assert session.audit is not None
    asked = map(session.journal.spelled, session.audit.sample.asked[session.audited[position]])
    known = session.journal.entry(position).known.without_automatic()
    card = _with_choices(session, position, sorted({*asked, *known.tags} - {NOTHING_ELSE}, key=str.casefold))
    for choice in card["choices"]:
        choice |= {"ticked": choice["entity"] in known.tags}
    return card


def pair_card(session: Session, place: int, whole: bool) -> Json:
    """One suggestion, with the passage that speaks for it or with the whole entry."""
    pending, journal = session.pending, session.journal
    position, name = int(pending.rows[place]), pending.name(place)
    probability = float(pending.probabilities[place])
    text = journal.corpus.texts[position]
    [reason] = session.keywords.reasons(text, [session.entity(name)])
    start, end = (0, len(text)) if whole else _passage(text, reason)
    return {
        "question": entry_question(journal, position, name),
        "pieces": pieces(text, [reason], (start, end)),
        "is_whole": (start, end) == (0, len(text)),
        "reason": _described(text, reason),
        "probability": probability,
        "judge_rating": pending.rating(place),
        "ticked": probability >= LIKELY,
        "tags": journal.entry(position).known.tags,
        "skipped": bool(pending.skipped[place]),
    }


def described_entity(session: Session, name: str) -> Json:
    """An entity's name, and what the vocabulary says about it."""
    entity = session.entity(name)
    return {
        "entity": entity.name,
        "about": [part for part in (entity.type, entity.description, entity.uri) if part],
    }


def marked(session: Session, text: str, names: Sequence[str], whole: bool = True) -> list[Json]:
    """A text, or one passage of it, with the reasons for some entities marked."""
    reasons = session.keywords.reasons(text, [session.entity(name) for name in names])
    return pieces(text, reasons, (0, len(text)) if whole else _passage(text, reasons[0]))


def pieces(text: str, reasons: Iterable[Reason], shown: Span) -> list[Json]:
    """Split the `shown` part of a text at its marks. Each piece lists in `of` the reasons that mark it."""
    start, end = shown
    events: dict[int, list[tuple[int, Mark, int]]] = {start: [], end: []}
    for number, (kind, spans) in enumerate(reasons):
        for first, last in spans:
            if first < end and last > start:
                events.setdefault(max(first, start), []).append((number, kind, +1))
                events.setdefault(min(last, end), []).append((number, kind, -1))
    cut, depths, places = list[Json](), dict[tuple[int, Mark], int](), sorted(events)
    for first, last in pairwise(places):
        for number, kind, change in events[first]:
            depths[number, kind] = depths.get((number, kind), 0) + change
        active = [key for key, depth in depths.items() if depth]
        mark = min((kind for _, kind in active), key=get_args(Mark).index, default="")
        cut.append({"text": text[first:last], "mark": mark, "of": [number for number, _ in active]})
    return [*([{"text": "… "}] if start else []), *cut, *([{"text": " …"}] if end < len(text) else [])]


def _with_choices(session: Session, position: int, names: list[str]) -> Json:
    text, entities = session.journal.corpus.texts[position], list(map(session.entity, names))
    reasons = session.keywords.reasons(text, entities)
    return {
        "question": entry_question(session.journal, position, NOTHING_ELSE),
        "pieces": pieces(text, reasons, (0, len(text))),
        "choices": [
            {"entity": entity.name, "about": entity.description, "reason": _described(text, reason)}
            for entity, reason in zip(entities, reasons, strict=True)
        ],
    }


def _described(text: str, reason: Reason) -> Json:
    words = dict.fromkeys(" ".join(text[start:end].split()) for start, end in reason.spans)
    return {"kind": reason.kind, "words": [] if reason.kind == "opening" else list(words)[:3]}


def _passage(text: str, reason: Reason) -> Span:
    """Return the span of the passage around the mark that has the most other marks near it."""

    def n_near(span: Span) -> int:
        return sum(span[0] - BEFORE <= start <= span[1] + AFTER for start, _ in reason.spans[:50])

    if reason.kind == "opening":
        return passage_around(text, 0, min(len(text), BEFORE))
    return passage_around(text, *max(reason.spans[:50], key=n_near, default=(0, 0)))
