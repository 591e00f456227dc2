"""`entitag discover`: propose entities that the vocabulary lacks."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options
from entitag.cli.shared import OUTPUT_TABLE, force_option, language_option, note
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource

COLUMNS = ["name", "score", "entries", "spellings", "nearest", "passages"]


@click.command(cls=GroupedHelp)
@click.option(
    "-o", "--output", type=OUTPUT_TABLE, required=True, help="The table of proposed entities to write."
)
@click.option("--top", type=click.IntRange(min=1), default=100, help="The most proposals.")
@click.option(
    "--aliases", type=OUTPUT_TABLE, help="Also write the proposed aliases and merges to this table."
)
@corpus_options
@language_option
@force_option
def discover(
    source: CorpusSource, output: Path, top: int, aliases: Path | None, language: str, force: bool
) -> None:
    """Propose entities that CORPUS names and the vocabulary lacks."""
    from entitag.collection.collection import Collection
    from entitag.corpus.tables import write_table
    from entitag.proposals.finder import Proposal, discover
    from entitag.review.decided_names import dismissed_names

    def cells(proposal: Proposal) -> list[object]:
        passages = "\n".join(f"{passage.id}: {passage.text}" for passage in proposal.passages)
        return [
            proposal.name,
            round(proposal.score, 3),
            proposal.n_entries,
            proposal.spellings,
            proposal.nearest,
            passages,
        ]

    check_outputs([output, aliases], source.inputs, force)
    journal = Collection(source, language=language).journal
    dismissed = dismissed_names(journal.names.values())
    found = discover(journal.reviewed(), journal.vocabulary, top=top, language=language, dismissed=dismissed)
    write_table(output, COLUMNS, map(cells, found), force=force)
    note(f"Wrote {output}: {counted(len(found), 'name')}. Accept or dismiss them with `entitag review`.")
    same = [("merge", p) for p in found.duplicates] + [("alias", p) for p in found.aliases]
    if aliases:
        write_table(
            aliases,
            ["kind", "same_as", *COLUMNS],
            ([kind, p.same_as, *cells(p)] for kind, p in same),
            force=force,
        )
    if same:
        examples = ", ".join(f"{p.name!r} for {p.same_as!r}" for _, p in same[:3])
        note(
            f"Names that seem to mean a known entity: {len(same):,}, such as {examples}. "
            f"{aliases or '--aliases FILE'} lists them."
        )
