"""`entitag methods`: what `--method` can name."""

import inspect

import click

from entitag.terminal import table


@click.command()
def methods() -> None:
    """List the methods: the built-in ones, and those of installed plugins."""
    from entitag.methods.registry import installed_methods

    plugins, rows = installed_methods(), []
    for name, method in plugins.offers.items():
        vectors = "needed" if method.needs_vectors else "used" if method.uses_vectors else "not used"
        rows.append([name, vectors, inspect.cleandoc(type(method).__doc__ or "").partition("\n")[0]])
    rows += [[name, "", f"broken: {fault}"] for name, fault in plugins.broken.items()]
    click.echo(table(["Method", "Vectors", "Description"], rows))
