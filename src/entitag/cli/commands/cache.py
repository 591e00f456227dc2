"""`entitag cache`: list and clear what is cached."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import click

from entitag.cli.shared import note
from entitag.errors import InputError
from entitag.terminal import table

#: The columns of each kind's table, before that of the size.
COLUMNS = {
    "vectors": ["Embedder", "Vectors", "Dimensions"],
    "ratings": ["Judge", "Entries"],
    "models": ["Model of"],
    "vocabularies": ["Vocabulary"],
    "served": ["Copy of a served model"],
}


class Cached(NamedTuple):
    """One row of a table, the names by which `--clear` can choose it, and the function that deletes it."""

    kind: str
    cells: list[str]
    n_bytes: int
    names: list[str]
    clear: Callable[[], None]


@click.command()
@click.option(
    "--clear",
    metavar="NAME",
    help="Delete all models, vocabularies or served copies, by the word models, vocabularies or served. Or "
    "delete what is cached for a listed embedder or judge, or for a whole provider.",
)
@click.option("--clear-all", is_flag=True, help="Delete all that is listed, even paid vectors and ratings.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deleting vectors or ratings.")
def cache(clear: str | None, clear_all: bool, yes: bool) -> None:
    """List or clear the cache: vectors, ratings, models, vocabularies and copies of served models."""
    from entitag._util.files import cache_folder

    if clear is not None and clear_all:
        raise click.UsageError("Give --clear or --clear-all, not both.")
    chosen = [row for row in _everything() if clear is None or clear in row.names]
    if clear is not None and not chosen:
        raise InputError(f"Nothing is cached for {clear!r}. `entitag cache` lists the names.")
    note(f"Cache folder: {cache_folder()}")
    if not chosen:
        note("The cache is empty.")
        return
    rows = {
        kind: [[*r.cells, f"{r.n_bytes / 1e6:,.1f}"] for r in chosen if r.kind == kind] for kind in COLUMNS
    }
    click.echo(
        "\n\n".join(table([*COLUMNS[kind], "MB"], sorted(rows[kind])) for kind in COLUMNS if rows[kind])
    )
    if clear is not None or clear_all:
        if (costly := [kind for kind in ("vectors", "ratings") if rows[kind]]) and not yes:
            question = f"Delete these {' and '.join(costly)}? Hosted ones would be paid for again."
            click.confirm(question, abort=True, err=True)
        for row in chosen:
            row.clear()
        note("Deleted.")


def _everything() -> Iterator[Cached]:
    from entitag._util.files import cache_folder
    from entitag.embedding.cache import VectorCache
    from entitag.judges.cache import RatingCache
    from entitag.storage.result_cache import MODELS, VOCABULARIES, Slot

    def with_provider(name: str) -> list[str]:
        return [name, name.partition(":")[0]]

    for vectors in VectorCache.all():
        name, n_vectors, dimensions, n_bytes = vectors.summary()
        if name:
            cells = [name, f"{n_vectors:,}", str(dimensions)]
            yield Cached("vectors", cells, n_bytes, with_provider(name), vectors.clear)
    for ratings in RatingCache.all():
        name, n_entries, n_bytes = ratings.summary()
        if name:
            yield Cached("ratings", [name, f"{n_entries:,}"], n_bytes, with_provider(name), ratings.clear)
    for kind in (MODELS, VOCABULARIES):
        for slot in Slot.all(kind):
            yield Cached(kind, [slot.title], slot.n_bytes, [kind], slot.clear)
    for copy in cache_folder().glob("served/*"):
        yield Cached("served", [copy.name], copy.stat().st_size, ["served"], partial(copy.unlink, True))
