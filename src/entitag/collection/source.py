"""A corpus as the commands read it: its files, its vocabulary and its decisions."""

import functools
import logging
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from entitag.collection.settings import CollectionSettings
from entitag.corpus.columns import ReadOptions
from entitag.corpus.corpus import Corpus
from entitag.corpus.reading import read_batches, read_corpus
from entitag.corpus.tag_cells import clean_names
from entitag.corpus.vocabulary import Vocabulary
from entitag.corpus.vocabulary_files import read_vocabulary
from entitag.review.decided_names import with_decided_names
from entitag.review.decisions import Decision, DecisionFiles, log_path
from entitag.review.feedback import Feedback, read_decisions

log = logging.getLogger(__name__)


@dataclass
class CorpusSource:
    """The files of a corpus, with its vocabulary and its review decisions."""

    paths: tuple[Path, ...]
    vocabulary_path: Path | None
    excluded: tuple[str, ...]
    more_decisions: tuple[Path, ...]
    ignore_log: bool
    options: dict[str, Any]
    settings: CollectionSettings | None = None
    _vocabularies: dict[str, Vocabulary] = field(default_factory=dict)

    @classmethod
    def of(cls, arguments: Mapping[str, Any], settings: CollectionSettings | None = None) -> "CorpusSource":
        """The source that a command's arguments describe. Only `corpus` must be among them."""
        options = {name: arguments[name] for name in vars(ReadOptions()) if name in arguments}
        decisions = tuple(arguments.get("decisions", ())), arguments.get("no_decisions", False)
        return cls(
            arguments["corpus"],
            arguments.get("vocabulary"),
            arguments.get("exclude", ()),
            *decisions,
            options,
            settings,
        )

    @classmethod
    def at(cls, path: Path) -> "CorpusSource":
        """A corpus file, with the options of its `entitag.toml` if it has one."""
        settings = CollectionSettings.find([path])
        return cls.of({**(settings.values if settings else {}), "corpus": (path,), "decisions": ()}, settings)

    @property
    def logs(self) -> DecisionFiles:
        """The corpus's own decisions files, which need not exist yet."""
        beside = DecisionFiles.beside(self.paths)
        if self.settings is None:
            return beside
        logs = list(map(self.settings.log_of, self.paths))
        if not any(logs):  # the collection under another name
            logs[0] = next(iter(self.settings.logs), None)
        return DecisionFiles(
            {file: path or own for path, (file, own) in zip(logs, beside.paths.items(), strict=True)}
        )

    @property
    def other_logs(self) -> list[Path]:
        """The further decisions files that a collection has under another name. They are only read."""
        if self.settings is None or self.ignore_log:
            return []
        is_named = any(map(self.settings.log_of, self.paths))
        own = {path.resolve() for path in self.logs.paths.values()}
        logs = [*map(log_path, self.paths), *([] if is_named else self.settings.logs)]
        return [path for path in logs if path.is_file() and path.resolve() not in own]

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        paths = (*self.paths, self.vocabulary_path, *self.logs.paths.values(), *self.more_decisions)
        return [path for path in (*paths, self.settings and self.settings.path) if path]

    @property
    def arguments(self) -> str:
        """The corpus as it is typed."""
        return shlex.join(map(str, self.paths))

    def vocabulary(self, language: str = "english") -> Vocabulary:
        """The listed entities, with the names that review has added or merged."""
        return with_decided_names(self.listed(language), self.decisions)

    def listed(self, language: str = "english") -> Vocabulary:
        """The entities of the vocabulary's file, without the excluded ones."""
        if self.vocabulary_path is None:
            return Vocabulary(excluded=clean_names(self.excluded))
        if language not in self._vocabularies:
            self._vocabularies[language] = read_vocabulary(
                self.vocabulary_path, language, excluded=self.excluded
            )
        return self._vocabularies[language]

    @functools.cached_property
    def decisions(self) -> list[Decision]:
        """The accepts and rejects that stand. Those of further files overrule the corpus's own."""
        own = [] if self.ignore_log else self.logs.verdicts()
        return read_decisions(*self.other_logs) + own + read_decisions(*self.more_decisions)

    def read(self, language: str = "english", require_tags: bool = True) -> Corpus:
        """The whole corpus, with the decisions applied."""
        return self.read_with(self.vocabulary(language), require_tags)

    def read_with(self, vocabulary: Vocabulary, require_tags: bool) -> Corpus:
        """The same, with its tags spelled by this vocabulary."""
        require_tags = require_tags and not self.decisions
        corpus = read_corpus(self.paths, vocabulary=vocabulary, require_tags=require_tags, **self.options)
        return _feedback(self.decisions, [corpus], vocabulary).apply(corpus)

    def batches(self, size: int, vocabulary: Vocabulary) -> Iterator[Corpus]:
        """The corpus in constant memory, with the decisions applied. It needs no tags."""
        read = functools.partial(read_batches, self.paths, size, vocabulary=vocabulary, **self.options)
        return map(_feedback(self.decisions, read(), vocabulary).apply, read())


def _feedback(decisions: list[Decision], batches: Iterable[Corpus], vocabulary: Vocabulary) -> Feedback:
    log_feedback(feedback := Feedback(decisions, batches, vocabulary))
    return feedback


def log_feedback(feedback: Feedback) -> None:
    """Say how many decisions are used, and how many have lost their entry."""
    if (counts := feedback.counts()).total():
        in_bulk = f" Accepted in bulk: {counts['bulk']:,}." if counts["bulk"] else ""
        completed = f" Entries completed: {counts['completed']:,}." if counts["completed"] else ""
        log.info(
            f"From review: {counts['accept']:,} accepted, {counts['reject']:,} rejected.{in_bulk}{completed}"
        )
    if lost := feedback.lost:
        log.info(
            f"Left out: {len(lost):,} of the decisions, whose entry is gone or has another text. "
            f"The first is {lost[0].entity!r} on entry {lost[0].entry.id!r}."
        )
