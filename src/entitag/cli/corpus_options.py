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


@dataclass
class CorpusSource:
    """The files of a corpus, with its vocabulary and its review decisions."""

    paths: tuple[Path, ...]
    vocabulary_path: Path | None
    excluded: tuple[str, ...]
    more_decisions: tuple[Path, ...]
    ignore_log: bool
    options: dict[str, Any]
    _vocabularies: "dict[str, Vocabulary]" = field(default_factory=dict)

    @property
    def logs(self) -> "DecisionFiles":
        """The corpus's own decisions files, which need not exist yet."""
        from entitag.review.decisions import DecisionFiles

        return DecisionFiles.beside(self.paths)

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        paths = (*self.paths, self.vocabulary_path, *self.logs.paths.values(), *self.more_decisions)
        return [path for path in paths if path]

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

        return ([] if self.ignore_log else self.logs.verdicts()) + read_decisions(*self.more_decisions)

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


_options = together(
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

    @_options
    @functools.wraps(command)
    def with_source(**arguments: Any) -> Any:
        from entitag.corpus.columns import ReadOptions

        files = [
            arguments.pop(name) for name in ("corpus", "vocabulary", "exclude", "decisions", "no_decisions")
        ]
        options = {option.name: arguments.pop(option.name) for option in fields(ReadOptions)}
        return command(source=CorpusSource(*files, options=options), **arguments)  # type: ignore[misc]

    return with_source
