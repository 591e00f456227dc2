"""The CORPUS argument and the options that say how to read it."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.shared import INPUT_FILE, together

if TYPE_CHECKING:
    from entitag.corpus.corpus import Corpus
    from entitag.corpus.vocabulary import Vocabulary

_READING = (
    "id_column", "text_columns", "tags_column", "group_column", "tag_separator", "encoding", "sheet", "strip_html",
)  # fmt: skip


@dataclass
class CorpusSource:
    """A corpus file with its vocabulary and its review decisions."""

    path: Path
    options: dict[str, Any]
    vocabulary_path: Path | None
    excluded: tuple[str, ...]
    decision_paths: tuple[Path, ...]

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        return [path for path in (self.path, self.vocabulary_path, *self.decision_paths) if path]

    def vocabulary(self, language: str = "english") -> "Vocabulary":
        """The entities of --vocabulary, without those of --exclude."""
        from entitag.corpus.vocabulary import Vocabulary
        from entitag.corpus.vocabulary_files import read_vocabulary

        if self.vocabulary_path is None:
            return Vocabulary(excluded=self.excluded)
        return read_vocabulary(self.vocabulary_path, language, excluded=self.excluded)

    def read(self, language: str = "english") -> "Corpus":
        """The whole corpus, with the decisions applied."""
        from entitag.corpus.reading import read_corpus

        return read_corpus(self.path, vocabulary=self.vocabulary(language), require_tags=True, **self.options)

    def batches(self, size: int) -> "Iterator[Corpus]":
        """The corpus in constant memory, with the decisions applied. It needs no tags."""
        from entitag.corpus.reading import read_batches

        return read_batches(self.path, size, **self.options)


_options = together(
    click.argument("corpus", type=INPUT_FILE),
    click.option("--id-column", metavar="NAME", help="The column of ids."),
    click.option(
        "--text-column", "text_columns", metavar="NAME", multiple=True, help="A column of text; repeatable."
    ),
    click.option("--tags-column", metavar="NAME", help="The column of tags."),
    click.option("--group-column", metavar="NAME", help="The column of groups."),
    click.option(
        "--tag-separator", metavar="TEXT", help="What stands between the tags in a cell.  [default: ;]"
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", help="The encoding of the corpus."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--strip-html", is_flag=True, help="Keep only the words of texts that are HTML."),
    click.option("--vocabulary", type=INPUT_FILE, help="The entities, as a list, a table or SKOS."),
    click.option("--exclude", metavar="ENTITY", multiple=True, help="An entity to leave out; repeatable."),
    click.option("--decisions", type=INPUT_FILE, multiple=True, help="More review decisions; repeatable."),
)


def corpus_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add CORPUS and its options to a command, which gets them as one argument, `source`."""

    @_options
    @functools.wraps(command)
    def with_source(**arguments: Any) -> Any:
        options = {name: arguments.pop(name) for name in _READING}
        rest = [arguments.pop(name) for name in ("vocabulary", "exclude", "decisions")]
        return command(source=CorpusSource(arguments.pop("corpus"), options, *rest), **arguments)

    return with_source
