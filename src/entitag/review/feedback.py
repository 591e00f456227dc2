"""Decisions from files that a user names: other reviewers' logs and filled-in suggestions files."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.review.decided_names import without_misspellings
from entitag.review.decisions import Decision, EdgeSubject, NameSubject, TagSubject, standing
from entitag.review.entry_finder import EntryFinder
from entitag.review.journal import Journal, Target
from entitag.review.log import DecisionLog
from entitag.review.log_format import is_log
from entitag.review.replay import entity_of
from entitag.review.suggestions_file import AUDIT, EdgeRow, TagRow, read_suggestions
from entitag.tagging.suggestion import Suggestion
from entitag.terminal import first_few

N_EXAMPLES = 3


def read_decisions(*paths: StrPath) -> list[Decision]:
    """The accepts and rejects that stand in decisions files and filled-in suggestions files, oldest first."""
    return [
        decision
        for decision in standing(DecisionLog(None, *decision_sources(paths)).lines)
        if decision.verdict != "skip" and isinstance(decision.subject, TagSubject | EdgeSubject | NameSubject)
    ]


def apply_decisions(corpus: Corpus, *paths: StrPath, vocabulary: Vocabulary | None = None) -> Corpus:
    """The corpus with the decisions in these files applied, ready for `Tagger.fit`."""
    return Journal(corpus, as_vocabulary(vocabulary), DecisionLog(None, *decision_sources(paths))).reviewed()


def decision_sources(paths: Iterable[StrPath]) -> tuple[list[tuple[str, Path]], list[Decision]]:
    """Return the paths that are logs, and the decisions that were typed into the other files."""
    logs, typed = [], []
    for path in map(Path, paths):
        if is_log(path):
            logs.append(("", path))
        else:
            typed += typed_decisions(list(read_suggestions(path)))
    return logs, typed


def typed_decisions(rows: Sequence[TagRow | EdgeRow]) -> list[Decision]:
    """Return a decision for each row of a suggestions file whose decision column is filled in."""
    suggested = {row.subject.entity for row in rows if isinstance(row, TagRow) and not row.is_typed}
    return [
        row.decision(row.verdict)._replace(
            typed=isinstance(row, TagRow) and row.subject.entity not in suggested
        )
        for row in rows
        if row.verdict
    ]


def record_typed(journal: Journal, typed: Sequence[Decision]) -> int:
    """Record a spreadsheet's decisions as one step, and return how many were new.

    Those that were recorded before are left out, so that importing a file again overrules nothing later.
    """
    typed = [decision.renamed(journal.listed) for decision in typed]
    typed, new, unknown = without_misspellings(typed, journal.entities), {}, []
    for decision, targets in zip(typed, journal.targets(typed), strict=True):
        subject, target = decision.subject, targets[0]
        if isinstance(subject, TagSubject) and isinstance(target, int):
            if len(targets) > 1 and (own := journal.positions.get(subject.entry.id, -1)) in targets:
                target = own
            decision = decision._replace(subject=subject._replace(entry=journal.finder.ref_in_file(target)))
        elif isinstance(subject, TagSubject) and not subject.entry.digest:
            unknown.append(repr(subject.entry.id))  # a bare id might later be given to any entry
            continue
        new[target, entity_of(decision)] = decision
    if unknown:
        warnings.warn(f"Left out, as no entry has the id: {first_few(unknown, N_EXAMPLES)}.", stacklevel=2)
    decisions = [d for (target, _), d in new.items() if not _was_imported(journal, target, d)]
    journal.record(decisions)
    return len(decisions)


def _was_imported(journal: Journal, target: Target, decision: Decision) -> bool:
    """Whether the last decision that was imported from a spreadsheet on this subject had this verdict."""
    earlier = [
        d.verdict
        for d in sorted(journal.lines(target), key=lambda d: d.time)
        if d.via == "spreadsheet" and d.step and d.verdict != "undo" and entity_of(d) == entity_of(decision)
    ]
    return earlier[-1:] == [decision.verdict]


def edge_verdicts(journal: Journal) -> dict[tuple[str, str], bool]:
    """Whether each reviewed edge is right, by its two names in sorted order."""
    return {edge: d.verdict == "accept" for edge, d in journal.standing(EdgeSubject) if d.verdict != "skip"}


def suggestions_for(corpus: Corpus, path: StrPath) -> list[list[Suggestion]]:
    """Read each entry's suggestions from a suggestions file, without those that were rejected."""
    rows = [row for row in read_suggestions(path) if isinstance(row, TagRow) and row.verdict != "reject"]
    positions = EntryFinder(corpus).find(row.subject.entry for row in rows)
    if any(row.suggestion.kind == AUDIT for row in rows):
        raise InputError(f"{path}: this is an audit's sample. Give a file from `entitag suggest`.")
    if rows and not any(positions.values()):
        raise InputError(f"{path}: none of these suggestions is for an entry of this corpus.")
    found: dict[int, dict[str, Suggestion]] = defaultdict(dict)
    for row in rows:
        for position in positions[row.subject.entry]:
            found[position][row.subject.entity] = row.suggestion
    return [
        [s for name, s in found[position].items() if name not in known.rejected]
        for position, known in enumerate(corpus.known())
    ]
