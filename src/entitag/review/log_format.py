"""The lines of a decisions file: a JSON object for each decision, as docs/decisions-format.md describes."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from entitag._util.files import CUT_SHORT
from entitag.corpus.cell_digests import short_digest
from entitag.corpus.known import TagState
from entitag.errors import InputError
from entitag.review.decisions import (
    Cut,
    Decision,
    DocumentSubject,
    EdgeSubject,
    ExportSubject,
    NameChange,
    NameSubject,
    SampleSubject,
    StepSubject,
    Subject,
    TagSubject,
    Verdict,
)
from entitag.review.identity import EntryContext, EntryRef

FORMAT, VERSION = "entitag-decision", 3
#: Starts the step that is made up for a line without one, as in format 1.
LINE_STEP = "line-"
EPOCH = datetime.fromtimestamp(0, UTC)
# Inside a JSON string the quotes would be escaped, so this can only be the start of an object.
_START = re.compile(rb'(?=\{"format": "entitag-decision")')
_TAIL_BYTES = 256
_VERDICTS, _STATES = get_args(Verdict), (*get_args(TagState), None)


def is_log(path: Path) -> bool:
    """Whether this is a decisions file."""
    with path.open("rb") as file:
        head = file.read(4096)
    return f'"{FORMAT}"'.encode() in head or path.name.endswith(".decisions.jsonl")


def step_lines(decisions: Sequence[Decision]) -> Iterator[str]:
    """Yield a step's JSON lines. All but the last have `continues`, which reveals an unfinished step."""
    for number, decision in enumerate(decisions, 1):
        line = {
            "format": FORMAT,
            "version": VERSION,
            "verdict": decision.verdict,
            **_subject_fields(decision),
        }
        line |= {"keys": decision.keys} if decision.keys else {}
        line |= {"via": decision.via, "step": decision.step, "time": decision.time.isoformat()}
        yield json.dumps(line | ({"continues": True} if number < len(decisions) else {}), ensure_ascii=False)


class LogReader:
    """Reads a decisions file incrementally, as other processes append to it."""

    def __init__(self, path: Path) -> None:
        self.path, self._n_bytes, self._n_lines, self._tail = path, 0, 0, b""
        self._unfinished: dict[str, list[Decision]] = {}

    def was_rewritten(self) -> bool:
        """Whether the file no longer starts with what has been read of it."""
        if not self._n_bytes or not self.path.is_file():
            return bool(self._n_bytes)
        with self.path.open("rb") as file:
            file.seek(self._n_bytes - len(self._tail))
            return file.read(len(self._tail)) != self._tail

    def read_on(self) -> list[Decision]:
        """Return the decisions of the steps that have been written in full since the last call."""
        if not self.path.is_file() or self.path.stat().st_size <= self._n_bytes:
            return []
        with self.path.open("rb") as file:
            file.seek(self._n_bytes)
            lines, n_bytes, n_lines, tail = [], self._n_bytes, self._n_lines, self._tail
            for line in file:
                if (parsed := _parse_line(line, f"{self.path}, line {n_lines + 1}")) is None:
                    break
                lines += parsed
                n_bytes, n_lines = n_bytes + len(line), n_lines + line.endswith(b"\n")
                tail = (tail + line[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        self._n_bytes, self._n_lines, self._tail = n_bytes, n_lines, tail
        finished = []
        for decision, continues in lines:
            self._unfinished.setdefault(decision.step, []).append(decision)
            if not continues:
                finished += self._unfinished.pop(decision.step)
        return finished


def _parse_line(line: bytes, place: str) -> list[tuple[Decision, bool]] | None:
    """Each decision on a line and whether its step continues, or None if the line is not finished yet.

    A line has several where a file without a last line break was joined to another. What a crash cut short
    was never confirmed, and is left out.
    """
    parsed, pieces = [], _START.split(line)
    for number, piece in enumerate(pieces, 1):
        if not piece.strip() or piece.rstrip().endswith(CUT_SHORT):
            continue
        try:
            fields = json.loads(piece)
            parsed.append((_decision(fields, piece, place), bool(fields.get("continues"))))
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            if number < len(pieces):
                continue
            if not line.endswith(b"\n"):
                return None
            raise InputError(f"{place}: this is not a decision ({error}).") from error
    return parsed


def _subject_fields(decision: Decision) -> dict[str, object]:
    match decision.subject:
        case TagSubject(entry, entity):
            stored = {name: value for name, value in entry._asdict().items() if value or name == "id"}
            line = {"entity": entity, "entry": stored, "curated": decision.curated, "before": decision.before}
            optional = {"probability": decision.probability, "cut": decision.cut and decision.cut._asdict()}
            return line | {name: value for name, value in optional.items() if value is not None}
        case EdgeSubject() as edge:
            return {"edge": edge}
        case NameSubject(name, entity, change):
            return {"name": name, "entity": entity} | ({"change": change} if change else {})
        case DocumentSubject(text, tags):
            return {"text": text, "subjects": [{"uri": uri, "name": name} for uri, name in tags]}
        case SampleSubject(name, size):
            return {"sample": name, "size": size}
        case StepSubject(step):
            return {"undoes": step}
        case ExportSubject(path, after, steps):
            return {"exported": path, "after": after, "steps": steps}


def _decision(fields: dict[str, Any], line: bytes, place: str) -> Decision:
    if fields["version"] > VERSION:
        raise InputError(
            f"{place}: this decision is in format {fields['version']}, and this entitag reads up to format "
            f"{VERSION}. Upgrade entitag."
        )
    if fields["verdict"] not in _VERDICTS or fields.get("before") not in _STATES:
        raise ValueError("its verdict or its state is unknown")
    time = datetime.fromisoformat(fields["time"]) if "time" in fields else EPOCH
    decision = Decision(
        _subject(fields),
        fields["verdict"],
        fields["via"],
        fields.get("curated", False),
        fields.get("step") or f"{LINE_STEP}{time.timestamp():.0f}-{short_digest(repr(line.strip())):x}",
        time=time if time.tzinfo else time.replace(tzinfo=UTC),
        before=fields.get("before"),
        probability=float(fields["probability"]) if "probability" in fields else None,
        cut=Cut(fields["cut"]["measure"], float(fields["cut"]["least"])) if "cut" in fields else None,
        keys=tuple(fields.get("keys", ())),
    )
    hash(decision)  # refuses a list or an object in place of a name
    return decision


def _subject(fields: dict[str, Any]) -> Subject:
    if "edge" in fields:
        return EdgeSubject(*fields["edge"])
    if "name" in fields:
        if fields.get("change", "") not in get_args(NameChange):
            raise ValueError("its change is unknown")
        return NameSubject(fields["name"], fields["entity"], fields.get("change", ""))
    if "text" in fields:
        return DocumentSubject(fields["text"], tuple((tag["uri"], tag["name"]) for tag in fields["subjects"]))
    if "sample" in fields:
        return SampleSubject(str(fields["sample"]), int(fields["size"]))
    if "undoes" in fields:
        return StepSubject(fields["undoes"])
    if "exported" in fields:
        return ExportSubject(fields["exported"], fields["after"], tuple(fields["steps"]))
    if (entry := EntryRef(**fields["entry"])).context:
        EntryContext.parse(entry.context)
    return TagSubject(entry, fields["entity"])
