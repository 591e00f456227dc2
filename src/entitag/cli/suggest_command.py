"""`entitag suggest`: tags for untagged entries, and missing tags for tagged ones."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from entitag.cli.shared import note, suggestion_options
from entitag.cli.training_options import prepare, training_options


@click.command()
@training_options
@suggestion_options
@click.option("--doubtful", is_flag=True, help="Also list existing tags that look wrong.")
def suggest(output: Path, threshold: float | None, doubtful: bool, **options: Any) -> None:
    """Suggest tags for the untagged entries of CORPUS, and missing tags for the tagged ones."""
    from entitag.review.suggestions_file import write_suggestions

    if threshold is not None and (options["target_precision"] or options["per_entity_thresholds"]):
        raise click.UsageError(
            "--threshold replaces the chosen thresholds, so give it without their options."
        )
    tagger, corpus = prepare(output, tags_the_rest=True, **options)
    suggestions = tagger.fit_suggest(corpus, threshold, doubtful)
    write_suggestions(output, [(corpus, suggestions)], tagger.vocabulary_)
    kinds = Counter(suggestion.kind for found in suggestions for suggestion in found)
    note(
        f"Wrote {output}: {kinds['new']:,} tags for untagged entries and {kinds['missing']:,} missing tags, "
        f"of probability {tagger.threshold_ if threshold is None else threshold:.2f} and up."
        + f" Existing tags that look wrong: {kinds['doubtful']:,}."
        * doubtful
    )
