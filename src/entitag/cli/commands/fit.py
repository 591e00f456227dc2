"""`entitag fit`: train once, to tag later."""

from pathlib import Path
from typing import Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import prepare, training_options
from entitag.cli.shared import OUTPUT_FILE, note


@click.command(cls=GroupedHelp)
@training_options
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The model file to write.")
def fit(output: Path, **options: Any) -> None:
    """Learn from CORPUS, and save the model."""
    tagger, corpus = prepare(output, tags_the_rest=False, **options)
    tagger.fit(corpus).save(output)
    note(
        f"Wrote {output}: {len(tagger.classes_):,} entities, learned from {len(tagger.example_index_.ids):,} "
        f"entries, with the threshold {tagger.threshold_:.2f}."
    )
    if tagger.outlook_ is not None:
        note(str(tagger.outlook_))
