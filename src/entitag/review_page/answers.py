"""From the page's answers to decisions. Each question carries a digest of what its reader saw."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from entitag.corpus import limits
from entitag.corpus.naming import EntityNames
from entitag.review.decisions import NOTHING_ELSE, Decision, EdgeSubject, NameSubject, Via
from entitag.review.entity_changes import adding, usable_name
from entitag.review.journal import Journal, StaleError
from entitag.review.replay import entity_of
from entitag.review.spot_check import SpotCheck
from entitag.review_page.requests import MalformedRequestError, expect
from entitag.review_page.session import Session

Question = dict[str, Any]


def about_entry(journal: Journal, position: int, entity: str) -> Question:
    """The question whether an entry is about an entity or, for `NOTHING_ELSE`, what all its tags are."""
    known, decisions, *_ = journal.entry(position)
    verdict = decisions[entity].verdict if entity in decisions else None
    state = (entity in known.tags, entity in known.rejected, known.checked, verdict)
    whole = (known.tags, known.rejected) if entity == NOTHING_ELSE else ()
    seen = _digest(journal.corpus.texts[position][:1000], state, whole)
    return {"id": journal.corpus.ids[position], "entity": entity, "seen": seen}


def about(journal: Journal, subject: EdgeSubject | NameSubject) -> Question:
    """The question whether an edge is real, or whether a name belongs in the vocabulary."""
    latest = journal.latest(subject)
    seen = latest.verdict if latest and latest.verdict != "skip" else None
    if isinstance(subject, EdgeSubject):
        return {"edge": list(subject), "seen": seen}
    is_entity = subject.name in journal.entities.by_name
    return {"name": subject.name, "entity": subject.entity, "is_entity": is_entity, "seen": seen}


def decisions_of(session: Session, answers: Sequence[dict[str, Any]]) -> list[Decision]:
    """The decisions in the answers to one screen. None is taken if any answer is stale."""
    return [decision for answer in answers for decision in _decisions(session, answer)]


def _with_probabilities(session: Session, position: int, decisions: list[Decision]) -> Iterator[Decision]:
    """The decisions on an entry, each with its suggestion's probability if it has one."""
    for decision in decisions:
        place = session.pending.place_of(position, entity_of(decision))
        chance = None if place is None else round(float(session.pending.probabilities[place]), 4)
        yield decision._replace(probability=chance)


def _decisions(session: Session, answer: dict[str, Any]) -> Iterator[Decision]:
    expect(answer, {"question": dict, "verdict": {"accept", "reject", "skip"}})
    journal, question, verdict = session.journal, answer["question"], answer["verdict"]
    if "id" not in question:
        subject = (
            _edge(question)
            if "edge" in question
            else _name(session, expect(question, {"name": str}), verdict)
        )
        if "seen" in question and about(journal, subject)["seen"] != question["seen"]:
            raise StaleError("This was decided elsewhere in the meantime.")
        if isinstance(subject, NameSubject) and verdict == "accept" and "edited" in answer:
            yield from _under_another_name(journal, subject, answer)
        else:
            yield Decision(subject, verdict)
        return

    expect(question, {"id": str, "entity": str})
    position, entity = journal.positions.get(question["id"]), question["entity"]
    if position is None:
        raise StaleError(f"The corpus no longer has the entry {question['id']}.")
    known = journal.entry(position).known
    if about_entry(journal, position, entity) != question:
        tags = f"the tags {', '.join(known.tags)}" if known.tags else "no tag"
        raise StaleError(
            f"Entry {question['id']} was decided on elsewhere in the meantime. It now has {tags}."
        )
    if entity == NOTHING_ELSE and verdict == "accept":
        expect(answer, {"ticked": [str], "unticked": [str]})
        limits.check_size(len(answer["ticked"] + answer["unticked"]), limits.ENTRY_TAGS, "The entry", "tags")
        via: Via = "page" if known.audited or (position in session.audited and not known.checked) else "entry"
        decisions = journal.completing(position, answer["ticked"], via, answer["unticked"])
    else:
        decisions = journal.on_entry(position, {entity: verdict}, "page")
    for name in map(entity_of, decisions):
        if name != NOTHING_ELSE and name not in known.tags and not _is_entity(session, name, position):
            raise StaleError(f"{name!r} is no entity now.")
    yield from _with_probabilities(session, position, decisions)


def _edge(question: Question) -> EdgeSubject:
    names = expect(question["edge"], [str], "edge")
    if len(names) != 2:
        raise MalformedRequestError("An edge joins two entities.")
    return EdgeSubject(*sorted(names))


def _is_entity(session: Session, name: str, position: int) -> bool:
    asked = (
        session.audit.sample.asked[session.audited[position]]
        if session.audit and position in session.audited
        else ()
    )
    listed = EntityNames.of(session.journal.entities).listed(name)
    check = None if listed or name in session.pending.column else SpotCheck.latest(session.journal)
    checked = [s.entity for _, s in check.unanswered()] if check else []
    return listed is not None or name in session.pending.column or name in [*asked, *checked]


def _name(session: Session, question: Question, verdict: str) -> NameSubject:
    """The name that a question is about. One that is accepted must still be free to become what was asked."""
    journal, entity = session.journal, str(question.get("entity", ""))
    name = usable_name(journal, question["name"])
    if entity and entity not in journal.entities.by_name:
        raise StaleError(f"{entity!r} is no entity now.")
    owner = journal.spelled(name)
    if verdict != "skip" and owner in journal.entities.by_name:
        if owner != name:
            raise StaleError(f"{name} is a name of {owner} already.")
        if not entity or entity == name or question.get("is_entity") is False:
            raise StaleError(f"{name} is an entity already.")
    return NameSubject(name, entity)


def _under_another_name(journal: Journal, proposed: NameSubject, answer: dict[str, Any]) -> list[Decision]:
    """A new entity with an edited name. The proposed name becomes its alias, or else is dismissed."""
    new = adding(journal, expect(answer, {"edited": str, "keeps_old": bool})["edited"])
    old = (
        Decision(NameSubject(proposed.name, new.name), "accept")
        if answer["keeps_old"]
        else Decision(proposed, "reject")
    )
    return [Decision(new, "accept"), *([old] if new != proposed else [])]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
