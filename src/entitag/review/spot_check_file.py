"""The file of a spot check: all suggestions for the untagged entries at one time, in random order."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from entitag._util.files import atomic_path
from entitag.errors import InputError
from entitag.review.identity import EntryRef
from entitag.tagging import evidence
from entitag.tagging.suggestion import Suggestion

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

FORMAT, VERSION = "entitag-spot-check", 1


class ModelState(NamedTuple):
    """What a spot check remembers of the model that made its suggestions.

    Attributes:
        threshold: The lowest probability that was suggested.
        n_examples: The number of entries that it had learned from.
        slope: The slope of the correction that its log-odds had had.
        shift: The shift of that correction.
    """

    threshold: float
    n_examples: int
    slope: float = 1
    shift: float = 0

    @classmethod
    def of(cls, tagger: Tagger) -> ModelState:
        """The state of a fitted tagger."""
        correction, thresholds = tagger.pipeline_.correction, tagger.pipeline_.thresholds
        lowest = thresholds.overall if thresholds.per_entity is None else thresholds.per_entity.min()
        state = cls(min(float(lowest), 1), len(tagger.example_index_.ids))
        return state._replace(slope=correction.slope, shift=correction.shift) if correction else state


class SampledSuggestion(NamedTuple):
    """A suggestion in a spot check's file, with its entry and its rank by probability, 0 for the highest."""

    entry: EntryRef
    suggestion: Suggestion
    rank: int
    key: str = ""  # as `Entity.key`


class SpotCheckFile:
    """A spot check's suggestions. Only as many are read as are asked for.

    Attributes:
        model: The model that made them.
        size: Their number.
    """

    def __init__(
        self, model: ModelState, size: int, drawn: list[SampledSuggestion], path: Path | None = None
    ) -> None:
        self.model, self.size, self._drawn, self._path = model, size, drawn, path

    @classmethod
    def open(cls, path: Path) -> SpotCheckFile:
        """Open a spot check's file, reading only its header."""
        with _reporting_damage(path):
            [header] = _read_lines(path, 0, 1)
            if header["format"] == FORMAT and header["version"] <= VERSION:
                return cls(ModelState(**header["model"]), header["size"], [], path)
        raise InputError(f"{path}: this is no spot check that this entitag can read. Upgrade entitag.")

    def first(self, n: int) -> list[SampledSuggestion]:
        """The first suggestions in the random order."""
        n = min(n, self.size)
        if self._path and len(self._drawn) < n:
            with _reporting_damage(self._path):
                self._drawn += map(_suggestion, _read_lines(self._path, 1 + len(self._drawn), 1 + n))
        return self._drawn[:n]

    @cached_property
    def by_rank(self) -> list[SampledSuggestion]:
        """All the suggestions, the surest first."""
        return sorted(self.first(self.size), key=lambda drawn: drawn.rank)

    def save(self, path: Path) -> None:
        """Write the file."""
        header = {"format": FORMAT, "version": VERSION, "size": self.size, "model": self.model._asdict()}
        with atomic_path(path) as draft, gzip.open(draft, "wt", compresslevel=1) as file:
            file.writelines(json.dumps(line) + "\n" for line in [header, *_objects(self._drawn)])


def _objects(drawn: Iterable[SampledSuggestion]) -> Iterator[dict[str, object]]:
    for entry, s, rank, key in drawn:
        about = {"entity": s.entity, "probability": s.probability, "evidence": evidence.as_object(s.evidence)}
        yield {"entry": entry._asdict(), **about, "rank": rank} | ({"key": key} if key else {})


def _suggestion(line: dict[str, Any]) -> SampledSuggestion:
    suggestion = Suggestion(line["entity"], line["probability"], evidence.from_cell(line["evidence"]))
    return SampledSuggestion(EntryRef(**line["entry"]), suggestion, line["rank"], line.get("key", ""))


def _read_lines(path: Path, start: int, stop: int) -> list[dict[str, Any]]:
    with gzip.open(path, "rt") as file:
        lines = list(map(json.loads, islice(file, start, stop)))
    if len(lines) < stop - start:
        raise EOFError("it ends too early")
    return lines


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    """Turn any failure to read or parse the file into an `InputError` that names it."""
    try:
        yield
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path}: this spot check cannot be read ({error}). Restore or delete it."
        ) from error
