"""The decisions log of a corpus: files that are only ever appended to, and that several processes share."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from entitag._util.files import StrPath, append_lines, check_writable, writing
from entitag.corpus.formats.lines import extension, is_gzipped
from entitag.errors import InputError, OutputError, for_user
from entitag.review.decisions import Decision, ExportSubject, StepSubject, TagSubject
from entitag.review.log_format import EPOCH, LINE_STEP, LogReader, is_log, step_lines


def log_path(corpus_path: StrPath) -> Path:
    """Where the decisions on a corpus are kept: `entries.decisions.jsonl`, beside `entries.csv`."""
    path = Path(corpus_path)
    if path.is_dir():
        return Path(f"{path if path.name not in ('', '..') else path.resolve()}.decisions.jsonl")
    path = path.with_suffix("") if is_gzipped(path) else path
    return path.with_suffix(".decisions.jsonl") if extension(path) else Path(f"{path}.decisions.jsonl")


class DecisionLog:
    """All decisions on a corpus, from this process and from others.

    Args:
        files: Where new decisions go, by the name of each of the corpus's files. The name is empty for the
            only file, or for one log that serves all. Without any, decisions stay in memory.
        read_only: Further decisions files, each with the name of the corpus file that it is about, if any.
        unrecorded: Further decisions, such as those of a spreadsheet that is used once.

    Attributes:
        lines: Every decision that has been read, in that order. If a file is rewritten, it is a new list.
        loaded_samples: The spot checks that have been drawn or read, by name.
    """

    def __init__(
        self,
        files: Mapping[str, Path] | None = None,
        read_only: Iterable[tuple[str, Path]] = (),
        unrecorded: Iterable[Decision] = (),
    ) -> None:
        self.files, self._read_only, self._unrecorded = dict(files or {}), list(read_only), list(unrecorded)
        self.loaded_samples: dict[str, Any] = {}
        for path in self.files.values():
            if path.is_file() and path.stat().st_size and not is_log(path):
                raise InputError(f"{path}: this is not a decisions file, so nothing is added to it.")
        self._reset()
        self.refresh()

    def __str__(self) -> str:
        return " and ".join(map(str, dict.fromkeys(self.files.values()))) or "memory"

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the paths and the unrecorded decisions. Another process reads the files anew."""
        return DecisionLog, (self.files, self._read_only, self._unrecorded)

    def refresh(self) -> None:
        """Read what has been added to the files, by any process."""
        if any(reader.was_rewritten() for _, reader in self._readers):
            self._reset()
        for file, reader in self._readers:
            self._add(_with_default_file(decision, file) for decision in reader.read_on())

    def append(self, decisions: Sequence[Decision]) -> str:
        """Record decisions as one step, all or nothing, and return its name once it is on the disk."""
        self.refresh()
        # A step must follow those that it was made in view of, even if another machine's clock is ahead.
        step, time = secrets.token_hex(8), max(datetime.now(UTC), self._latest + timedelta(microseconds=1))
        self.append_steps([[decision._replace(step=step, time=time, typed=False) for decision in decisions]])
        return step

    def append_steps(self, steps: Iterable[Sequence[Decision]]) -> None:
        """Record steps whose decisions have their step and time already."""
        if not self.files:
            self.keep_in_memory(decision for step in steps for decision in step)
            return
        lines = defaultdict[Path, list[str]](list)
        for step in steps:
            for path, own in self._by_path(step).items():
                lines[path] += step_lines(own)
        append_lines(lines)
        self.refresh()

    def keep_in_memory(self, decisions: Iterable[Decision]) -> None:
        """Add decisions for as long as this object lives."""
        self._unrecorded += (new := list(decisions))
        self._add(new)

    def including(self, decisions: Iterable[Decision]) -> DecisionLog:
        """Return a new log of the same files that also holds these decisions, without recording them."""
        return DecisionLog(self.files, self._read_only, [*self._unrecorded, *decisions])

    def check_usable(self) -> None:
        """Refuse files that decisions cannot be added to."""
        for path in self.files.values():
            try:
                with writing(path):
                    path.open("rb+").close() if path.exists() else check_writable(path)
            except OutputError as error:
                remedy = for_user("decisions=FILE", "--log FILE")
                raise OutputError(f"{error} Name it with {remedy}.") from error

    def _reset(self) -> None:
        self.lines: list[Decision] = []
        self._seen, self._latest = set[Decision](), EPOCH
        sources = [*self._read_only, *self.files.items()]
        self._readers = [(file, LogReader(path)) for file, path in sources]
        self._add(self._unrecorded)

    def _add(self, decisions: Iterable[Decision]) -> None:
        """Add decisions to `lines` without repeats, since joined files repeat the history that they share."""
        for decision in decisions:
            if decision in self._seen:
                continue
            self.lines.append(decision)
            if decision.step and not decision.step.startswith(LINE_STEP):  # or it may be a real repeat
                self._seen.add(decision)
            if decision.is_recorded:
                self._latest = max(self._latest, decision.time)

    def _by_path(self, decisions: Sequence[Decision]) -> dict[Path, list[Decision]]:
        """Send a tag's decision to its entry's log, an undo or export to all, and the rest to the first."""
        by_path, paths = defaultdict(list), list(self.files.values())
        for decision in decisions:
            subject, targets = decision.subject, paths[:1]
            if isinstance(subject, StepSubject | ExportSubject):
                targets = list(dict.fromkeys(paths))
            elif isinstance(subject, TagSubject) and (own := self.files.get(subject.entry.file)):
                targets = [own]
                if paths.count(own) == 1:  # the line need not name its file, which may then be renamed
                    decision = _with_file(decision, subject, "")
            for path in targets:
                by_path[path].append(decision)
        return by_path


def _with_default_file(decision: Decision, file: str) -> Decision:
    subject = decision.subject
    if isinstance(subject, TagSubject) and not subject.entry.file:
        return _with_file(decision, subject, file)
    return decision


def _with_file(decision: Decision, subject: TagSubject, file: str) -> Decision:
    if subject.entry.file == file:
        return decision
    return decision._replace(subject=subject._replace(entry=subject.entry._replace(file=file)))
