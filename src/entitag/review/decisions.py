"""The decisions file: a line of JSON for each decision, only ever appended to."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from entitag.corpus.formats.lines import extension, is_gzipped
from entitag.corpus.reading import file_names
from entitag.errors import InputError
from entitag.files import StrPath, writing
from entitag.review.identity import EntryRef

FORMAT, VERSION = "entitag-decision", 1
#: Stands in an audit for all entities that were not asked about. Accepting it says that none of them applies.
NOTHING_ELSE = "(nothing else)"
_CUT_SHORT = b" [cut short]"

Verdict = Literal["accept", "reject", "skip", "undo"]


class TagSubject(NamedTuple):
    """An entity on an entry."""

    entry: EntryRef
    entity: str


class EdgeSubject(NamedTuple):
    """Two entities that belong together, in sorted order."""

    source: str
    target: str


class Decision(NamedTuple):
    """A verdict on a tag or an edge. `undo` takes back the latest one on the same subject.

    Attributes:
        subject: What was asked about.
        verdict: The answer.
        via: `page` or `spreadsheet`.
        curated: Whether the verdict is on the curator's own tag, and not on one that a model suggested.
    """

    subject: TagSubject | EdgeSubject
    verdict: Verdict
    via: str = "page"
    curated: bool = False


def log_path(corpus_path: StrPath) -> Path:
    """Where the decisions on a corpus are kept: `entries.decisions.jsonl`, beside `entries.csv`."""
    path = Path(corpus_path)
    if path.is_dir():
        return Path(f"{path if path.name not in ('', '..') else path.resolve()}.decisions.jsonl")
    path = path.with_suffix("") if is_gzipped(path) else path
    return path.with_suffix(".decisions.jsonl") if extension(path) else Path(f"{path}.decisions.jsonl")


def is_log(path: Path) -> bool:
    """Whether this is a decisions file."""
    with path.open("rb") as file:
        head = file.read(4096)
    return f'"{FORMAT}"'.encode() in head or path.name.endswith(".decisions.jsonl")


def read_log(path: Path) -> list[Decision]:
    """Every line of a decisions file, oldest first. A line that a crash cut short was never confirmed."""
    decisions = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip() or line.rstrip().endswith(_CUT_SHORT):
                continue
            try:
                decisions.append(_decision(line, f"{path}, line {number}"))
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                if line.endswith(b"\n"):
                    raise InputError(f"{path}, line {number}: this is not a decision ({error}).") from error
    return decisions


def append_to_log(path: Path, decisions: Iterable[Decision]) -> None:
    """Add decisions to the file, and return once they are on the disk."""
    if lines := "".join(map(_line, decisions)).encode(errors="backslashreplace"):
        with writing(path), path.open("ab+") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
            file.write(_ending(file.read().rpartition(b"\n")[2]) + lines)
            file.flush()
            os.fsync(file.fileno())


class DecisionFiles:
    """The decisions file of each of a corpus's files, by that file's name. An edge goes into the first."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self.paths = paths

    @classmethod
    def beside(cls, corpus_paths: Sequence[StrPath]) -> "DecisionFiles":
        """The usual ones. Files that differ only in their extension would share one, and are refused."""
        logs = list(map(log_path, corpus_paths))
        names = file_names(corpus_paths)
        if len({log.resolve() for log in logs}) < len(logs):
            raise InputError("Two files of this corpus differ only in their extension. Rename one.")
        return cls(dict(zip(names, logs, strict=True)))

    def __str__(self) -> str:
        return " and ".join(map(str, self.paths.values()))

    def read(self) -> list[Decision]:
        """Every line of the files that exist. Each can only be about the entries of its own corpus file."""
        return [
            _about_file(decision, file)
            for file, path in self.paths.items()
            if path.exists()
            for decision in read_log(path)
        ]

    def append(self, decisions: Sequence[Decision]) -> None:
        """Add each decision to the file of its entry."""
        by_path, first = defaultdict(list), next(iter(self.paths.values()))
        for decision in decisions:
            file = decision.subject.entry.file if isinstance(decision.subject, TagSubject) else ""
            by_path[self.paths.get(file, first)].append(decision)
        for path, own in by_path.items():
            append_to_log(path, own)


def _about_file(decision: Decision, file: str) -> Decision:
    if not file or not isinstance(subject := decision.subject, TagSubject):
        return decision
    return decision._replace(subject=subject._replace(entry=subject.entry._replace(file=file)))


def standing(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that were not undone, oldest first."""
    kept: dict[int, Decision] = {}
    earlier: dict[TagSubject | EdgeSubject, list[int]] = {}
    for number, decision in enumerate(decisions):
        numbers = earlier.setdefault(decision.subject, [])
        if decision.verdict != "undo":
            kept[number] = decision
            numbers.append(number)
        elif numbers:
            del kept[numbers.pop()]
    return list(kept.values())


def _line(decision: Decision) -> str:
    subject, verdict, via, curated = decision
    about = (
        {"edge": subject}
        if isinstance(subject, EdgeSubject)
        else {"entity": subject.entity, "entry": _stored(subject.entry), "curated": curated}
    )
    time = datetime.now(UTC).isoformat(timespec="seconds")
    line = {"format": FORMAT, "version": VERSION, "verdict": verdict, **about, "via": via, "time": time}
    return json.dumps(line, ensure_ascii=False) + "\n"


def _stored(entry: EntryRef) -> dict[str, str]:
    return {name: value for name, value in entry._asdict().items() if name != "file"}


def _decision(line: bytes, place: str) -> Decision:
    fields = json.loads(line)
    if fields["version"] > VERSION:
        raise InputError(
            f"{place}: this decision is in format {fields['version']}, and this entitag reads up to format "
            f"{VERSION}. Upgrade entitag."
        )
    if fields["verdict"] not in get_args(Verdict):
        raise ValueError(f"unknown verdict {fields['verdict']!r}")
    subject = (
        EdgeSubject(*fields["edge"])
        if "edge" in fields
        else TagSubject(EntryRef(**fields["entry"]), fields["entity"])
    )
    return Decision(subject, fields["verdict"], fields["via"], fields.get("curated", False))


def _ending(last_line: bytes) -> bytes:
    """What closes a last line that has no line break."""
    try:
        json.loads(last_line)
    except ValueError:
        return _CUT_SHORT + b"\n" if last_line else b""
    return b"\n"
