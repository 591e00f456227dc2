"""`entitag serve`."""

from pathlib import Path

import click

from entitag.cli.shared import INPUT_FILE, note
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
@click.option("--embedder", metavar="NAME", help="The models' provider, if it is hosted.")
def serve(
    models: tuple[Path, ...],
    host: str,
    port: int,
    corpora: tuple[Path, ...],
    token: str | None,
    no_token: bool,
    embedder: str | None,
) -> None:
    """Answer Annif's REST API with saved models. A project's id is its model file's stem."""
    from entitag import web
    from entitag.serving import MOST_WAITING, create_app

    is_loopback = host in ("127.0.0.1", "localhost", "::1")
    if not (is_loopback or token or no_token):
        raise InputError(f"On {host}, clients need a token. Set ENTITAG_TOKEN, or pass --no-token.")
    if len(corpora) > len(models):
        raise click.UsageError("Give at most one --corpus for each model.")
    app = create_app(
        models,
        corpora={model.stem: corpus for model, corpus in zip(models, corpora, strict=False)},
        token=token,
        no_token=no_token,
        local_only=is_loopback and not token,
        embedder=embedder,
    )
    # A few threads more than may wait, so that a refusal is quick.
    server = web.create_server(
        app,
        "serve",
        port,
        web.LOOPBACK if host == "localhost" else host,
        threads=MOST_WAITING + 8,
        connection_limit=500,
        clear_untrusted_proxy_headers=False,
    )
    shown = f"[{host}]" if ":" in host else host
    click.echo(f"Serving at http://{shown}:{server.effective_port}/")
    note("Annif's clients take that address with v1/ after it. Stop with Ctrl+C.")
    server.run()
