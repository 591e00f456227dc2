"""`entitag tag`: tag a file of any size with a saved model."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.options.embedder import announce_cost, load_model
from entitag.cli.shared import INPUT_FILE, force_option, note, suggestion_options
from entitag.cli.unlike_entries import UnlikeEntries

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource

BATCH = 2000


@click.command(cls=GroupedHelp)
@click.argument("model", type=INPUT_FILE)
@corpus_options
@suggestion_options
@click.option(
    "--embedder",
    metavar="NAME",
    help="The model's provider, if it is hosted: nothing is sent until you name it.",
)
@click.option(
    "--vectors", type=INPUT_FILE, help="The entries' vectors, if the model was fitted on such a file."
)
@click.option("--dry-run", is_flag=True, help="Say how much would have to be embedded, and stop.")
@click.option("--scheduler", metavar="ADDRESS", help="Tag on this Dask cluster.")
@force_option
def tag(
    model: Path,
    source: CorpusSource,
    output: Path,
    threshold: float | None,
    limit: int | None,
    unlike: Path | None,
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    scheduler: str | None,
    force: bool,
) -> None:
    """Suggest tags for every entry of CORPUS with a saved MODEL."""
    check_outputs([output, unlike], [model, *source.inputs, vectors], force)
    import entitag
    from entitag.corpus.naming import EntityNames
    from entitag.review.decided_names import with_decided_names
    from entitag.review.decisions import standing
    from entitag.review.suggestions_file import write_suggestions
    from entitag.tagging.streaming import suggest_batches
    from entitag.tagging.tagger import UNCHECKED

    tagger = load_model(model, embedder, vectors)
    tagger.label_language = source.label_language = source.label_language or tagger.label_language
    vocabulary = source.listed(tagger.language)
    if added := set(vocabulary.names).difference(tagger.vocabulary_.names):
        raise click.UsageError(f"The model does not know {min(added)!r}. Fit it again with this vocabulary.")

    # The model may be older than the vocabulary, and know a concept that has been deprecated since.
    inactive = {entity.uri for entity in vocabulary.inactive if entity.uri} | vocabulary.replacements.keys()
    reviewed = EntityNames.of(with_decided_names(tagger.vocabulary_, standing(source.log.lines)))
    withdrawn = [
        e.name
        for e in tagger.vocabulary_
        if vocabulary.left_out(e.name) or inactive & {e.name, e.uri} or reviewed.is_excluded(e.name)
    ]
    source.default_context(tagger.text_inputs_.context_columns)
    read = partial(source.batches, BATCH, vocabulary if source.vocabulary_paths else tagger.vocabulary_)
    if dry_run or (tagger.embedder_ and tagger.embedder_.hosted):
        announce_cost(
            [tagger.embedder_],
            (text for batch in read() for text in tagger.text_inputs_.as_fitted(batch.texts)),
            dry_run,
            tagger.method_.embeds_openings,
        )
    unlike_entries = UnlikeEntries(unlike, force)
    with ExitStack() as stack:
        mapper = stack.enter_context(entitag.distributed.cluster_map(scheduler)) if scheduler else map
        batches = suggest_batches(tagger, read(), threshold, withdrawn, mapper, limit)
        written = write_suggestions(output, unlike_entries.watch(batches), tagger.vocabulary_, force=force)
    note(f"Wrote {output}: {written:,} tags.")
    unlike_entries.report()
    if tagger.unchecked_:
        note(UNCHECKED)
