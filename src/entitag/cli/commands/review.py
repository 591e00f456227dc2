"""`entitag review`: serve the review page, or import the decisions of a file."""

import functools
import gc
import sys
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.judge import judge_options
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import note
from entitag.errors import InputError, import_extra

if TYPE_CHECKING:
    from entitag.collection.collection import Collection
    from entitag.review_page.session import Session


def _file_to_review(command: Callable[..., Any]) -> Callable[..., Any]:
    """Take a last file that holds suggestions out of CORPUS, and pass it on as `suggestions`."""

    @functools.wraps(command)
    def split(corpus: tuple[Path, ...], **arguments: Any) -> Any:
        from entitag.review.suggestions_file import is_suggestions_file

        if len(corpus) > 1 and (arguments["import_only"] or is_suggestions_file(corpus[-1])):
            return command(corpus=corpus[:-1], suggestions=corpus[-1], **arguments)
        if arguments["import_only"]:
            raise click.UsageError("Give the corpus, and then the suggestions.")
        return command(corpus=corpus, suggestions=None, **arguments)

    return split


@click.command(cls=GroupedHelp)
@click.option(
    "--import", "import_only", is_flag=True, help="Record the file's decision column, and open no page."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, help="The page's port; 0 takes a free one."
)
@click.option(
    "--browser/--no-browser", default=True, help="Open the page in a browser, when run from a terminal."
)
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep the decisions here, and not beside the corpus. Other commands then need --decisions.",
)
@_file_to_review
@training_options
@judge_options
def review(suggestions: Path | None, import_only: bool, port: int, browser: bool, **options: Any) -> None:
    """Tag CORPUS on a local page, which suggests, learns from your decisions, and exports.

    To review a file from `suggest`, `tag`, `audit` or `graph --sample` instead, name it after the corpus.
    Decisions are appended to a file beside the corpus, which every command then uses.
    """
    from entitag.collection.collection import Collection

    source, language = options["source"], options["language"]
    if not source.log.files:
        raise InputError("With --no-decisions, name a file for the new decisions with --log.")
    if suggestions and options["judge"]:
        raise click.UsageError("A file is reviewed as it is, so give --judge to the command that writes it.")
    source.log.check_usable()
    if import_only:
        n_new = Collection(source, language=language).decide(suggestions)
        note(f"Recorded in {source.log}: {n_new:,} new from the decision column of {suggestions}.")
        return

    import_extra("flask", "review")
    from entitag.review_page.session import Session

    if suggestions:
        collection = Collection(source, language=language)
        session = Session.of_file(collection.journal, suggestions, language)
    else:
        collection = open_for_fitting(tags_the_rest=True, **options)
        note("Learning from the tags ...")
        session = Session.learning(collection)
        if session.pending.judgement:
            note(session.pending.judgement)
    with closing(session):
        if session.n_lost:
            note(f"Left out: {session.n_lost:,} of the suggestions, whose entry is gone or has another text.")
        _serve(session, collection, port, browser)


def _serve(session: Session, collection: Collection, port: int, browser: bool) -> None:
    from entitag import web
    from entitag.review_page.api import create_app
    from entitag.web.token import new_token, opened_in_browser

    token = new_token()
    server = web.create_server(create_app(session, collection, token), "review", web.listen(port))
    address = f"http://{web.LOOPBACK}:{server.effective_port}/?token={token}"
    gc.freeze()  # or the garbage collector would walk the whole corpus in the middle of a decision
    click.echo(f"Review at {address}")
    note(f"Each decision is saved in {session.journal.log}. Stop with Ctrl+C.")
    with opened_in_browser(address) if browser and sys.stdout.isatty() else nullcontext():
        server.run()
