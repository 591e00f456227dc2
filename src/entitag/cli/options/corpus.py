"""The CORPUS argument and the options that say how to read it."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from entitag.cli.shared import INPUT_FILE, together

reading_options = together(
    click.argument("corpus", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True),
    click.option("--id-column", metavar="NAME", help="The column of ids."),
    click.option(
        "--text-column", "text_columns", metavar="NAME", multiple=True, help="A column of text; repeatable."
    ),
    click.option(
        "--context-column",
        "context_columns",
        metavar="NAME",
        multiple=True,
        help="A column to learn from, such as an author, whose words are never matched as names; repeatable.",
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
    click.option(
        "--sheet", metavar="NAME", help="The sheet of a workbook, or the key of a JSON list of entries."
    ),
    click.option("--strip-html", is_flag=True, help="Keep only the words of texts that are HTML."),
    click.option(
        "--vocabulary",
        type=INPUT_FILE,
        multiple=True,
        help="The entities, as a list, a table or SKOS; repeatable.",
    ),
    click.option("--exclude", metavar="ENTITY", multiple=True, help="An entity to leave out; repeatable."),
    click.option(
        "--label-language",
        metavar="LANGUAGE",
        help="Show the vocabulary's labels in this language, whatever that of the texts.",
    ),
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
        from entitag.collection.source import SOURCE_OPTIONS, CorpusSource

        options = {name: arguments.pop(name) for name in SOURCE_OPTIONS}
        source = CorpusSource(
            arguments.pop("corpus"),
            log=arguments.pop("log", None),
            more_decisions=arguments.pop("decisions"),
            ignore_log=arguments.pop("no_decisions"),
            **{name: value for name, value in options.items() if given(name)},
        )
        for name, value in source.defaults.items():
            if name in arguments and not given(name) and _can_be_set(name, arguments):
                arguments[name] = (value,) if arguments[name] == () else value
        return command(source=source, **arguments)

    return with_source


def given(name: str) -> bool:
    """Whether the command line has this option."""
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _can_be_set(name: str, arguments: dict[str, Any]) -> bool:
    """Whether `entitag.toml` may set an argument. A saved model or precomputed vectors need no embedder."""
    return name != "embedder" or (not arguments.get("model") and not arguments["vectors"])
