"""`entitag fit`: train once, to tag later."""

from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.judge import judge_options
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import OUTPUT_FILE, force_option, note


@click.command(cls=GroupedHelp)
@training_options
@judge_options
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The model file to write.")
@force_option
def fit(output: Path, force: bool, **options: Any) -> None:
    """Learn from CORPUS, and save the model."""
    check_outputs([output], [*options["source"].inputs, options["vectors"]], force)
    tagger = open_for_fitting(tags_the_rest=False, **options).fit()
    tagger.save(output, force=force)
    note(
        f"Wrote {output}: {len(tagger.classes_):,} entities, learned from {len(tagger.example_index_.ids):,} "
        f"entries, with the threshold {tagger.threshold_:.2f}."
    )
    if tagger.outlook_ is not None:
        note(str(tagger.outlook_))
