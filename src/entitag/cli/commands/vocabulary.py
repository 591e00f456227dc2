"""`entitag vocabulary`: write a collection's entities to a file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.shared import OUTPUT_FILE, force_option, language_option, note
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource


@click.command(cls=GroupedHelp)
@click.option(
    "-o", "--output", type=OUTPUT_FILE, required=True, help="A new table, or SKOS: .ttl, .nt or .rdf."
)
@corpus_options
@language_option
@force_option
def vocabulary(source: CorpusSource, output: Path, language: str, force: bool) -> None:
    """Write all entities of CORPUS, with the names that review has added and merged."""
    from entitag.collection.collection import Collection
    from entitag.corpus.vocabulary_writing import vocabulary_format, write_vocabulary

    vocabulary_format(output)
    check_outputs([output], source.inputs, force)
    entities = Collection(source, language=language).vocabulary
    write_vocabulary(entities, output, language, force=force)
    note(f"Wrote {output}: {counted(len(entities), 'entity', 'entities')}.")
