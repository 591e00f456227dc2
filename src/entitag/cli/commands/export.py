"""`entitag export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.files import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.training import prepare, training_options
from entitag.cli.shared import OUTPUT_TABLE, note
from entitag.errors import InputError, OutputError
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource
    from entitag.review.decisions import Decision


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
@training_options
def export(output: Path, accept_above: float | None, changes: bool, **options: Any) -> None:
    """Write CORPUS with its reviewed tags to a new file.

    All other columns are kept. New ones, such as tags_from_review and tags_rejected, record the review.
    """
    from entitag.collection.source import log_feedback
    from entitag.review.export import export_corpus

    source: CorpusSource = options["source"]
    check_outputs([output], source.inputs)
    decisions, vocabulary = source.decisions, source.vocabulary(options["language"])
    if accept_above is None and not decisions and not any(entity.aliases for entity in vocabulary):
        raise InputError(
            f"There are no decisions on {source.arguments}. Make some with `entitag review`, name a "
            "filled-in suggestions file with --decisions, or use --accept-above."
        )
    unread = [] if accept_above is None else _accepted_unread(output, accept_above, options)
    log_feedback(
        export_corpus(
            source.paths, output, decisions + unread, vocabulary=vocabulary, changes=changes, **source.options
        )
    )
    _remember(source, unread)
    note(f"Wrote {output}.")
    if source.settings is None and (decisions or unread):
        note("To know these tags from your own even without the new columns, run `entitag init` once.")


def _accepted_unread(output: Path, least: float, options: dict[str, Any]) -> "list[Decision]":
    from entitag.review.export import accept_unread

    tagger, corpus = prepare(output, tags_the_rest=True, **options)
    decisions, n_wrong = accept_unread(tagger, corpus, least)
    expected = "" if tagger.unchecked_ else f" Expect about {n_wrong:,.0f} of them to be wrong."
    note(f"Accepted unread: {counted(len(decisions), 'tag')}.{expected}")
    return decisions


def _remember(source: "CorpusSource", unread: "list[Decision]") -> None:
    """Note which tags are the model's, so that they are known wherever they turn up."""
    noted = {decision.subject for decision in source.decisions if decision.via == "export"}
    try:
        if not source.ignore_log:
            source.logs.append([d._replace(via="export") for d in unread if d.subject not in noted])
    except OutputError as error:
        note(f"Only the export's column tags_from_model marks the model's tags, since {error}")
