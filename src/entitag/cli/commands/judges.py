"""entitag judges"""

import click

from entitag.cli.commands.embedders import list_providers


@click.command()
def judges() -> None:
    """List the judges, and what each still needs."""
    from entitag.judges.lookup import installed_judges

    list_providers("Judge", installed_judges())
