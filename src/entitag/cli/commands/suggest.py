"""`entitag suggest`: tags for untagged entries, and missing tags for tagged ones."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.judge import judge_options
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import force_option, note, suggestion_options
from entitag.cli.unlike_entries import UnlikeEntries
from entitag.terminal import counted


@click.command(cls=GroupedHelp)
@training_options
@judge_options
@suggestion_options
@click.option("--doubtful", is_flag=True, help="Also list existing tags that look wrong.")
@force_option
def suggest(
    output: Path,
    threshold: float | None,
    limit: int | None,
    unlike: Path | None,
    doubtful: bool,
    force: bool,
    **options: Any,
) -> None:
    """Suggest tags for the untagged entries of CORPUS, and missing tags for the tagged ones."""
    from entitag.review.bulk import describe_precision
    from entitag.review.suggestions_file import write_suggestions

    if threshold is not None and (options["target_precision"] or options["per_entity_thresholds"]):
        raise click.UsageError(
            "--threshold replaces the chosen thresholds, so give it without their options."
        )
    check_outputs([output, unlike], [*options["source"].inputs, options["vectors"]], force)
    collection = open_for_fitting(tags_the_rest=True, **options)
    suggestions, tagger = collection.suggest(threshold, limit, doubtful), collection.tagger
    unlike_entries = UnlikeEntries(unlike, force)
    batches = unlike_entries.watch([(collection.journal.reviewed(), suggestions)])
    write_suggestions(output, batches, tagger.vocabulary_, force=force)
    kinds = Counter(suggestion.kind for found in suggestions for suggestion in found)
    least = tagger.threshold_ if threshold is None else threshold
    reach = f", of probability {least:.2f} and up" if math.isfinite(least) else ""
    new_tags, missing_tags = counted(kinds["new"], "tag"), counted(kinds["missing"], "missing tag")
    note(f"Wrote {output}: {new_tags} for untagged entries and {missing_tags}{reach}.")
    if doubtful:
        note(f"Existing tags that look wrong: {kinds['doubtful']:,}.")
    if new := [s.probability for found in suggestions for s in found if s.kind == "new"]:
        note(
            f"Tags for untagged entries: {len(new):,}. {describe_precision(collection.journal, tagger, new)}"
        )
    unlike_entries.report()
