"""From the page's answers to decisions. Each question carries a digest of what its reader saw."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from entitag._util.arrays import Ints
from entitag.corpus import limits
from entitag.corpus.naming import EntityNames
from entitag.corpus.tag_cells import clean_names
from entitag.errors import InputError
from entitag.review.decisions import NOTHING_ELSE, Decision, EdgeSubject, NameSubject, Verdict, Via
from entitag.review.journal import Journal, StaleError
from entitag.review_page.session import Session

Question = dict[str, Any]


def about_entry(journal: Journal, position: int, entity: str) -> Question:
    """The question whether an entry is about an entity or, for `NOTHING_ELSE`, what all its tags are."""
    known, decisions, _ = journal.entry(position)
    verdict = decisions[entity].verdict if entity in decisions else None
    state = (entity in known.tags, entity in known.rejected, known.checked, verdict)
    whole = (known.tags, known.rejected) if entity == NOTHING_ELSE else ()
    seen = _digest(journal.corpus.texts[position][:1000], state, whole)
    return {"id": journal.corpus.ids[position], "entity": entity, "seen": seen}


def about(journal: Journal, subject: EdgeSubject | NameSubject) -> Question:
    """The question whether an edge is real, or whether a name belongs in the vocabulary."""
    latest = journal.latest(subject)
    seen = latest.verdict if latest and latest.verdict != "skip" else None
    return (
        {"edge": list(subject), "seen": seen}
        if isinstance(subject, EdgeSubject)
        else {**vars(subject), "seen": seen}
    )


def decisions_of(session: Session, answers: Sequence[dict[str, Any]]) -> list[Decision]:
    """The decisions in the answers to one screen. None is taken if any answer is stale."""
    return [decision for answer in answers for decision in _decisions(session, answer)]


def in_bulk(session: Session, places: Ints) -> list[Decision]:
    """The decisions that accept these suggestions unread."""
    pending = session.pending
    subjects = (session.journal.subject(pending.rows[at], pending.name(at)) for at in places.tolist())
    return [Decision(subject, "accept", "bulk") for subject in subjects]


def _decisions(session: Session, answer: dict[str, Any]) -> Iterator[Decision]:
    journal, question, verdict = session.journal, answer["question"], answer["verdict"]
    if verdict not in ("accept", "reject", "skip"):
        raise InputError(f"{verdict!r} is no verdict.")
    if "id" not in question:
        subject = (
            EdgeSubject(*sorted(map(str, question["edge"])))
            if "edge" in question
            else _name(session, question)
        )
        if "seen" in question and about(journal, subject)["seen"] != question["seen"]:
            raise StaleError("This was decided elsewhere in the meantime.")
        yield Decision(subject, verdict)
        return

    position, entity = journal.positions.get(question["id"]), question["entity"]
    if position is None:
        raise StaleError(f"The corpus no longer has the entry {question['id']}.")
    known, curated = journal.entry(position).known, journal.in_file(position).curated
    if about_entry(journal, position, entity) != question:
        tags = f"the tags {', '.join(known.tags)}" if known.tags else "no tag"
        raise StaleError(
            f"Entry {question['id']} was decided on elsewhere in the meantime. It now has {tags}."
        )
    verdicts: dict[str, Verdict] = {}
    via: Via = "page"
    if entity == NOTHING_ELSE and verdict == "accept":
        verdicts |= dict.fromkeys([*known.tags, *answer["unticked"]], "reject")
        verdicts |= dict.fromkeys(answer["ticked"], "accept")
        via = "page" if known.audited or (position in session.audited and not known.checked) else "entry"
    limits.check_size(len(verdicts), limits.ENTRY_TAGS, "The entry", "tags")
    for name, own in (verdicts | {entity: verdict}).items():
        if name != NOTHING_ELSE and not _is_entity(session, name, position):
            raise StaleError(f"{name!r} is no entity now.")
        yield Decision(journal.subject(position, name), own, via, name in curated)


def _is_entity(session: Session, name: str, position: int) -> bool:
    asked = (
        session.audit.asked[session.audited[position]]
        if session.audit and position in session.audited
        else ()
    )
    listed = EntityNames.of(session.journal.entities).listed(name)
    return listed is not None or name in session.pending.column or name in asked


def _name(session: Session, question: Question) -> NameSubject:
    names, entity = clean_names([str(question["name"])]), str(question.get("entity", ""))
    if not names or names[0] == NOTHING_ELSE or names[0] in session.journal.vocabulary.excluded:
        raise InputError(f"An entity cannot be named {question['name']!r}.")
    if entity and entity not in session.journal.entities.by_name:
        raise StaleError(f"{entity!r} is no entity now.")
    return NameSubject(names[0], entity)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
