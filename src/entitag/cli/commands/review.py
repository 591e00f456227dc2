"""`entitag review`."""

import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import make_tagger, training_options
from entitag.cli.shared import note
from entitag.errors import InputError, import_extra

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource
    from entitag.review.decisions import Decision, DecisionFiles
    from entitag.review_page.session import Session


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
@training_options
def review(
    source: "CorpusSource", import_only: bool, port: int, browser: bool, log: Path | None, **options: Any
) -> None:
    """Tag CORPUS on a local page, which suggests, learns from your decisions, and exports.

    To review a file from `suggest`, `tag`, `audit` or `graph --sample` instead, name it after the corpus.
    Decisions are appended to a file beside the corpus, which every command then uses.
    """
    from entitag.corpus.reading import read_corpus
    from entitag.review.decided_names import with_decided_names
    from entitag.review.decisions import DecisionFiles
    from entitag.review.feedback import Feedback, read_decisions, typed_decisions
    from entitag.review.journal import Journal
    from entitag.review.suggestions_file import is_suggestions_file

    if source.ignore_log and not log:
        raise InputError("With --no-decisions, name a file for the new decisions with --log.")
    suggestions, language = None, options["language"]
    if len(source.paths) > 1 and (import_only or is_suggestions_file(source.paths[-1])):
        source.paths, suggestions = source.paths[:-1], source.paths[-1]
    elif import_only:
        raise click.UsageError("Give the corpus, and then the suggestions.")
    if not import_only:
        import_extra("flask", "review")
    logs = DecisionFiles({"": log}) if log else source.logs
    logs.check_usable()
    earlier = source.decisions if log else read_decisions(*source.other_logs, *source.more_decisions)
    listed = with_decided_names(source.listed(language), earlier)
    corpus = read_corpus(source.paths, vocabulary=listed, **source.options)
    corpus = Feedback(earlier, [corpus], listed).apply(corpus)
    journal = Journal(corpus, listed, logs)
    if suggestions and ((n_new := journal.record_typed(typed_decisions(suggestions))) or import_only):
        note(f"Recorded in {logs}: {n_new:,} new from the decision column of {suggestions}.")
    if import_only:
        return

    from entitag.review_page.learner import Learner
    from entitag.review_page.session import Session

    with ExitStack() as stack:
        if suggestions:
            session = Session.of_file(journal, suggestions, language)
        else:
            tagger = make_tagger(journal.reviewed(), journal.vocabulary, tags_the_rest=True, **options)
            note("Learning from the tags ...")
            learner = stack.enter_context(closing(Learner(tagger, corpus, listed, logs)))
            session = Session.learning(journal, learner)
        if session.n_lost:
            note(f"Left out: {session.n_lost:,} of the suggestions, whose entry is gone or has another text.")
        _serve(session, lambda folder: _export(source, language, earlier, logs, folder), port, browser)


def _export(
    source: "CorpusSource", language: str, earlier: "list[Decision]", logs: "DecisionFiles", folder: Path
) -> Path:
    from entitag.review.export import export_corpus, export_name

    output, decisions = folder / export_name(source.paths[0]), earlier + logs.verdicts()
    export_corpus(source.paths, output, decisions, vocabulary=source.listed(language), **source.options)
    return output


def _serve(session: "Session", export: Any, port: int, browser: bool) -> None:
    import gc

    from entitag import web
    from entitag.review_page.api import create_app

    server = web.create_server(create_app(session, export), "review", web.listen(port))
    address = f"http://{web.LOOPBACK}:{server.effective_port}/"
    gc.freeze()  # or a collection would walk the whole corpus in the middle of a decision
    click.echo(f"Review at {address}")
    note(f"Each decision is saved in {session.journal.files}. Stop with Ctrl+C.")
    if browser and sys.stdout.isatty():
        click.launch(address)
    server.run()
