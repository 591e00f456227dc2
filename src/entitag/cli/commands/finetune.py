"""`entitag finetune`: tune an embedder on a corpus's tags."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.shared import language_option, note, seed_option

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource


@click.command(cls=GroupedHelp)
@corpus_options
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="A new folder for the tuned model."
)
@click.option(
    "--base",
    metavar="MODEL",
    show_default="MiniLM, multilingual outside English",
    help="The sentence-transformers model to start from: a folder, or a repository on the model hub.",
)
@click.option(
    "--epochs", type=click.IntRange(min=1), show_default="3", help="The most passes over the entries."
)
@click.option(
    "--learning-rate",
    type=click.FloatRange(min=0, min_open=True),
    show_default="0.0002",
    help="Models larger than MiniLM need a lower one.",
)
@language_option
@seed_option
def finetune(source: CorpusSource, output: Path, language: str, seed: int, **options: Any) -> None:
    """Fine-tune an embedder on the tagged entries of CORPUS. To see if it pays, use `evaluate --finetune`."""
    import entitag

    journal = entitag.Collection(source, require_tags=True, language=language).journal
    tuning = entitag.finetune(
        journal.reviewed(),
        output,
        vocabulary=journal.vocabulary,
        language=language,
        random_state=seed,
        **{name: value for name, value in options.items() if value is not None},
    )
    click.echo(
        f"Ranking entities by name for held-out entries, map_entry went from {tuning.before:.3f} to "
        f"{tuning.after:.3f}{'' if tuning.after > tuning.before else ', so keep to the base model'}."
    )
    note(f"Wrote {output}. Use it with: --embedder {shlex.quote(str(output.resolve()))}")
