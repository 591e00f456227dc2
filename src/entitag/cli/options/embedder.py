"""The options that choose embedders, and the notice before a paid run."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag.cli.shared import INPUT_FILE, Decorator, note, together

if TYPE_CHECKING:
    from entitag.embedding.embedder import Embedder
    from entitag.tagging.tagger import Tagger

BYTES_PER_TOKEN, TEXTS_AT_ONCE = 4, 10_000


def embedder_options(multiple: bool) -> Decorator:
    """Add --embedder, --vectors and --dry-run. With `multiple`, --embedder can be repeated."""
    kinds = "PROVIDER, PROVIDER:MODEL, a model's folder, or none for words alone; see `entitag embedders`."
    return together(
        click.option(
            "--embedder",
            multiple=multiple,
            metavar="NAME",
            show_default="local",
            help=kinds + (" Repeat it to compare several." if multiple else ""),
        ),
        click.option("--vectors", type=INPUT_FILE, help="Precomputed vectors: an .npz of ids and vectors."),
        click.option("--dry-run", is_flag=True, help="Say how much would be embedded or sent, and stop."),
    )


def chosen_embedders(
    embedder: str | Sequence[str] | None, vectors: Path | None, language: str
) -> list[Embedder | str]:
    """The embedders that the options ask for, with "none" for words alone. The default is the local one."""
    from entitag.embedding.lookup import resolve_embedder
    from entitag.embedding.precomputed import PrecomputedVectors

    if isinstance(embedder, str):
        if vectors:
            raise click.UsageError("Give --embedder or --vectors, not both.")
        embedder = [embedder]
    names = dict.fromkeys(embedder or ([] if vectors else ["local"]))
    chosen: list[Embedder | str] = [resolve_embedder(name, language) or "none" for name in names]
    return [*chosen, PrecomputedVectors.read(vectors)] if vectors else chosen


def load_model(path: Path, embedder: str | None, vectors: Path | None) -> Tagger:
    """Read a saved model, with the embedder or the vectors that the options name."""
    from entitag.embedding.precomputed import PrecomputedVectors
    from entitag.tagging.tagger import Tagger

    if embedder and vectors:
        raise click.UsageError("Give --embedder or --vectors, not both.")
    return Tagger.load(path, PrecomputedVectors.read(vectors) if vectors else embedder)


def announce_cost(
    embedders: Iterable[Embedder | str | None], texts: Iterable[str], dry_run: bool, openings: bool = False
) -> None:
    """Say what each hosted embedder would be sent. On a dry run, say it of all embedders, and exit."""
    from entitag.embedding.embedder import Embedder
    from entitag.embedding.hosted.base import HostedEmbedder

    able = [embedder for embedder in embedders if isinstance(embedder, Embedder) and embedder.embeds_any_text]
    announced = [embedder for embedder in able if embedder.hosted or dry_run]
    counts, sizes, remaining, n_parts = [0] * len(announced), [0] * len(announced), iter(texts), 0
    while announced and (part := list(islice(remaining, TEXTS_AT_ONCE))):
        n_parts += 1
        for at, embedder in enumerate(announced):
            missing = embedder.uncached(map(embedder.opening, part) if openings else part)
            counts[at] += len(missing)
            sizes[at] += sum(len(text.encode()) for text in missing)
    for embedder, count, size in zip(announced, counts, sizes, strict=True):
        bound = "at most " if n_parts > 1 and count else ""  # a text may recur in another part
        tokens = -(-size // BYTES_PER_TOKEN)
        note(f"{embedder.name}: {bound}{count:,} texts, about {tokens:,} tokens, are not cached.")
        if count and not dry_run and isinstance(embedder, HostedEmbedder):
            _ = embedder.client  # find a missing key or extra before any other work
    if dry_run:
        note("Dry run: nothing was embedded or written.")
        click.get_current_context().exit()
