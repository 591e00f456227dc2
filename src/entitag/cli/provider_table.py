"""The table of providers that `entitag embedders` and `entitag judges` print."""

from typing import TYPE_CHECKING, Any

import click

from entitag.terminal import table

if TYPE_CHECKING:
    from entitag.plugins import Catalogue


def list_providers(title: str, plugins: Catalogue[Any]) -> None:
    """Print a table of embedders or judges."""
    rows = []
    for provider, kind in sorted(plugins.offers.items(), key=lambda item: (item[1].hosted, item[0])):
        try:
            status = f"needs {'; '.join(needs)}" if (needs := kind.needs()) else "ready"
        except Exception as error:  # a broken plugin must harm no other
            status = f"broken: {error}"
        rows.append([provider, "hosted" if kind.hosted else "here", kind.default_model, status])
    rows += [[name, "", "", f"broken: {fault}"] for name, fault in plugins.broken.items()]
    click.echo(table([title, "Runs", "Default model", "Status"], rows))
