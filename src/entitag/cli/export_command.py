"""`entitag export`."""

from pathlib import Path

import click

from entitag.cli.corpus_options import CorpusSource, corpus_options, note_feedback
from entitag.cli.shared import OUTPUT_FILE, language_option, note
from entitag.errors import InputError
from entitag.files import check_outputs


@click.command()
@click.option(
    "-o", "--output", type=OUTPUT_FILE, required=True, help="A new .csv, .tsv, .xlsx, .jsonl or .json file."
)
@corpus_options
@language_option
def export(source: CorpusSource, output: Path, language: str) -> None:
    """Write the corpus with its reviewed tags to a new file.

    All other columns are kept. Two new ones, tags_from_review and tags_rejected, record the review.
    """
    from entitag.review.export import export_corpus

    check_outputs([output], source.inputs)
    if not (decisions := source.decisions):
        raise InputError(
            f"There are no decisions on {source.arguments}. Make some with `entitag review`, or name a "
            "filled-in "
            "suggestions file with --decisions."
        )
    vocabulary = source.vocabulary(language)
    note_feedback(export_corpus(source.paths, output, decisions, vocabulary=vocabulary, **source.options))
    note(f"Wrote {output}.")
