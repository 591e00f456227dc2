"""`entitag serve`."""

import gc
import multiprocessing
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from entitag.cli.shared import INPUT_FILE, note, showing_log
from entitag.errors import InputError


@click.command()
@click.argument("models", metavar="MODEL...", type=INPUT_FILE, nargs=-1, required=True)
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any other needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=5000, help="The port; 0 takes a free one.")
@click.option(
    "--corpus",
    "corpora",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="The corpus of a model, which switches its `learn` on. Repeat it in the models' order.",
)
@click.option("--token", envvar="ENTITAG_TOKEN", show_envvar=True, help="What every client must send.")
@click.option("--no-token", is_flag=True, help="Let anyone who can reach the server use it.")
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="NAME",
    multiple=True,
    help="A name by which clients reach the server, as through a proxy. Repeatable.",
)
@click.option(
    "--allow-origin",
    "allow_origins",
    metavar="ADDRESS",
    multiple=True,
    help="A site whose pages may call the server, such as https://example.org. Repeatable.",
)
@click.option("--embedder", metavar="NAME", help="The models' provider, if it is hosted.")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    show_default="2, or 1 on one core",
    help="How many processes answer.",
)
def serve(
    models: tuple[Path, ...],
    host: str,
    port: int,
    corpora: tuple[Path, ...],
    token: str | None,
    no_token: bool,
    allow_hosts: tuple[str, ...],
    allow_origins: tuple[str, ...],
    embedder: str | None,
    workers: int | None,
) -> None:
    """Answer Annif's REST API with saved models. A project's id is its model file's stem."""
    from joblib import cpu_count

    from entitag import web
    from entitag.serving import workers as processes

    url_host = f"[{host}]" if ":" in host else host
    is_loopback = url_host in web.LOOPBACK_NAMES
    token = None if no_token else token
    if not (is_loopback or token or no_token):
        raise InputError(f"On {host}, clients need a token. Set ENTITAG_TOKEN, or pass --no-token.")
    if len(corpora) > len(models):
        raise click.UsageError("Give at most one --corpus for each model.")
    make_app = partial(
        _worker_app,
        models,
        corpora={model.stem: corpus for model, corpus in zip(models, corpora, strict=False)},
        token=token,
        no_token=no_token,
        local_only=is_loopback and not (token or allow_hosts),
        allow_hosts=allow_hosts,
        allow_origins=allow_origins,
        embedder=embedder,
    )
    with web.listen(port, host) as listener:

        def announce() -> None:
            click.echo(f"Serving at http://{url_host}:{listener.getsockname()[1]}/")
            note("Annif's clients take that address with v1/ after it. Stop with Ctrl+C.")

        processes.serve(make_app, listener, workers or min(2, cpu_count()), announce)


_log = ExitStack()  # never closed, so that a worker shows its log for as long as it lives


def _worker_app(*arguments: Any, **options: Any) -> Any:
    """Create one process's application. A child process must first set up the log that its parent has."""
    from entitag.serving import create_app

    if multiprocessing.parent_process():
        _log.enter_context(showing_log(verbose=False))
    app = create_app(*arguments, **options)
    gc.freeze()  # so that garbage collection does not walk through the models during a request
    return app
