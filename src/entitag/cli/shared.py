"""What the commands have in common."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from entitag.terminal import printable

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The loggers whose notes are shown even without --verbose, each note only once.
_SHOWN_ONCE = (
    "entitag.corpus",
    "entitag.words.detection",
    "entitag.collection",
    "entitag.review",
    "entitag.judges",
    "entitag.tagging.judging",
)


class _Output(click.Path):
    """A file to write, which must not hold review decisions. A table's extension must name its format."""

    def __init__(self, table: bool = False) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self.table = table

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from entitag.corpus.tables import table_format
        from entitag.review.suggestions_file import check_holds_no_decisions

        path: Any = super().convert(value, param, ctx)
        check_holds_no_decisions(path)
        if self.table:
            table_format(path)
        return path


INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE, OUTPUT_TABLE = _Output(), _Output(table=True)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in the order given."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def note(message: str) -> None:
    """Tell the user something on standard error."""
    click.echo(printable(message), err=True)


class _Notes(logging.Handler):
    """Shows the library's messages. Those about a corpus are shown once, even if it is read twice."""

    def __init__(self, verbose: bool) -> None:
        super().__init__()
        self._verbose, self._shown = verbose, set[str]()

    def emit(self, record: logging.LogRecord) -> None:
        message = self.format(record)
        if record.name.startswith(_SHOWN_ONCE):
            if message not in self._shown:
                self._shown.add(message)
                note(message)
        elif self._verbose or record.name.startswith("entitag.serving") or record.levelno > logging.INFO:
            note(message)


@contextmanager
def showing_log(verbose: bool) -> Iterator[None]:
    """Show the library's notes and warnings on standard error. With `verbose`, show all that it logs."""
    logger, handler = logging.getLogger("entitag"), _Notes(verbose)
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


language_option = click.option(
    "--language",
    default="auto",
    help="The texts' language, as a name or a code; several, as in fi,sv,en; or auto to detect them.",
)
force_option = click.option(
    "--force", is_flag=True, help="Replace an output file even if it is not entitag's own, or was edited."
)
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all random choices.")
threshold_options = together(
    click.option("--per-entity-thresholds", is_flag=True, help="Let each entity have its own threshold."),
    click.option(
        "--target-precision",
        type=click.FloatRange(0, 1, min_open=True),
        help="Choose the threshold so that this share of the tags is right, and not for the best F1.",
    ),
)
suggestion_options = together(
    click.option(
        "-o",
        "--output",
        type=OUTPUT_TABLE,
        required=True,
        help="The file to write: .csv, .tsv, .xlsx or .jsonl.",
    ),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        show_default="the one that fitting chose",
        help="The lowest probability to list.",
    ),
    click.option(
        "--limit", type=click.IntRange(min=1), metavar="K", help="The most tags to list for one entry."
    ),
    click.option(
        "--unlike",
        type=OUTPUT_TABLE,
        help="Also list the entries that look unlike the tagged ones, in this file.",
    ),
)
fold_options = together(
    click.option(
        "--folds", "n_folds", type=int, show_default="the corpus's own, or 5", help="Three or more."
    ),
    click.option("--new-folds", is_flag=True, help="Ignore the corpus's own fold or split column."),
    click.option(
        "--keep-groups/--split-groups",
        default=None,
        help="Make new folds that keep each group whole, or let new folds split groups. By default they "
        "keep them.",
    ),
    click.option(
        "--round", "rounds", type=int, multiple=True, help="Run only this round, from 0; repeatable."
    ),
)
