"""`entitag audit`: the real precision and recall on the untagged entries."""

import shlex
from pathlib import Path
from typing import Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import INPUT_FILE, OUTPUT_TABLE, force_option, note


@click.command(cls=GroupedHelp)
@click.option(
    "-o", "--output", type=OUTPUT_TABLE, help="Write a random sample of the untagged entries here, to review."
)
@click.option("--sample-size", type=click.IntRange(min=1), default=100, help="The entries in that sample.")
@click.option("--estimate", type=INPUT_FILE, help="From this reviewed sample, estimate precision and recall.")
@training_options
@force_option
def audit(output: Path | None, sample_size: int, estimate: Path | None, force: bool, **options: Any) -> None:
    """Measure the suggestions for the untagged entries of CORPUS, by reviewing a random sample."""
    from entitag.collection.collection import Collection
    from entitag.review.audit import estimate_audit, write_audit

    source = options["source"]
    if output and not estimate:
        check_outputs([output], [*source.inputs, options["vectors"]], force)
        collection = open_for_fitting(tags_the_rest=False, **options)
        size = write_audit(
            output, collection.fit(), collection.corpus, sample_size, options["seed"], force=force
        )
        files = source.arguments, shlex.quote(str(output))
        note(f"Wrote {output}: {size:,} entries. Next, with the same reading options:")
        note("  entitag review {} {}\n  entitag audit {} --estimate {}".format(*files, *files))
    elif estimate and not output:
        source.more_decisions.append(estimate)
        click.echo(estimate_audit(estimate, Collection(source, language=options["language"]).corpus))
    else:
        raise click.UsageError("Give -o to draw a sample, or --estimate once it is reviewed.")
