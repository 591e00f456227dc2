"""`entitag graph`: which entities occur together."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import given
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import INPUT_FILE, OUTPUT_FILE, force_option, note

FITTING = ["embedder", "vectors", "dry_run", "method", "per_entity_thresholds", "target_precision"]


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=OUTPUT_FILE,
    multiple=True,
    help="An .html page to explore, a .graphml or .gexf file, or a table of edges such as .csv; repeatable.",
)
@click.option(
    "--suggestions", type=INPUT_FILE, help="Take the suggested tags from this file, and do not fit."
)
@click.option("--curated-only", is_flag=True, help="Use no suggested tags.")
@click.option("--min-weight", type=click.IntRange(min=1), default=2, help="The entries that an edge needs.")
@click.option("--sample", type=OUTPUT_FILE, help="Write random novel edges to this .jsonl file, to review.")
@click.option("--sample-size", type=click.IntRange(min=1), default=50, help="The edges in that sample.")
@click.option(
    "--estimate", type=INPUT_FILE, help="From this reviewed sample, estimate novel edges' precision."
)
@training_options
@force_option
def graph(
    outputs: tuple[Path, ...],
    suggestions: Path | None,
    curated_only: bool,
    min_weight: int,
    sample: Path | None,
    sample_size: int,
    estimate: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Write the graph of the entities that share entries in CORPUS, by curated and suggested tags."""
    if not (outputs or sample or estimate):
        raise click.UsageError("Give -o for the graph, --sample for edges to review, or --estimate.")
    if curated_only + bool(suggestions) + any(map(given, FITTING)) > 1:
        raise click.UsageError("Choose one source of suggestions: --suggestions, fitting, or --curated-only.")
    source = options["source"]
    check_outputs([*outputs, sample], [*source.inputs, suggestions, options["vectors"], estimate], force)
    from entitag import graph as graphs
    from entitag.collection.collection import Collection
    from entitag.review.feedback import edge_verdicts, suggestions_for

    for output in outputs:
        graphs.graph_format(output)
    if sample:
        graphs.check_sample_path(sample)
    if (outputs or sample) and not (suggestions or curated_only):
        collection = open_for_fitting(tags_the_rest=True, **options)
    else:
        collection = Collection(source, require_tags=curated_only, language=options["language"])
    if estimate:
        click.echo(graphs.estimate_precision(graphs.read_sample(estimate), edge_verdicts(collection.journal)))
    if not (outputs or sample):
        return

    suggested = suggestions_for(collection.corpus, suggestions) if suggestions else None
    network = collection.graph(suggested, curated_only=curated_only, min_weight=min_weight)
    kinds = Counter(kind for *_, kind in network.edges(data="kind"))
    note(f"{len(network):,} entities, {kinds['curated']:,} curated edges and {kinds['novel']:,} novel ones.")
    for output in outputs:
        graphs.write_graph(network, output, force=force)
        note(f"Wrote {output}")
    if sample and kinds["novel"]:
        graphs.write_sample(
            graphs.sample_novel_edges(network, sample_size, options["seed"]),
            network,
            collection.corpus,
            sample,
            force=force,
        )
        note(f"Wrote {sample}. Next: entitag review {source.arguments} {sample}")
    elif sample:
        note(f"There is no novel edge to sample, so {sample} was not written.")
