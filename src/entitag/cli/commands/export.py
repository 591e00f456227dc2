"""`entitag export`."""

from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import OUTPUT_TABLE, force_option, note


@click.command(cls=GroupedHelp)
@click.option(
    "-o", "--output", type=OUTPUT_TABLE, required=True, help="A new .csv, .tsv, .xlsx, .jsonl or .json file."
)
@click.option(
    "--accept-above",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Also add every suggestion of this probability and up, marked as the model's.",
)
@click.option(
    "--changes", is_flag=True, help="Write only id, added and removed, for the entries that change."
)
@force_option
@training_options
def export(output: Path, accept_above: float | None, changes: bool, force: bool, **options: Any) -> None:
    """Write CORPUS with its reviewed tags to a new file.

    All other columns are kept. New ones, such as tags_from_review and tags_rejected, record the review.
    """
    from entitag.collection.collection import Collection

    source = options["source"]
    check_outputs([output], [*source.inputs, options["vectors"]], force)
    if accept_above is None:
        collection = Collection(source, language=options["language"])
    else:
        collection = open_for_fitting(tags_the_rest=True, **options)
    collection.export(output, accept_above=accept_above, changes=changes, force=force)
    note(f"Wrote {output}.")
    if not source.log.lines:
        note(f"There are no decisions on {source.arguments}. Make some with `entitag review`.")
    elif source.settings is None:
        note("To know these tags from your own even without the new columns, run `entitag init` once.")
