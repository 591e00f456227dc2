"""`entitag embedders`: what `--embedder` can name."""

import click

from entitag.cli.provider_table import list_providers


@click.command()
def embedders() -> None:
    """List the embedders, and what each still needs."""
    from entitag.embedding.lookup import installed_embedders

    list_providers("Embedder", installed_embedders())
