"""Where the random samples of spot checks and audits are kept, and which ones a collection has.

Each sample is a file in a folder beside the decisions file. The log says when it was drawn, how much of it
has been handed out, and whether it was ended.
"""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from entitag.review.decisions import Decision, SampleSubject
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog

SampleKind = Literal["spot-check", "audit"]


class Sample(NamedTuple):
    """A sample's name, how many of its items were handed out, and whether it was ended."""

    name: str
    size: int
    is_ended: bool


def new_sample_name(kind: SampleKind) -> str:
    """A name that sorts by time, and that no other reviewer's sample has."""
    return f"{kind}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def samples_folder(log: DecisionLog) -> Path | None:
    """The folder of a log's samples, such as `entries.samples`, or None if the log is only in memory."""
    path = next(iter(log.files.values()), None)
    return path and path.with_name(f"{path.stem.removesuffix('.decisions')}.samples")


def sample_path(log: DecisionLog, name: str, extension: str) -> Path | None:
    """The file of the sample with this name, or None if the log is only in memory."""
    folder = samples_folder(log)
    return folder and folder / f"{Path(name).name}{extension}"


def samples(journal: Journal, kind: SampleKind) -> list[Sample]:
    """The samples of one kind, oldest first."""
    found: dict[str, Sample] = {}
    for subject, decision in journal.standing(SampleSubject):
        if subject.name.startswith(kind):
            size = max(subject.size, found[subject.name].size if subject.name in found else 0)
            found[subject.name] = Sample(subject.name, size, decision.verdict == "reject")
    return list(found.values())


def record_sample(journal: Journal, name: str, size: int = 0, is_ended: bool = False) -> str:
    """Record that a sample was drawn, extended or ended, and return that step."""
    return journal.record([Decision(SampleSubject(name, size), "reject" if is_ended else "accept", "sample")])
