"""The CORPUS argument and the options that say how to read it."""

import functools
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.shared import INPUT_FILE, note, together

if TYPE_CHECKING:
    from entitag.corpus.corpus import Corpus
    from entitag.corpus.vocabulary import Vocabulary
    from entitag.review.decisions import Decision, DecisionFiles
    from entitag.review.feedback import Feedback
    from entitag.settings_file import CollectionSettings


@dataclass
class CorpusSource:
    """The files of a corpus, with its vocabulary and its review decisions."""

    paths: tuple[Path, ...]
    vocabulary_path: Path | None
    excluded: tuple[str, ...]
    more_decisions: tuple[Path, ...]
    ignore_log: bool
    options: dict[str, Any]
    settings: "CollectionSettings | None" = None
    _vocabularies: "dict[str, Vocabulary]" = field(default_factory=dict)

    @classmethod
    def of(cls, arguments: dict[str, Any], settings: "CollectionSettings | None" = None) -> "CorpusSource":
        """The source that a command's arguments describe. They are taken out of the dictionary."""
        from entitag.corpus.columns import ReadOptions

        files = [arguments.pop(name) for name in ("corpus", "vocabulary", "exclude")]
        decisions = arguments.pop("decisions", ()), arguments.pop("no_decisions", False)
        options = {option.name: arguments.pop(option.name) for option in fields(ReadOptions)}
        return cls(*files, *decisions, options, settings)  # type: ignore[call-arg]

    @property
    def logs(self) -> "DecisionFiles":
        """The corpus's own decisions files, which need not exist yet."""
        from entitag.review.decisions import DecisionFiles

        beside = DecisionFiles.beside(self.paths)
        if self.settings is None:
            return beside
        logs = list(map(self.settings.log_of, self.paths))
        if not any(logs):  # the collection under another name
            logs[0] = next(iter(self.settings.logs), None)
        return DecisionFiles(
            {file: log or own for log, (file, own) in zip(logs, beside.paths.items(), strict=True)}
        )

    @property
    def other_logs(self) -> list[Path]:
        """The further decisions files that a collection has under another name. They are only read."""
        from entitag.review.decisions import log_path

        if self.settings is None or self.ignore_log:
            return []
        is_named, own = (
            any(map(self.settings.log_of, self.paths)),
            {log.resolve() for log in self.logs.paths.values()},
        )
        logs = [*map(log_path, self.paths), *([] if is_named else self.settings.logs)]
        return [log for log in logs if log.is_file() and log.resolve() not in own]

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        paths = (*self.paths, self.vocabulary_path, *self.logs.paths.values(), *self.more_decisions)
        return [path for path in (*paths, self.settings and self.settings.path) if path]

    @property
    def arguments(self) -> str:
        """The corpus as it is typed."""
        return shlex.join(map(str, self.paths))

    def vocabulary(self, language: str = "english") -> "Vocabulary":
        """The listed entities, with the names that review has added or merged."""
        from entitag.review.decided_names import with_decided_names

        return with_decided_names(self.listed(language), self.decisions)

    def listed(self, language: str = "english") -> "Vocabulary":
        """The entities of --vocabulary, without those of --exclude."""
        from entitag.corpus.tag_cells import clean_names
        from entitag.corpus.vocabulary import Vocabulary
        from entitag.corpus.vocabulary_files import read_vocabulary

        if self.vocabulary_path is None:
            return Vocabulary(excluded=clean_names(self.excluded))
        if language not in self._vocabularies:
            self._vocabularies[language] = read_vocabulary(
                self.vocabulary_path, language, excluded=self.excluded
            )
        return self._vocabularies[language]

    @functools.cached_property
    def decisions(self) -> "list[Decision]":
        """The accepts and rejects that stand. Those of --decisions overrule the corpus's own."""
        from entitag.review.feedback import read_decisions

        own = [] if self.ignore_log else self.logs.verdicts()
        return read_decisions(*self.other_logs) + own + read_decisions(*self.more_decisions)

    def read(self, language: str = "english", require_tags: bool = True) -> "Corpus":
        """The whole corpus, with the decisions applied."""
        from entitag.corpus.reading import read_corpus

        decisions, vocabulary = self.decisions, self.vocabulary(language)
        require_tags = require_tags and not decisions
        corpus = read_corpus(self.paths, vocabulary=vocabulary, require_tags=require_tags, **self.options)
        return _feedback(decisions, [corpus], vocabulary).apply(corpus)

    def batches(self, size: int, vocabulary: "Vocabulary") -> "Iterator[Corpus]":
        """The corpus in constant memory, with the decisions applied. It needs no tags."""
        from entitag.corpus.reading import read_batches

        read = functools.partial(read_batches, self.paths, size, vocabulary=vocabulary, **self.options)
        return map(_feedback(self.decisions, read(), vocabulary).apply, read())


