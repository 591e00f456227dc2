"""entitag cache"""

import click

from entitag.cli.shared import note
from entitag.errors import InputError
from entitag.terminal import table


@click.command()
@click.option(
    "--clear", metavar="NAME", help="Delete the vectors of a listed embedder, or of a whole provider."
)
@click.option("--clear-all", is_flag=True, help="Delete all vectors.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deleting.")
def cache(clear: str | None, clear_all: bool, yes: bool) -> None:
    """Show the cached vectors by embedder, or clear them."""
    from entitag._util.files import cache_folder
    from entitag.embedding.cache import VectorCache

    if clear is not None and clear_all:
        raise click.UsageError("Give --clear or --clear-all, not both.")
    stores = {store: summary for store in VectorCache.all() if (summary := store.summary()).name}
    if clear is not None:
        stores = {store: s for store, s in stores.items() if clear in (s.name, s.name.partition(":")[0])}
        if not stores:
            raise InputError(f"Nothing is cached for {clear!r}. `entitag cache` lists the names.")
    note(f"Cache folder: {cache_folder()}")
    if not stores:
        note("The cache is empty.")
        return
    rows = [
        [s.name, f"{s.n_vectors:,}", s.dimensions, f"{s.n_bytes / 1e6:,.1f}"] for s in sorted(stores.values())
    ]
    click.echo(table(["Embedder", "Vectors", "Dimensions", "MB"], rows))
    if clear is not None or clear_all:
        if not yes:
            click.confirm("Delete these vectors? Hosted ones would be paid for again.", abort=True, err=True)
        for store in stores:
            store.clear()
        note("Deleted.")
