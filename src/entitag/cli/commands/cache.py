"""entitag cache"""

import click

from entitag.cli.shared import note
from entitag.errors import InputError
from entitag.terminal import table


@click.command()
@click.option(
    "--clear",
    metavar="NAME",
    help="Delete what is cached for a listed embedder or judge, or a whole provider.",
)
@click.option("--clear-all", is_flag=True, help="Delete all vectors and ratings.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deleting.")
def cache(clear: str | None, clear_all: bool, yes: bool) -> None:
    """Show the cached vectors by embedder and the cached ratings by judge, or clear them."""
    from entitag._util.files import cache_folder
    from entitag.embedding.cache import VectorCache
    from entitag.judges.cache import RatingCache

    if clear is not None and clear_all:
        raise click.UsageError("Give --clear or --clear-all, not both.")

    def is_chosen(name: str) -> bool:
        return bool(name) and clear in (None, name, name.partition(":")[0])

    vectors = {store: s for store in VectorCache.all() if is_chosen((s := store.summary()).name)}
    ratings = {store: r for store in RatingCache.all() if is_chosen((r := store.summary()).name)}
    if clear is not None and not (vectors or ratings):
        raise InputError(f"Nothing is cached for {clear!r}. `entitag cache` lists the names.")
    note(f"Cache folder: {cache_folder()}")
    if not (vectors or ratings):
        note("The cache is empty.")
        return
    tables = {}
    if vectors:
        rows = [
            [s.name, f"{s.n_vectors:,}", s.dimensions, _megabytes(s.n_bytes)]
            for s in sorted(vectors.values())
        ]
        tables["vectors"] = table(["Embedder", "Vectors", "Dimensions", "MB"], rows)
    if ratings:
        rows = [[r.name, f"{r.n_entries:,}", _megabytes(r.n_bytes)] for r in sorted(ratings.values())]
        tables["ratings"] = table(["Judge", "Entries", "MB"], rows)
    click.echo("\n\n".join(tables.values()))
    if clear is not None or clear_all:
        if not yes:
            question = f"Delete these {' and '.join(tables)}? Hosted ones would be paid for again."
            click.confirm(question, abort=True, err=True)
        for chosen in [*vectors, *ratings]:
            chosen.clear()
        note("Deleted.")


def _megabytes(n_bytes: int) -> str:
    return f"{n_bytes / 1e6:,.1f}"
