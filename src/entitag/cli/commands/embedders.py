"""entitag embedders"""

import click

from entitag.terminal import table


@click.command()
def embedders() -> None:
    """List the embedders, and what each still needs."""
    from entitag.embedding.lookup import installed_embedders

    plugins = installed_embedders()
    rows = []
    for provider, kind in sorted(plugins.offers.items(), key=lambda item: (item[1].hosted, item[0])):
        try:
            status = f"needs {'; '.join(needs)}" if (needs := kind.needs()) else "ready"
        except Exception as error:  # a broken plugin must harm no other
            status = f"broken: {error}"
        rows.append([provider, "hosted" if kind.hosted else "here", kind.default_model, status])
    rows += [[name, "", "", f"broken: {fault}"] for name, fault in plugins.broken.items()]
    click.echo(table(["Embedder", "Runs", "Default model", "Status"], rows))
