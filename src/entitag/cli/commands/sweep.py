"""`entitag sweep`: find the number of k-means centroids and the threshold."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.outputs import check_outputs, write_json
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.options.embedder import announce_cost, chosen_embedders, embedder_options
from entitag.cli.shared import OUTPUT_FILE, fold_options, force_option, language_option, note, seed_option

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource


@click.command(cls=GroupedHelp)
@corpus_options
@embedder_options(multiple=False)
@click.option(
    "--centroids",
    "counts",
    type=click.IntRange(min=1),
    multiple=True,
    show_default="1, 2, 3, 5 and 8",
    help="A number of centroids to try; repeatable.",
)
@click.option("--per-entity", is_flag=True, help="Also list each entity's best number and threshold.")
@fold_options
@language_option
@seed_option
@click.option("--json", "json_path", type=OUTPUT_FILE, help="Write every figure to this file.")
@force_option
def sweep(
    source: CorpusSource,
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    counts: tuple[int, ...],
    per_entity: bool,
    rounds: tuple[int, ...],
    language: str,
    seed: int,
    json_path: Path | None,
    force: bool,
    **folds: Any,
) -> None:
    """Find the number of centroids and the threshold that suit k-means on CORPUS."""
    check_outputs([json_path], [*source.inputs, vectors], force)
    from entitag.collection.collection import Collection
    from entitag.evaluation.sweep import COUNTS, sweep_centroids
    from entitag.words.detection import Languages

    journal = Collection(source, require_tags=True, language=language).journal
    corpus = journal.reviewed()
    [chosen] = chosen_embedders(embedder, vectors, Languages.of(language, corpus.texts).name)
    announce_cost([chosen], corpus.tagged().texts, dry_run)
    found = sweep_centroids(
        corpus,
        chosen,
        counts or COUNTS,
        vocabulary=journal.vocabulary,
        language=language,
        random_state=seed,
        rounds=rounds or None,
        **folds,
    )
    click.echo(found)
    click.echo(f"Use it with: --method kmeans --centroids {found.best.n_centroids}")
    if per_entity:
        click.echo(f"\n{found.entity_table()}")
    if json_path:
        write_json(json_path, found.to_dict(), force)
        note(f"Wrote {json_path}")
