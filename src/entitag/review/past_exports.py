"""Telling which of a log's exports a corpus file is, if any, even after it was edited or moved."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from entitag.review.decisions import Decision, ExportSubject, StepSubject, undone_steps
from entitag.review.log import DecisionLog

# Standing where an export was written outweighs one of its changes that the file lacks.
PATH_WEIGHT = 1.5


class ExportedSteps(NamedTuple):
    """The steps of the log when an export was written, and those of them that had been taken back."""

    steps: set[str]
    undone: set[str]


def export_record(log: DecisionLog, lines: Sequence[Decision], path: Path | None) -> list[Decision]:
    """Make the decision that records which steps an export holds, or none if it holds no step."""
    exports = _exports(lines)
    after = next(reversed(exports), "")
    held = _steps_of(exports, after) | exports.keys() | {""}
    steps = tuple(dict.fromkeys(d.step for d in lines if d.step not in held and d.via != "export"))
    if not (after or steps):
        return []
    return [Decision(ExportSubject(_relative(path, log) if path else "", after, steps), "accept", "export")]


def find_export(
    log: DecisionLog, evidence: Mapping[str, float], path: Path | None, shows_review: bool
) -> ExportedSteps | None:
    """Return the steps of the recorded export that best explains a file, or None if it is no export.

    Args:
        log: The decisions on the corpus.
        evidence: For each step, how many of its changes the file shows, less those that the file lacks.
        path: Where the file is.
        shows_review: Whether it has review columns or a tag from review. If so, its path settles the matter.
    """
    exports = _exports(log.lines)
    undoes = {d.step: d.subject.step for d in log.lines if isinstance(d.subject, StepSubject)}
    scores: dict[str, float] = {"": 0}
    for step, export in exports.items():
        scores[step] = scores.get(export.after, 0) + sum(
            -evidence.get(undoes[own], 0) if own in undoes else evidence.get(own, 0) for own in export.steps
        )
    if path and (here := [step for step, export in exports.items() if export.path == _relative(path, log)]):
        scores[here[-1]] += float("inf") if shows_review else PATH_WEIGHT
    if not (best := max(scores, key=scores.__getitem__)):
        return None
    steps = _steps_of(exports, best)
    return ExportedSteps(steps, undone_steps(d for d in log.lines if d.step in steps))


def _exports(lines: Iterable[Decision]) -> dict[str, ExportSubject]:
    """The exports by their steps, oldest first."""
    found = [(d.time, d.step, d.subject) for d in lines if isinstance(d.subject, ExportSubject)]
    return {step: export for _, step, export in sorted(found, key=lambda export: export[0])}


def _steps_of(exports: Mapping[str, ExportSubject], step: str) -> set[str]:
    steps, left = set[str](), dict(exports)
    while export := left.pop(step, None):
        steps.update(export.steps)
        step = export.after
    return steps


def _relative(path: Path, log: DecisionLog) -> str:
    """A path as the log stores it, so that it still holds when the collection's folder moves."""
    folder = next(iter(log.files.values()), Path("log")).resolve().parent
    on_same_drive = folder.anchor == path.resolve().anchor
    return Path(os.path.relpath(path.resolve(), folder) if on_same_drive else path.resolve()).as_posix()
