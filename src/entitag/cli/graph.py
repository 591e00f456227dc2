"""`entitag graph`: which entities occur together."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag.cli.corpus_options import CorpusSource, corpus_options
from entitag.cli.embedder_options import announce_cost, chosen_embedders, embedder_options
from entitag.cli.shared import INPUT_FILE, OUTPUT_FILE, language_option, note, seed_option
from entitag.files import check_outputs

if TYPE_CHECKING:
    from entitag.corpus.corpus import Corpus
    from entitag.tagging.suggestion import Suggestion


@click.command()
@corpus_options
@click.option(
    "-o",
    "--output",
    "outputs",
    type=OUTPUT_FILE,
    multiple=True,
    help="A .graphml file, or a table of edges such as .csv; repeatable.",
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
@embedder_options(multiple=False)
@language_option
@seed_option
def graph(
    source: CorpusSource,
    outputs: tuple[Path, ...],
    suggestions: Path | None,
    curated_only: bool,
    min_weight: int,
    sample: Path | None,
    sample_size: int,
    estimate: Path | None,
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    language: str,
    seed: int,
) -> None:
    """Write the graph of the entities that share entries in CORPUS, by curated and suggested tags."""
    if not (outputs or sample or estimate):
        raise click.UsageError("Give -o for the graph, --sample for edges to review, or --estimate.")
    if sum(map(bool, [curated_only, suggestions, embedder or vectors or dry_run])) > 1:
        raise click.UsageError(
            "Choose one source of suggestions: --suggestions, an embedder, or --curated-only."
        )
    check_outputs([*outputs, sample], [*source.inputs, suggestions, vectors, estimate])
    from entitag import graph as graphs
    from entitag.review.feedback import edge_verdicts, suggestions_for

    for output in outputs:
        graphs.graph_format(output)
    if sample:
        graphs.check_sample_path(sample)
    if estimate:
        click.echo(graphs.estimate_precision(graphs.read_sample(estimate), edge_verdicts(source.decisions())))
    if not (outputs or sample):
        return

    corpus, suggested = source.read(language, require_tags=not suggestions), None
    if suggestions:
        suggested = suggestions_for(corpus, suggestions)
    elif not curated_only:
        suggested = _suggest(source, corpus, embedder, vectors, dry_run, language, seed)
    network = graphs.build_graph(
        corpus, suggested, vocabulary=source.vocabulary(language), min_weight=min_weight
    )
    kinds = Counter(kind for *_, kind in network.edges(data="kind"))
    note(f"{len(network):,} entities, {kinds['curated']:,} curated edges and {kinds['novel']:,} novel ones.")
    for output in outputs:
        graphs.write_graph(network, output)
        note(f"Wrote {output}")
    if sample and kinds["novel"]:
        graphs.write_sample(graphs.sample_novel_edges(network, sample_size, seed), network, corpus, sample)
        note(f"Wrote {sample}. Next: entitag review {source.path} {sample}")
    elif sample:
        note(f"There is no novel edge to sample, so {sample} was not written.")


def _suggest(
    source: CorpusSource,
    corpus: "Corpus",
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    language: str,
    seed: int,
) -> "list[list[Suggestion]]":
    from entitag.tagging.tagger import Tagger

    [chosen] = chosen_embedders(embedder, vectors, language)
    announce_cost([chosen], corpus.texts, dry_run)
    tagger = Tagger(chosen, vocabulary=source.vocabulary(language), language=language, random_state=seed)
    return tagger.fit_suggest(corpus)
