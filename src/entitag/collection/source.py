"""Where a collection comes from: its files, its vocabulary, its decisions and its `entitag.toml`."""

import functools
import shlex
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from entitag._util.files import StrPath, file_state, tree_state
from entitag.collection.cached_vocabulary import cached_vocabulary
from entitag.collection.settings import CollectionSettings
from entitag.corpus.columns import ReadOptions
from entitag.corpus.corpus import Corpus
from entitag.corpus.naming import with_one_spelling
from entitag.corpus.reading import file_names, present_columns, read_batches, read_corpus, source_paths
from entitag.corpus.relabelling import Relabelled
from entitag.corpus.tag_cells import clean_names
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.corpus.vocabulary_files import vocabulary_paths
from entitag.errors import InputError, option
from entitag.review.decisions import TagSubject
from entitag.review.entry_finder import relevant_entries
from entitag.review.export.companion import remembered_log
from entitag.review.feedback import decision_sources
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog, log_path
from entitag.review.notices import log_decisions

READ_OPTIONS = tuple(vars(ReadOptions()))
SOURCE_OPTIONS = (*READ_OPTIONS, "vocabulary", "exclude", "label_language")


class CorpusSource:
    """Finds and reads what belongs to a collection. Creating one reads nothing but its settings.

    Args:
        data: What `read_corpus` takes.
        log: A file for new decisions, in place of the one beside the corpus.
        more_decisions: Further decisions files and filled-in suggestions files, which are only read.
        ignore_log: Do not use the decisions beside the corpus.
        use_settings: Look for an `entitag.toml` beside the corpus.
        **given: The reading options, `vocabulary`, `exclude` and `label_language`. They override those of
            `entitag.toml`.

    Attributes:
        files: The corpus's files by the names that its ids and decisions use. A data frame has none.
        options: The reading options in force.
        defaults: The `language` and the `embedder` that `entitag.toml` sets, if any.
    """

    def __init__(
        self,
        data: Any,
        log: StrPath | None = None,
        more_decisions: Iterable[StrPath] = (),
        ignore_log: bool = False,
        use_settings: bool = True,
        **given: Any,
    ) -> None:
        self.data = list(data) if isinstance(data, Iterator) else data  # it may be read again
        self.paths = source_paths(self.data)
        self.files = dict(zip(file_names(self.paths), self.paths, strict=True))
        self.settings = CollectionSettings.find(self.paths) if self.paths and use_settings else None
        values = (self.settings.values if self.settings else {}) | given
        self.options = {name: values[name] for name in READ_OPTIONS if name in values}
        self.defaults = {name: values[name] for name in ("language", "embedder") if name in values}
        vocabulary, excluded = values.get("vocabulary"), values.get("exclude", ())
        self.vocabulary_paths = vocabulary_paths(vocabulary)
        self._given_vocabulary = as_vocabulary(None if self.vocabulary_paths else vocabulary)
        self._excluded = [excluded] if isinstance(excluded, str) else list(excluded)
        self.label_language: str | None = values.get("label_language")
        self._last_read: tuple[object, Vocabulary] = None, Vocabulary()
        self._log_path, self._ignore_log = Path(log) if log else None, ignore_log
        self.more_decisions = list(map(Path, more_decisions))

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        logs = [*self._own_logs().values(), self._log_path, *self.more_decisions]
        return [
            p for p in (*self.paths, *self.vocabulary_paths, *logs, self.settings and self.settings.path) if p
        ]

    @property
    def arguments(self) -> str:
        """The corpus as it is typed on the command line."""
        return shlex.join(map(str, self.paths))

    def default_context(self, columns: Sequence[str]) -> None:
        """Read those of a saved model's context columns that the corpus has, unless the options name any."""
        if "context_columns" not in self.options:
            present = self.options["context_columns"] = present_columns(self.data, columns, **self.options)
            if absent := [name for name in columns if name not in present]:
                warnings.warn(
                    f"The model learned from the context column {absent[0]!r}, which this corpus lacks. "
                    f"If it has another name here, give that with {option('context_columns')}.",
                    stacklevel=2,
                )

    def state(self) -> list[object]:
        """A value that changes when the corpus or the vocabulary may have been edited."""
        paths = [*self.paths, *self.vocabulary_paths]
        return list(map(tree_state, paths))

    @functools.cached_property
    def log(self) -> DecisionLog:
        """The collection's decisions."""
        own = {} if self._ignore_log else self._own_logs()
        more, typed = decision_sources(self.more_decisions)
        read_only = [*([] if self._ignore_log else self._other_logs()), *more]
        if self._log_path is None:
            return DecisionLog(own, read_only, typed)
        read_only += [
            (file, path) for file, path in own.items() if path.resolve() != self._log_path.resolve()
        ]
        return DecisionLog({"": self._log_path}, read_only, typed)

    def listed(self, language: str) -> Vocabulary:
        """The entities of the vocabulary, without the excluded ones.

        Their names are the labels in the label language, or else in this language of the texts.
        """
        original = self._as_given(language)
        shown = Relabelled.of(original, self.label_language).vocabulary
        if shown is original or not self._excluded:
            return shown
        by_label = set(clean_names(self._excluded)) - {entity.name for entity in original.inactive}
        return shown.once(
            "excluding", lambda: Vocabulary([*shown, *shown.inactive], [*shown.excluded, *by_label])
        )

    def _as_given(self, language: str) -> Vocabulary:
        """The vocabulary before any label language is applied. Its files are read again once they change."""
        if self.vocabulary_paths:
            if self._last_read[0] != (version := (language, *map(file_state, self.vocabulary_paths))):
                self._last_read = version, cached_vocabulary(self.vocabulary_paths, language, self._excluded)
            return self._last_read[1]
        given = self._given_vocabulary
        if not self._excluded:
            return given
        return Vocabulary([*given, *given.inactive], [*given.excluded, *clean_names(self._excluded)])

    def read(self, listed: Vocabulary, require_tags: bool = False) -> Journal:
        """The whole corpus with its decisions. With any decision, it needs no tags of its own."""
        self.log.refresh()
        require_tags = require_tags and not self.log.lines
        corpus = read_corpus(self.data, vocabulary=listed, require_tags=require_tags, **self.options)
        return Journal(corpus, listed, self.log, self.files)

    def batches(self, size: int, listed: Vocabulary) -> Iterator[Corpus]:
        """The corpus with its decisions applied, in memory that grows only with the decisions."""
        read = functools.partial(read_batches, self.data, size, vocabulary=listed, **self.options)
        refs = {d.subject.entry for d in self.log.lines if isinstance(d.subject, TagSubject)}
        relevant = relevant_entries(read(), refs) if refs else Corpus([], [], [])
        journal = Journal(relevant, listed, self.log, self.files)
        log_decisions(journal)
        decided = {
            relevant.ids[position]: entry.known for position, entry in journal.decided_entries().items()
        }
        for batch in read():
            if journal.names:
                batch = with_one_spelling(batch, journal.vocabulary)
            yield (
                batch.with_known(list(map(decided.get, batch.ids, batch.known(), strict=True)))
                if decided
                else batch
            )

    def _own_logs(self) -> dict[str, Path]:
        """The decisions file of each of the corpus's files. It need not exist yet."""
        logs = list(map(log_path, self.paths))
        if len({log.resolve() for log in logs}) < len(logs):
            raise InputError("Two files of this corpus differ only in their extension. Rename one.")
        if self.settings:
            named: Sequence[Path | None] = list(map(self.settings.log_of, self.paths))
            if not any(named):  # the collection under another name
                named = [next(iter(self.settings.logs), None), *named[1:]]
            logs = [path or own for path, own in zip(named, logs, strict=True)]
        return dict(zip(self.files, logs, strict=True))

    def _other_logs(self) -> list[tuple[str, Path]]:
        """The decisions files from before the corpus was renamed or exported, which are only read."""
        logs = list(filter(None, map(remembered_log, self.paths)))
        if self.settings:
            is_named = any(map(self.settings.log_of, self.paths))
            logs += [*map(log_path, self.paths), *([] if is_named else self.settings.logs)]
        own = {path.resolve() for path in self._own_logs().values()}
        return [("", path) for path in logs if path.resolve() not in own]
