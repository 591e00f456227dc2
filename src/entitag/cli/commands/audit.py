"""`entitag audit`: the real precision and recall on the untagged entries."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import INPUT_FILE, OUTPUT_TABLE, force_option, note
from entitag.errors import OutputError
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.collection.collection import Collection


@click.command(cls=GroupedHelp)
@click.option("-o", "--output", type=OUTPUT_TABLE, help="Write a random sample here, to review.")
@click.option(
    "--spot-check",
    is_flag=True,
    help="Sample single suggestions, to answer yes or no, and not whole entries.",
)
@click.option(
    "--sample-size",
    type=click.IntRange(min=1),
    show_default="60 suggestions, or 100 entries",
    help="How many.",
)
@click.option("--new", is_flag=True, help="Draw a new spot check, and do not go on with the last.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The lowest probability of a new spot check, or of the precision that is shown.",
)
@click.option("--estimate", type=INPUT_FILE, help="Show the figures with this reviewed sample's answers.")
@click.option("--end", is_flag=True, help="End the open audit. Its figures are kept.")
@force_option
@training_options
def audit(
    output: Path | None,
    spot_check: bool,
    sample_size: int | None,
    new: bool,
    threshold: float | None,
    estimate: Path | None,
    end: bool,
    force: bool,
    **options: Any,
) -> None:
    """Measure the suggestions for the untagged entries of CORPUS, by reviewing a random sample.

    Start with --spot-check, which is quick and gives the precision. A sample of whole entries also gives the
    recall. Without -o, the figures of all samples so far are shown.
    """
    from entitag.collection.collection import Collection

    source = options["source"]
    if (output and (estimate or end)) or (not output and (spot_check or new or sample_size)):
        raise click.UsageError("Give -o to draw a sample, or leave it out to see the figures.")
    if output is None:
        source.more_decisions += [estimate] if estimate else []
        _show_figures(Collection(source, language=options["language"]), threshold, estimate, end)
        return
    if not spot_check and (new or threshold is not None):
        raise click.UsageError("With -o, --new and --threshold need --spot-check.")
    check_outputs([output], [*source.inputs, options["vectors"]], force)
    collection = open_for_fitting(tags_the_rest=spot_check, **options)
    corpus, file = source.arguments, shlex.quote(str(output))
    if spot_check:
        size = _write_spot_check(collection, output, sample_size, new, threshold, force)
        note(f"Wrote {output}: {counted(size, 'suggestion')}. Answer them from the top, and then run:")
        note(f"  entitag review {corpus} {file} --import\n  entitag audit {corpus}")
    else:
        size = _write_entries(collection, output, sample_size, options["seed"], force)
        note(f"Wrote {output}: {counted(size, 'entry', 'entries')}. Next, with the same reading options:")
        note(f"  entitag review {corpus} {file}\n  entitag audit {corpus} --estimate {file}")


def _write_spot_check(
    collection: Collection, output: Path, size: int | None, new: bool, threshold: float | None, force: bool
) -> int:
    from entitag.review.spot_check import SIZE
    from entitag.review.suggestions_file import write_entry_suggestions

    table, journal = collection.spot_check(size or SIZE, threshold=threshold, new=new), collection.journal
    rows = ((journal.finder.ref(journal.positions[found[0].id]), found) for found in table)
    return write_entry_suggestions(output, rows, journal.vocabulary, force)


def _write_entries(collection: Collection, output: Path, size: int | None, seed: int, force: bool) -> int:
    from entitag.review.audit import SAMPLE_SIZE, write_audit
    from entitag.review.audits import keep_audit

    size = write_audit(output, collection.fit(), collection.corpus, size or SAMPLE_SIZE, seed, force=force)
    try:
        keep_audit(collection.journal, output)
    except OutputError as error:
        note(f"Keep {output}, which is the only copy of this sample, since {error}")
    return size


def _show_figures(collection: Collection, threshold: float | None, estimate: Path | None, end: bool) -> None:
    from entitag.review.audit import estimate_audit, is_audit
    from entitag.review.audits import audits, end_audit
    from entitag.review.spot_check import SpotCheck

    journal = collection.journal
    if estimate and is_audit(estimate):
        click.echo(estimate_audit(estimate, collection.corpus, journal.entities))
        return
    if end:
        end_audit(journal)
    if SpotCheck.latest(journal) or not audits(journal):
        click.echo(f"Precision of the suggestions for untagged entries: {collection.precision(threshold)}.")
    for number, kept in enumerate(audits(journal), 1):
        figures = kept.result(journal) or "no entry is finished."
        click.echo(f"Audit {number}{', ended' if kept.is_ended else ''}: {figures}")
