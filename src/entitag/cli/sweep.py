"""`entitag sweep`: find the number of k-means centroids and the threshold."""

import json
from pathlib import Path
from typing import Any

import click

from entitag.cli.corpus_options import CorpusSource, corpus_options
from entitag.cli.embedder_options import announce_cost, chosen_embedders, embedder_options
from entitag.cli.shared import OUTPUT_FILE, language_option, note, seed_option
from entitag.files import atomic_path, check_outputs


@click.command()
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
@click.option("--folds", "n_folds", type=int, show_default="the corpus's own, or 5", help="Three or more.")
@click.option("--new-folds", is_flag=True, help="Ignore the corpus's own fold or split column.")
@click.option("--keep-groups", is_flag=True, help="Make new folds that keep each group whole.")
@click.option("--round", "rounds", type=int, multiple=True, help="Run only this round, from 0; repeatable.")
@language_option
@seed_option
@click.option("--json", "json_path", type=OUTPUT_FILE, help="Write every figure to this file.")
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
    **folds: Any,
) -> None:
    """Find the number of centroids and the threshold that suit k-means on CORPUS."""
    check_outputs([json_path], [*source.inputs, vectors])
    from entitag.evaluation.sweep import COUNTS, sweep_centroids

    corpus, [chosen] = source.read(language), chosen_embedders(embedder, vectors, language)
    announce_cost([chosen], corpus.tagged().texts, dry_run)
    found = sweep_centroids(
        corpus,
        chosen,
        counts or COUNTS,
        vocabulary=source.vocabulary(language),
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
        with atomic_path(json_path) as draft:
            draft.write_text(
                json.dumps(found.to_dict(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
            )
        note(f"Wrote {json_path}")
