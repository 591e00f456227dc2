"""The decisions file: a line of JSON for each decision, only ever appended to."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from entitag._util.files import CUT_SHORT, StrPath, append_lines, check_writable, writing
from entitag.corpus.formats.lines import extension, is_gzipped
from entitag.corpus.reading import file_names
from entitag.errors import InputError, OutputError
from entitag.review.identity import EntryRef

FORMAT, VERSION = "entitag-decision", 2
#: Stands for all entities that were not asked about. Accepting it says that none of them applies.
NOTHING_ELSE = "(nothing else)"

Verdict = Literal["accept", "reject", "skip", "undo"]
#: How a decision was made. On the `page` or in a `spreadsheet` it answers one question. An `entry` was
#: confirmed as a whole, with the likely tags ticked. In `bulk`, nobody read the entry. An `export` did
#: the same for its own file only, so it adds no tag, and only marks one that comes back.
Via = Literal["page", "spreadsheet", "entry", "bulk", "export"]


class TagSubject(NamedTuple):
    """An entity on an entry."""

    entry: EntryRef
    entity: str


class EdgeSubject(NamedTuple):
    """Two entities that belong together, in sorted order."""

    source: str
    target: str


@dataclass(frozen=True)
class NameSubject:
    """A name, as an entity of its own or as another name of one."""

    name: str
    entity: str = ""


@dataclass(frozen=True)
class StepSubject:
    """All the decisions that were made with one key press."""

    step: str


Subject = TagSubject | EdgeSubject | NameSubject | StepSubject


class Decision(NamedTuple):
    """A verdict. `undo` takes back a step, or the latest decision on any other subject.

    Attributes:
        subject: What was asked about.
        verdict: The answer.
        via: How it was given.
        curated: Whether the verdict is on the curator's own tag, and not on one that a model suggested.
        step: What the decisions that were made together share.
        typed: Whether the entity's name was typed into a spreadsheet, and is not yet known to exist.
    """

    subject: Subject
    verdict: Verdict
    via: Via = "page"
    curated: bool = False
    step: str = ""
    typed: bool = False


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
    """Every line of a decisions file, oldest first."""
    return LogReader(path).read_on()


class LogReader:
    """Follows a decisions file as it grows."""

    def __init__(self, path: Path) -> None:
        self.path, self._n_bytes, self._n_lines = path, 0, 0

    def read_on(self) -> list[Decision]:
        """The lines that are new. One that a crash cut short was never confirmed, and is left out."""
        size = self.path.stat().st_size if self.path.is_file() else 0
        if size < self._n_bytes:
            raise InputError(f"{self.path} was deleted or cut while in use. Start the review again.")
        if size == self._n_bytes:
            return []
        decisions, n_bytes, n_lines = [], self._n_bytes, self._n_lines
        with self.path.open("rb") as file:
            file.seek(n_bytes)
            for line in file:
                place = f"{self.path}, line {n_lines + 1}"
                try:
                    if line.strip() and not line.rstrip().endswith(CUT_SHORT):
                        decisions.append(_decision(line, place))
                except InputError:
                    raise
                except (ValueError, LookupError, TypeError, RecursionError) as error:
                    if not line.endswith(b"\n"):
                        break
                    raise InputError(f"{place}: this is not a decision ({error}).") from error
                n_bytes, n_lines = n_bytes + len(line), n_lines + line.endswith(b"\n")
        self._n_bytes, self._n_lines = n_bytes, n_lines
        return decisions


def append_to_log(path: Path, decisions: Iterable[Decision]) -> None:
    """Add decisions to the file, and return once they are on the disk."""
    append_lines(path, map(_line, decisions))


class DecisionFiles:
    """The decisions file of each of a corpus's files, by that file's name."""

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
        return self.follow()()

    def verdicts(self) -> list[Decision]:
        """The accepts and rejects that stand."""
        return [decision for decision in standing(self.read()) if decision.verdict != "skip"]

    def follow(self) -> Callable[[], list[Decision]]:
        """A function that gives the lines which were added since it was last called."""
        readers = {file: LogReader(path) for file, path in self.paths.items()}
        return lambda: [_about_file(d, file) for file, reader in readers.items() for d in reader.read_on()]

    def append(self, decisions: Sequence[Decision]) -> None:
        """Add each decision to the file of its entry, an undone step to all, and the rest to the first."""
        by_path, paths = defaultdict(list), list(self.paths.values())
        for decision in decisions:
            file = decision.subject.entry.file if isinstance(decision.subject, TagSubject) else ""
            for path in (
                paths if isinstance(decision.subject, StepSubject) else [self.paths.get(file, paths[0])]
            ):
                by_path[path].append(decision)
        for path, own in by_path.items():
            append_to_log(path, own)

    def check_usable(self) -> None:
        """Refuse files that decisions cannot be added to."""
        for path in self.paths.values():
            if path.is_file() and path.stat().st_size and not is_log(path):
                raise InputError(f"{path}: this is not a decisions file, so nothing is added to it.")
            try:
                with writing(path):
                    path.open("rb+").close() if path.exists() else check_writable(path)
            except OutputError as error:
                raise OutputError(f"{error} Name it with --log FILE.") from error


def _about_file(decision: Decision, file: str) -> Decision:
    if not file or not isinstance(subject := decision.subject, TagSubject):
        return decision
    return decision._replace(subject=subject._replace(entry=subject.entry._replace(file=file)))


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that were not undone, oldest first."""
    undone = {d.subject.step for d in decisions if isinstance(d.subject, StepSubject)}
    kept: dict[int, Decision] = {}
    earlier: dict[Subject, list[int]] = {}
    for number, decision in enumerate(decisions):
        numbers = earlier.setdefault(decision.subject, [])
        if decision.verdict == "undo":
            if numbers:
                del kept[numbers.pop()]
        elif decision.step not in undone:
            kept[number] = decision
            numbers.append(number)
    return list(kept.values())


def _line(decision: Decision) -> str:
    about: dict[str, object]
    match decision.subject:
        case TagSubject(entry, entity):
            about = {"entity": entity, "entry": _stored(entry), "curated": decision.curated}
        case EdgeSubject() as edge:
            about = {"edge": edge}
        case NameSubject(name, entity):
            about = {"name": name, "entity": entity}
        case StepSubject(step):
            about = {"undoes": step}
    how = {
        "via": decision.via,
        "step": decision.step,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    line = {"format": FORMAT, "version": VERSION, "verdict": decision.verdict, **about, **how}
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
    return Decision(
        _subject(fields),
        fields["verdict"],
        fields["via"],
        fields.get("curated", False),
        fields.get("step", ""),
    )


def _subject(fields: dict[str, Any]) -> Subject:
    if "edge" in fields:
        return EdgeSubject(*fields["edge"])
    if "name" in fields:
        return NameSubject(fields["name"], fields["entity"])
    if "undoes" in fields:
        return StepSubject(fields["undoes"])
    return TagSubject(EntryRef(**fields["entry"]), fields["entity"])
