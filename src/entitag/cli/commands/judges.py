"""`entitag judges`: what `--judge` can name."""

import click

from entitag.cli.provider_table import list_providers


@click.command()
def judges() -> None:
    """List the judges, and what each still needs."""
    from entitag.judges.lookup import installed_judges

    list_providers("Judge", installed_judges())
