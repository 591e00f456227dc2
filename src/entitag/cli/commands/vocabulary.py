"""`entitag vocabulary`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag._util.files import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.shared import OUTPUT_FILE, language_option, note
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource


@click.command(cls=GroupedHelp)
@click.option(
    "-o", "--output", type=OUTPUT_FILE, required=True, help="A new table, or SKOS: .ttl, .nt or .rdf."
)
@corpus_options
@language_option
def vocabulary(source: "CorpusSource", output: Path, language: str) -> None:
    """Write all entities of CORPUS, with the names that review has added and merged."""
    from entitag.corpus.vocabulary_writing import vocabulary_format, write_vocabulary

    vocabulary_format(output)
    check_outputs([output], source.inputs)
    entities = source.vocabulary(language).with_tags(source.read(language, require_tags=False).tags)
    write_vocabulary(entities, output, language)
    note(f"Wrote {output}: {counted(len(entities), 'entity', 'entities')}.")
