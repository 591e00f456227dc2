"""`entitag review`."""

import sys
from pathlib import Path

import click

from entitag.cli.corpus_options import CorpusSource, corpus_options
from entitag.cli.shared import language_option, note
from entitag.errors import InputError


@click.command()
@corpus_options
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
@language_option
def review(
    source: CorpusSource,
    import_only: bool,
    port: int,
    browser: bool,
    log: Path | None,
    language: str,
) -> None:
    """Accept or reject suggestions on a local page.

    SUGGESTIONS comes from `suggest`, `tag`, `audit` or `graph --sample`. Decisions are appended to a file
    beside the corpus, which every command then uses.
    """
    from entitag.corpus.reading import read_corpus
    from entitag.review.decisions import DecisionFiles
    from entitag.review.feedback import read_decisions
    from entitag.review.server import HOST, create_server
    from entitag.review.session import Session

    if source.ignore_log and not log:
        raise InputError("With --no-decisions, name a file for the new decisions with --log.")
    if len(source.paths) < 2:
        raise click.UsageError("Give the corpus, and then the suggestions.")
    source.paths, suggestions = source.paths[:-1], source.paths[-1]
    logs, vocabulary = DecisionFiles({"": log}) if log else source.logs, source.vocabulary(language)
    corpus = read_corpus(source.paths, vocabulary=vocabulary, **source.options)
    earlier = source.decisions() if log else read_decisions(*source.more_decisions)
    session = Session(corpus, suggestions, logs, earlier, excluded=vocabulary.excluded)
    if session.lost:
        note(f"Left out: {session.lost:,} of the suggestions, whose entry is gone or has another text.")
    if session.imported or import_only:
        note(f"Recorded in {logs}: {session.imported:,} new from the decision column of {suggestions}.")
    if import_only:
        return

    server = create_server(session, vocabulary, language, port)
    address = f"http://{HOST}:{server.effective_port}/"
    click.echo(f"Review at {address}")
    note(f"{session.tally()[None]:,} to review. Each decision is saved in {logs}. Stop with Ctrl+C.")
    if browser and sys.stdout.isatty():
        click.launch(address)
    server.run()
