"""A spot check: random suggestions for the untagged entries, answered yes or no, and what they vouch for."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from entitag._util.arrays import Bools
from entitag.errors import InputError, for_user
from entitag.metrics.intervals import exact_interval
from entitag.metrics.verification import Checks, checks_needed, first_set_size, vouched_size
from entitag.review.identity import EntryRef
from entitag.review.journal import Journal
from entitag.review.samples import new_sample_name, record_sample, sample_path, samples
from entitag.review.spot_check_file import ModelState, SampledSuggestion, SpotCheckFile
from entitag.tagging.suggestion import Suggestion
from entitag.terminal import counted

#: `unread` is a suggestion that was accepted in bulk. One whose entry is gone counts as `skipped`.
State = Literal["right", "wrong", "skipped", "unread", "open"]

SIZE = 60
_EXTENSION = ".jsonl.gz"


class CheckedPrecision(NamedTuple):
    """The precision of some suggestions, as a spot check found it.

    Attributes:
        share: The share of the checked ones that were right; NaN if none was checked.
        low: The low end of the exact 95% interval for all of them.
        high: Its high end.
        checked: How many were checked.
        right: How many of those were right.
        n_suggestions: How many there were when the sample was drawn.
    """

    share: float
    low: float
    high: float
    checked: int
    right: int
    n_suggestions: int

    def __str__(self) -> str:
        if not self.checked:
            return f"none of the {self.n_suggestions:,} has been checked"
        if self.checked == self.n_suggestions:
            return f"{self.share:.0%}, checked on all {self.n_suggestions:,}"
        return (
            f"{self.share:.0%}, checked ({self.right:,} of {self.checked:,} were right, out of "
            f"{self.n_suggestions:,}; 95% interval {self.low:.0%} to {self.high:.0%})"
        )


class Verified(NamedTuple):
    """The open (position, entity) pairs that a spot check vouches for, or advice on why there are none."""

    pairs: list[tuple[int, str]]
    advice: str


class SpotCheck:
    """A random sample of suggestions, with the answers that the journal holds for them.

    Attributes:
        size: How many of its suggestions have been handed out to be checked.
    """

    def __init__(self, journal: Journal, name: str, file: SpotCheckFile, size: int) -> None:
        self.journal, self.name, self.file, self.size = journal, name, file, size

    @classmethod
    def all(cls, journal: Journal) -> list[SpotCheck]:
        """A collection's spot checks, oldest first, without any whose file was deleted."""
        found, files = [], journal.log.loaded_samples
        for name, size, _ in samples(journal, "spot-check"):
            if name not in files and (path := sample_path(journal.log, name, _EXTENSION)) and path.is_file():
                files[name] = SpotCheckFile.open(path)
            if name in files:
                found.append(cls(journal, name, files[name], size))
        return found

    @classmethod
    def latest(cls, journal: Journal) -> SpotCheck | None:
        """Return the collection's newest spot check, if it has any."""
        return next(reversed(cls.all(journal)), None)

    @classmethod
    def required(cls, journal: Journal) -> SpotCheck:
        """Return the newest spot check, or raise an error that says how to start one."""
        if (check := cls.latest(journal)) is None:
            how = for_user("spot_check()", "`entitag review`, or `entitag audit --spot-check`")
            raise InputError(f"Nothing has been checked yet. Answer a spot check first, with {how}.")
        return check

    @classmethod
    def draw(
        cls, journal: Journal, new: Iterable[tuple[int, Suggestion]], model: ModelState, seed: int | None
    ) -> SpotCheck:
        """Start a sample of the suggestions for the untagged entries, each given with its position."""
        ranked = sorted(new, key=lambda pair: -pair[1].probability)
        if not ranked:
            raise InputError("There is no suggestion for an untagged entry, so there is nothing to check.")
        random = np.random.default_rng(None if seed is None else [seed, len(samples(journal, "spot-check"))])
        in_order = [
            SampledSuggestion(journal.finder.ref_in_file(position), s, rank, journal.listed.key_of(s.entity))
            for rank, (position, s) in enumerate(ranked)
        ]
        drawn = [in_order[rank] for rank in random.permutation(len(ranked)).tolist()]
        name, file = new_sample_name("spot-check"), SpotCheckFile(model, len(drawn), drawn)
        if path := sample_path(journal.log, name, _EXTENSION):
            file.save(path)
        journal.log.loaded_samples[name] = file
        return cls(journal, name, file, 0)

    def unanswered(self) -> list[tuple[int, Suggestion]]:
        """The suggestions that were handed out and have no answer yet, each with its entry's position."""
        drawn = self.file.first(self.size)
        return [
            (position, replace(d.suggestion, entity=entity, id=self.journal.corpus.ids[position]))
            for d, (position, entity, state) in zip(drawn, self._states(drawn), strict=True)
            if state in ("open", "unread")
        ]

    def hand_out(self, n: int) -> list[tuple[int, Suggestion]]:
        """Return the next `n` unanswered suggestions, and extend the sample if it has fewer."""
        before = self.size
        while (n_more := n - len(self.unanswered())) > 0 and self.size < self.file.size:
            self.size = min(self.size + n_more, self.file.size)
        if self.size > before:
            record_sample(self.journal, self.name, self.size)
        return self.unanswered()[:n]

    def answered(self) -> list[tuple[SampledSuggestion, State]]:
        """The suggestions up to the last one that has an answer, each with its state."""
        drawn = self.file.first(self.size)
        states = [state for *_, state in self._states(drawn)]
        last = max((at for at, state in enumerate(states) if state not in ("open", "unread")), default=-1)
        return list(zip(drawn[: last + 1], states, strict=False))

    def precision(self, threshold: float | None = None) -> CheckedPrecision:
        """Measure the precision from a probability up. A skipped or passed-over check counts as wrong."""
        least, n_all = threshold or 0, self.file.size
        if threshold is not None:
            if threshold < round(self.file.model.threshold, 2) - 0.005:
                warnings.warn(
                    f"The spot check was drawn from the suggestions of {self.file.model.threshold:.2f} and "
                    "up. This is their precision, and it says nothing of less likely ones.",
                    stacklevel=3,
                )
            n_all = sum(drawn.suggestion.probability >= least for drawn in self.file.by_rank)
        answers = [state == "right" for d, state in self.answered() if d.suggestion.probability >= least]
        share, n_right = float(np.mean(answers)) if answers else math.nan, sum(answers)
        return CheckedPrecision(
            share, *exact_interval(n_right, len(answers), n_all), len(answers), n_right, n_all
        )

    def verified(self, precision: float) -> Verified:
        """The largest set of the surest suggestions that has this precision, with 90% confidence."""
        if not 0 < precision < 1:
            raise InputError(f"The precision must be between 0 and 1, such as 0.9, not {precision}.")
        return self.verified_at([precision])[precision]

    def verified_at(self, precisions: Iterable[float]) -> dict[float, Verified]:
        """Do as `verified` for several precisions, looking up the state of each suggestion only once."""
        found = self._states(self.file.by_rank)
        states = np.array([state for *_, state in found])
        answers: Bools = np.array([state == "right" for _, state in self.answered()], bool)
        order = np.array([drawn.rank for drawn in self.file.first(self.file.size)])
        checks = Checks(order, answers, states == "right", np.isin(states, ["open", "unread"]))

        def verified(precision: float) -> Verified:
            if not (size := vouched_size(checks, precision)):
                return Verified([], self._advice(checks, precision))
            pairs = [(position, entity) for position, entity, state in found[:size] if state == "open"]
            return Verified(pairs, "" if pairs else "All that the checks vouch for has been decided already.")

        return {precision: verified(precision) for precision in precisions}

    def _advice(self, checks: Checks, precision: float) -> str:
        start = f"The {counted(len(checks.answers), 'check')} vouch for no set at {precision:.0%}."
        if n_more := checks_needed(checks, precision):
            return f"{start} If more go like these, about {n_more:,} more would."
        surest = self.precision(self.file.by_rank[first_set_size(self.file.size) - 1].suggestion.probability)
        return (
            f"{start} More are unlikely to, since the precision of the surest quarter is {surest}. Ask for "
            "less, or draw a new sample from a higher threshold."
        )

    def _states(self, drawn: Sequence[SampledSuggestion]) -> list[tuple[int, str, State]]:
        """Each suggestion's position in the corpus, its entity's present name, and its state."""
        journal, spelled = self.journal, cache(self.journal.spelled)
        positions: dict[EntryRef, Sequence[int]] = journal.finder.once(("spot check", self.name), dict)
        positions |= journal.finder.find(d.entry for d in drawn if d.entry not in positions)
        pairs = ((positions[d.entry], spelled(d.suggestion.entity, d.key)) for d in drawn)
        return [
            (rows[0], name, _state(journal, rows[0], name)) if rows else (-1, name, "skipped")
            for rows, name in pairs
        ]


def _state(journal: Journal, position: int, entity: str) -> State:
    entry = journal.entry(position)
    if (state := entry.known.state(entity)) in ("curated", "accepted"):
        return "right"
    if state == "rejected" or entry.known.checked:
        return "wrong"
    return "skipped" if entity in entry.skipped else "unread" if state == "automatic" else "open"
