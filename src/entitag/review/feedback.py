"""What the decisions mean for a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from entitag.corpus.corpus import Corpus
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.files import StrPath
from entitag.review.decisions import (
    NOTHING_ELSE,
    Decision,
    EdgeSubject,
    TagSubject,
    is_log,
    read_log,
    standing,
)
from entitag.review.identity import locate
from entitag.review.suggestions_file import AUDIT, TagRow, read_suggestions
from entitag.tagging.suggestion import Suggestion


def read_decisions(*paths: StrPath) -> list[Decision]:
    """The accepts and rejects that stand in decisions files and filled-in suggestions files, oldest first."""
    decisions = []
    for path in map(Path, paths):
        decisions += standing(read_log(path)) if is_log(path) else typed_decisions(path)
    return [decision for decision in decisions if decision.verdict != "skip"]


def typed_decisions(path: StrPath) -> list[Decision]:
    """What the decision column of a suggestions file says."""
    return [row.decision(row.verdict, "spreadsheet") for row in read_suggestions(path) if row.verdict]


def edge_verdicts(decisions: Iterable[Decision]) -> dict[tuple[str, str], bool]:
    """Whether each reviewed edge is right, by its two names in sorted order."""
    return {d.subject: d.verdict == "accept" for d in decisions if isinstance(d.subject, EdgeSubject)}


class Feedback:
    """Decisions matched to the entries of a corpus. Of two on the same tag, the later one counts.

    Args:
        decisions: From `read_decisions`.
        batches: The whole corpus, in one piece or several. It is not read if there are no decisions.
        vocabulary: If given, decisions are spelled by the same rule as the corpus's tags.

    Attributes:
        lost: The decisions whose entry is no longer in the corpus.
    """

    def __init__(
        self, decisions: Iterable[Decision], batches: Iterable[Corpus], vocabulary: Vocabulary | None = None
    ) -> None:
        on_tags, tags = [(d.subject, d) for d in decisions if isinstance(d.subject, TagSubject)], set[str]()

        def noting_tags() -> Iterator[Corpus]:
            for batch in batches:
                tags.update(*batch.tags)
                yield batch

        ids = locate((tag.entry for tag, _ in on_tags), noting_tags())
        entities = (tag.entity for tag, _ in on_tags)
        spelled = (
            {} if vocabulary is None or not on_tags else EntityNames.of(vocabulary).spellings(tags, entities)
        )
        self.lost = list(dict.fromkeys(tag for tag, _ in on_tags if not ids[tag.entry]))
        self._decisions: dict[str, dict[str, Decision]] = defaultdict(dict)
        for tag, decision in on_tags:
            for entry_id in ids[tag.entry]:
                self._decisions[entry_id][spelled.get(tag.entity, tag.entity)] = decision

    def count(self, verdict: str) -> int:
        """How many tags have this verdict."""
        decisions = (item for entry in self._decisions.values() for item in entry.items())
        return sum(d.verdict == verdict and entity != NOTHING_ELSE for entity, d in decisions)

    @property
    def n_audited(self) -> int:
        """How many entries were completed in an audit."""
        closings = (entry[NOTHING_ELSE] for entry in self._decisions.values() if NOTHING_ELSE in entry)
        return sum(decision.verdict == "accept" for decision in closings)

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus, or a batch of it, with accepted tags added and rejected ones taken away."""
        if not self._decisions:
            return corpus
        return corpus.with_known(list(map(self._applied, corpus.ids, corpus.known())))

    def _applied(self, entry_id: str, known: Known) -> Known:
        for entity, decision in self._decisions.get(entry_id, {}).items():
            if entity == NOTHING_ELSE:
                known = known._replace(audited=decision.verdict == "accept")
            elif decision.verdict == "accept":
                known = known.after_accepting(entity, decision.curated)
            else:
                known = known.after_rejecting(entity, decision.curated)
        return known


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
