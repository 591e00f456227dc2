"""What the decisions mean for a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames, with_one_spelling
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.review.decided_names import with_decided_names, without_misspellings
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    EdgeSubject,
    NameSubject,
    TagSubject,
    is_log,
    read_log,
    standing,
)
from entitag.review.identity import locate
from entitag.review.suggestions_file import AUDIT, TagRow, read_suggestions
from entitag.tagging.suggestion import Suggestion

_UNREAD = {"bulk": 1, "export": 2}  # a higher one never overrules a lower one, or a person


def read_decisions(*paths: StrPath) -> list[Decision]:
    """The accepts and rejects that stand in decisions files and filled-in suggestions files, oldest first."""
    decisions = []
    for path in map(Path, paths):
        decisions += standing(read_log(path)) if is_log(path) else typed_decisions(path)
    return [decision for decision in decisions if decision.verdict != "skip"]


def typed_decisions(path: StrPath) -> list[Decision]:
    """What the decision column of a suggestions file says."""
    rows = list(read_suggestions(path))
    suggested = {row.subject.entity for row in rows if isinstance(row, TagRow) and not row.is_typed}
    return [
        row.decision(row.verdict)._replace(
            typed=isinstance(row, TagRow) and row.subject.entity not in suggested
        )
        for row in rows
        if row.verdict
    ]


def edge_verdicts(decisions: Iterable[Decision]) -> dict[tuple[str, str], bool]:
    """Whether each reviewed edge is right, by its two names in sorted order."""
    return {d.subject: d.verdict == "accept" for d in decisions if isinstance(d.subject, EdgeSubject)}


class Feedback:
    """Decisions matched to the entries of a corpus. Of two on the same tag, the later one counts.

    Args:
        decisions: From `read_decisions`.
        batches: The whole corpus, in one piece or several. It is not read if there are no decisions.
        vocabulary: Decisions are spelled by the same rule as the corpus's tags.

    Attributes:
        lost: The decisions whose entry is no longer in the corpus.
    """

    def __init__(
        self, decisions: Iterable[Decision], batches: Iterable[Corpus], vocabulary: Vocabulary | None = None
    ) -> None:
        decisions, tags = list(decisions), set[str]()
        vocabulary = with_decided_names(as_vocabulary(vocabulary), decisions)

        def noting_tags() -> Iterator[Corpus]:
            for batch in batches:
                tags.update(*batch.tags)
                yield batch

        ids = locate((d.subject.entry for d in decisions if isinstance(d.subject, TagSubject)), noting_tags())
        decisions = without_misspellings(decisions, vocabulary, tags)
        on_tags = [(d.subject, d) for d in decisions if isinstance(d.subject, TagSubject)]
        spelled = (
            EntityNames.of(vocabulary).spellings(tags, (tag.entity for tag, _ in on_tags)) if ids else {}
        )
        self._vocabulary = vocabulary if any(isinstance(d.subject, NameSubject) for d in decisions) else None
        self.lost = list(dict.fromkeys(tag for tag, _ in on_tags if not ids[tag.entry]))
        self._decisions: dict[str, dict[str, Decision]] = defaultdict(dict)
        for tag, decision in on_tags:
            for entry_id in ids[tag.entry]:
                note_decision(self._decisions[entry_id], spelled[tag.entity], decision)

    def counts(self) -> Counter[str]:
        """How many tags were accepted, rejected or accepted in bulk, and how many entries were completed."""
        counts = Counter[str]()
        for entity, decision in chain.from_iterable(entry.items() for entry in self._decisions.values()):
            if entity == NOTHING_ELSE:
                counts["completed"] += decision.verdict == "accept"
            elif decision.via != "export":
                counts["bulk" if decision.via == "bulk" else decision.verdict] += 1
        return counts

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus, or a batch of it, with accepted tags added and rejected ones taken away."""
        if self._vocabulary is not None:
            corpus = with_one_spelling(corpus, self._vocabulary)
        if not self._decisions:
            return corpus
        entries = zip(corpus.ids, corpus.known(), strict=True)
        return corpus.with_known(
            [applied(known, self._decisions.get(entry_id, {})) for entry_id, known in entries]
        )


def note_decision(latest: dict[str, Decision], entity: str, decision: Decision) -> None:
    """Keep a decision as the one that counts for its entity on an entry."""
    if entity not in latest or _UNREAD.get(decision.via, 0) <= _UNREAD.get(latest[entity].via, 0):
        latest[entity] = decision


def counts_for(known: Known, entity: str, decision: Decision) -> bool:
    """Whether a decision has any bearing on an entry."""
    return decision.via != "export" or entity in known.tags


def applied(known: Known, decisions: Mapping[str, Decision]) -> Known:
    """What is known of an entry after the decision that counts for each entity."""
    for entity, decision in decisions.items():
        if entity == NOTHING_ELSE or not counts_for(known, entity, decision):
            continue
        if decision.via in _UNREAD:
            known = known.after_accepting_unread(entity)
        elif decision.verdict == "accept":
            known = known.after_accepting(entity, decision.curated)
        else:
            known = known.after_rejecting(entity, decision.curated)
    if (closing := decisions.get(NOTHING_ELSE)) is None:
        return known
    if closing.verdict != "accept":
        return known._replace(audited=False, confirmed=False)
    known = known.without_automatic()
    return known._replace(confirmed=True) if closing.via == "entry" else known._replace(audited=True)


def apply_decisions(corpus: Corpus, *paths: StrPath, vocabulary: Vocabulary | None = None) -> Corpus:
    """The corpus with the decisions in these files applied, ready for `Tagger.fit`."""
    return Feedback(read_decisions(*paths), [corpus], vocabulary).apply(corpus)


def suggestions_for(corpus: Corpus, path: StrPath) -> list[list[Suggestion]]:
    """Each entry's suggestions in a suggestions file, without those that were rejected."""
    rows = [row for row in read_suggestions(path) if isinstance(row, TagRow) and row.verdict != "reject"]
    ids = locate((row.subject.entry for row in rows), [corpus])
    if any(row.suggestion.kind == AUDIT for row in rows):
        raise InputError(f"{path}: this is an audit's sample. Give a file from `entitag suggest`.")
    if rows and not any(ids.values()):
        raise InputError(f"{path}: none of these suggestions is for an entry of this corpus.")
    found: dict[str, dict[str, Suggestion]] = defaultdict(dict)
    for row in rows:
        for entry_id in ids[row.subject.entry]:
            found[entry_id][row.subject.entity] = row.suggestion
    entries = zip(corpus.ids, corpus.known(), strict=True)
    return [
        [s for name, s in found[entry_id].items() if name not in known.rejected]
        for entry_id, known in entries
    ]
