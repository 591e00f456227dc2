"""`entitag export`: write the corpus again with its reviewed tags."""

from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import force_option, note


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A new file or folder in the format of CORPUS, or a .csv, .tsv, .xlsx, .jsonl or .json file.",
)
@click.option("--in-place", is_flag=True, help="Change the notes of a folder where they are.")
@click.option(
    "--accept-above",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Also add every suggestion of this probability and up, marked as the model's.",
)
@click.option(
    "--verified",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Also add as many suggestions as the spot check vouches for at this precision, marked likewise.",
)
@click.option(
    "--changes", is_flag=True, help="Write only id, added and removed, for the entries that change."
)
@click.option("--normalise", is_flag=True, help="Write each tag that is an alias as its entity's name.")
@click.option("--no-review-columns", is_flag=True, help="Add no columns such as tags_from_review.")
@force_option
@training_options
def export(
    output: Path | None,
    in_place: bool,
    accept_above: float | None,
    verified: float | None,
    changes: bool,
    normalise: bool,
    no_review_columns: bool,
    force: bool,
    **options: Any,
) -> None:
    """Write CORPUS again with its reviewed tags, and change nothing else.

    A plain table gains columns that record the review, such as tags_from_review and tags_rejected. Any other
    export gets a decisions file beside it.
    """
    from entitag.collection.collection import Collection
    from entitag.collection.exporting import check_export

    source = options["source"]
    check_export(source, output, changes, in_place, force)
    check_outputs([output], [options["vectors"]], force)
    if accept_above is None:
        collection = Collection(source, language=options["language"])
    else:
        collection = open_for_fitting(tags_the_rest=True, **options)
    collection.export(
        output,
        accept_above=accept_above,
        verified=verified,
        changes=changes,
        normalise=normalise,
        review_columns=not no_review_columns,
        in_place=in_place,
        force=force,
    )
    note(f"Wrote {output or source.arguments}.")
    if not source.log.lines:
        note(f"There are no decisions on {source.arguments}. Make some with `entitag review`.")
