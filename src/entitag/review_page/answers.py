"""Turning the page's answers into decisions. A question records what was shown, to reveal stale answers."""

import hashlib
from collections.abc import Sequence
from typing import Any

from entitag.corpus import limits
from entitag.corpus.naming import EntityNames
from entitag.review.decisions import NOTHING_ELSE, Decision, EdgeSubject, NameSubject, Via
from entitag.review.entity_changes import adding, usable_name
from entitag.review.journal import Journal, StaleError
from entitag.review.replay import entity_of
from entitag.review.spot_check import SpotCheck
from entitag.review_page.pending import Pending
from entitag.review_page.requests import MalformedRequestError, expect
from entitag.review_page.session import Session

Question = dict[str, Any]


def entry_question(journal: Journal, position: int, entity: str) -> Question:
    """The question whether an entry is about an entity or, for `NOTHING_ELSE`, what all its tags are."""
    known, decisions, *_ = journal.entry(position)
    verdict = decisions[entity].verdict if entity in decisions else None
    state = (entity in known.tags, entity in known.rejected, known.checked, verdict)
    whole = (known.tags, known.rejected) if entity == NOTHING_ELSE else ()
    seen = _digest(journal.corpus.texts[position][:1000], state, whole)
    return {"id": journal.corpus.ids[position], "entity": entity, "seen": seen}


def subject_question(journal: Journal, subject: EdgeSubject | NameSubject) -> Question:
    """The question whether an edge is real, or whether a name belongs in the vocabulary."""
    latest = journal.latest(subject)
    seen = latest.verdict if latest and latest.verdict != "skip" else None
    if isinstance(subject, EdgeSubject):
        return {"edge": list(subject), "seen": seen}
    is_entity = subject.name in journal.entities.by_name
    return {"name": subject.name, "entity": subject.entity, "is_entity": is_entity, "seen": seen}


def decisions_of(session: Session, answers: Sequence[dict[str, Any]]) -> list[Decision]:
    """Turn the answers to one screen into decisions, or raise a `StaleError` if any is out of date."""
    return [decision for answer in answers for decision in _decisions(session, answer)]


def _decisions(session: Session, answer: dict[str, Any]) -> list[Decision]:
    expect(answer, {"question": dict, "verdict": {"accept", "reject", "skip"}})
    return _on_entry(session, answer) if "id" in answer["question"] else _on_edge_or_name(session, answer)


def _on_edge_or_name(session: Session, answer: dict[str, Any]) -> list[Decision]:
    journal, question, verdict = session.journal, answer["question"], answer["verdict"]
    subject = _edge(question) if "edge" in question else _name(session, question, verdict)
    if "seen" in question and subject_question(journal, subject)["seen"] != question["seen"]:
        raise StaleError("This was decided elsewhere in the meantime.")
    if isinstance(subject, NameSubject) and verdict == "accept" and "edited" in answer:
        return _under_another_name(journal, subject, answer)
    return [Decision(subject, verdict)]


def _on_entry(session: Session, answer: dict[str, Any]) -> list[Decision]:
    journal, question, verdict = session.journal, answer["question"], answer["verdict"]
    expect(question, {"id": str, "entity": str})
    position, entity = journal.positions.get(question["id"]), question["entity"]
    if position is None:
        raise StaleError(f"The corpus no longer has the entry {question['id']}.")
    known = journal.entry(position).known
    if entry_question(journal, position, entity) != question:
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
    return [_with_probability(session.pending, position, decision) for decision in decisions]


def _with_probability(pending: Pending, position: int, decision: Decision) -> Decision:
    """Add to a decision on an entry the probability of its suggestion, if there is one."""
    if (place := pending.place_of(position, entity_of(decision))) is None:
        return decision
    return decision._replace(probability=round(float(pending.probabilities[place]), 4))


def _edge(question: Question) -> EdgeSubject:
    names = expect(question["edge"], [str], "edge")
    if len(names) != 2:
        raise MalformedRequestError("An edge joins two entities.")
    return EdgeSubject(*sorted(names))


def _is_entity(session: Session, name: str, position: int) -> bool:
    """Whether a name is an entity's, or one that a suggestion, the audit or the spot check asks about."""
    journal, audit = session.journal, session.audit
    if name in session.pending.column or EntityNames.of(journal.entities).listed(name) is not None:
        return True
    if audit and position in audit.entries and name in audit.sample.asked[audit.entries[position]]:
        return True
    check = SpotCheck.latest(journal)
    return check is not None and any(suggestion.entity == name for _, suggestion in check.unanswered())


def _name(session: Session, question: Question, verdict: str) -> NameSubject:
    """Return the subject of a question on a name, and refuse a name that has since been taken."""
    journal, entity = session.journal, str(question.get("entity", ""))
    name = usable_name(journal, expect(question, {"name": str})["name"])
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
    """Add a proposed entity under an edited name. The proposed name becomes an alias or is dismissed."""
    new = adding(journal, expect(answer, {"edited": str, "keeps_old": bool})["edited"])
    old = (
        Decision(NameSubject(proposed.name, new.name), "accept")
        if answer["keeps_old"]
        else Decision(proposed, "reject")
    )
    return [Decision(new, "accept"), *([old] if new != proposed else [])]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