def _feedback(
    decisions: "list[Decision]", batches: "Iterable[Corpus]", vocabulary: "Vocabulary"
) -> "Feedback":
    from entitag.review.feedback import Feedback

    note_feedback(feedback := Feedback(decisions, batches, vocabulary))
    return feedback


def note_feedback(feedback: "Feedback") -> None:
    """Say how many decisions are used, and how many have lost their entry."""
    if (counts := feedback.counts()).total():
        in_bulk = f" Accepted in bulk: {counts['bulk']:,}." if counts["bulk"] else ""
        completed = f" Entries completed: {counts['completed']:,}." if counts["completed"] else ""
        note(
            f"From review: {counts['accept']:,} accepted, {counts['reject']:,} rejected.{in_bulk}{completed}"
        )
    if lost := feedback.lost:
        note(
            f"Left out: {len(lost):,} of the decisions, whose entry is gone or has another text. "
            f"The first is {lost[0].entity!r} on entry {lost[0].entry.id!r}."
        )


reading_options = together(
    click.argument("corpus", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True),
    click.option("--id-column", metavar="NAME", help="The column of ids."),
    click.option(
        "--text-column", "text_columns", metavar="NAME", multiple=True, help="A column of text; repeatable."
    ),
    click.option("--tags-column", metavar="NAME", multiple=True, help="A column of tags; repeatable."),
    click.option("--group-column", metavar="NAME", help="The column of groups."),
    click.option(
        "--tag-separator",
        metavar="TEXT",
        multiple=True,
        help="What stands between the tags in a cell; repeatable.  [default: ;]",
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", help="The encoding of the corpus."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--strip-html", is_flag=True, help="Keep only the words of texts that are HTML."),
    click.option("--vocabulary", type=INPUT_FILE, help="The entities, as a list, a table or SKOS."),
    click.option("--exclude", metavar="ENTITY", multiple=True, help="An entity to leave out; repeatable."),
)
_decision_options = together(
    click.option(
        "--decisions",
        type=INPUT_FILE,
        multiple=True,
        help="A filled-in suggestions file or another decisions file, to use as well; repeatable.",
    ),
    click.option("--no-decisions", is_flag=True, help="Ignore the decisions file beside the corpus."),
)


def corpus_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add CORPUS and its options to a command, which gets them as one argument, `source`."""

    @reading_options
    @_decision_options
    @functools.wraps(command)
    def with_source(**arguments: Any) -> Any:
        settings = _settings_for(arguments["corpus"])
        for name, value in settings.values.items() if settings else ():
            if name in arguments and not given(name) and _can_be_set(name, arguments):
                arguments[name] = (value,) if arguments[name] == () and isinstance(value, str) else value
        return command(source=CorpusSource.of(arguments, settings), **arguments)

    return with_source


def given(name: str) -> bool:
    """Whether the command line has this option."""
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _can_be_set(name: str, arguments: dict[str, Any]) -> bool:
    """A saved model has its own embedder, and precomputed vectors replace one."""
    if name == "embedder":
        return "model" not in arguments and not arguments["vectors"]
    return name != "decisions"


def _settings_for(paths: tuple[Path, ...]) -> "CollectionSettings | None":
    from entitag.settings_file import CollectionSettings, settings_path

    if not (path := settings_path(paths[0])).is_file():
        return None
    settings = CollectionSettings.read(path).for_corpus(paths)
    note(
        f"Using the options in {path}." if settings else f"{path} is for another collection, and is not used."
    )
    return settings
