"""The steps of a decisions log, each described in a sentence."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from entitag._util.tabular import Tabular
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    DocumentSubject,
    EdgeSubject,
    ExportSubject,
    NameSubject,
    SampleSubject,
    TagSubject,
    Via,
    standing,
)
from entitag.review.identity import opening
from entitag.review.journal import Journal
from entitag.review.replay import entity_of
from entitag.terminal import counted, first_few

N_NAMED = 6  # entities in a description
_DONE = {"accept": "Accepted", "reject": "Rejected", "skip": "Skipped"}


class Step(NamedTuple):
    """What one key press or call decided.

    Attributes:
        step: Its name, which `undo` takes.
        time: When it was recorded.
        via: How it was made, such as `page`, `python`, `spreadsheet` or `bulk`.
        description: What it did. For a bulk step, that includes its cut.
        n_decisions: How many decisions it holds.
        undone: Whether it was taken back.
    """

    step: str
    time: datetime
    via: Via
    description: str
    n_decisions: int
    undone: bool


class History(Tabular, list[Step]):
    """Steps, the newest first. It is a list, and also a table with a column for each field of a step."""

    def to_columns(self) -> dict[str, list[Any]]:
        """The steps as a list for each field."""
        return {name: [getattr(step, name) for step in self] for name in Step._fields}


def newest_first(journal: Journal) -> list[str]:
    """Return the names of a journal's steps, the newest first."""
    return sorted(journal.steps, key=lambda step: journal.steps[step][0].time)[::-1]


def step_of(journal: Journal, step: str) -> Step:
    """Describe one of a journal's steps."""
    lines = journal.steps[step]
    return Step(
        step, lines[0].time, lines[0].via, describe(journal, lines), len(lines), _is_undone(journal, lines[0])
    )


def positions_of(journal: Journal, lines: Sequence[Decision]) -> list[int]:
    """Return the distinct positions of the entries that these decisions are about, in their order."""
    targets = (target for own in journal.targets(lines) for target in own)
    return list(dict.fromkeys(target for target in targets if isinstance(target, int)))


def describe(journal: Journal, lines: Sequence[Decision]) -> str:
    """Describe the decisions of one step in a sentence, without its full stop."""
    last = lines[-1]
    match last.subject:
        case ExportSubject(path):
            return f"Exported to {path}" if path else "Exported"
        case TagSubject() if last.via == "export":
            return f"Exported with {counted(len(lines), 'tag')} accepted in bulk"
        case TagSubject() if last.via == "bulk":
            return f"Accepted {counted(len(lines), 'tag')} in bulk{f', {last.cut}' if last.cut else ''}"
        case TagSubject() if all(isinstance(decision.subject, TagSubject) for decision in lines):
            return _on_tags(journal, lines)
        case DocumentSubject(text):
            what = f"“{opening(text)}”" if len(lines) == 1 else counted(len(lines), "document")
            return f"Taught the server {what}"
        case _ if len(lines) > 2:
            return f"Recorded {counted(len(lines), 'decision')}"
        case _ if len(lines) == 2:
            return ". ".join(describe(journal, [line]) for line in lines)
        case NameSubject() as subject:
            return _on_name(subject, last.verdict)
        case SampleSubject(name, size):
            kind = "an audit" if name.startswith("audit") else "a spot check"
            return f"Ended {kind}" if last.verdict == "reject" else f"Drew {kind}{f' of {size}' * bool(size)}"
    assert isinstance(last.subject, EdgeSubject)
    return f"{_DONE[last.verdict]} the link between {last.subject.source} and {last.subject.target}"


def _on_tags(journal: Journal, lines: Sequence[Decision]) -> str:
    entries = {decision.subject.entry for decision in lines if isinstance(decision.subject, TagSubject)}
    tags = [decision for decision in lines if entity_of(decision) != NOTHING_ELSE]
    if len(entries) > 1:
        names = first_few(list(dict.fromkeys(map(entity_of, tags))), N_NAMED) or "No tag"
        counts = ((sum(d.verdict == verdict for d in tags), done) for verdict, done in _DONE.items())
        verdicts = "".join(f", {n:,} {done.lower()}" for n, done in counts if n)
        return f"{names} on {len(entries):,} entries{verdicts.replace(',', ':', 1)}"

    found = positions_of(journal, lines[:1])
    entry = f"entry {journal.corpus.ids[found[0]] if found else entries.pop().id}"
    groups: dict[str, list[str]] = {}
    for decision in tags:
        own = {"accept": "Kept your tag", "reject": "Removed your tag"} if decision.curated else {}
        groups.setdefault((_DONE | own)[decision.verdict], []).append(entity_of(decision))
    whole = next((decision.verdict for decision in lines if entity_of(decision) == NOTHING_ELSE), None)
    if whole == "accept":
        given = first_few([entity_of(d) for d in tags if d.verdict == "accept"], N_NAMED) or "no tag"
        removed = first_few(groups.get("Removed your tag", []), N_NAMED)
        return f"Confirmed {entry} with {given}{f'. Removed your own: {removed}' if removed else ''}"
    parts = [f"{done} {first_few(names, N_NAMED)} on {entry}" for done, names in groups.items()]
    return ". ".join(parts) or f"{'Skipped' if whole == 'skip' else 'Reopened'} {entry}"


def _on_name(subject: NameSubject, verdict: str) -> str:
    name, entity = subject.name, subject.entity
    if verdict == "skip":
        return f"Set {name} aside"
    if verdict == "reject":
        return f"Kept {name} apart from {entity}" if entity else f"Dismissed {name}"
    if subject.change:
        return f"Renamed {name} to {entity}" if subject.change == "rename" else f"Excluded {name}"
    return f"Made {name} a name of {entity}" if entity else f"Made the entity {name}"


def _is_undone(journal: Journal, first: Decision) -> bool:
    if journal.is_undone(first.step):
        return True
    # In format 1, an undo names no step, and takes back the latest decision on its subject.
    lines = [line for target in journal.targets([first])[0][:1] for line in journal.lines(target)]
    return any(line.verdict == "undo" for line in lines) and first not in standing(lines)
