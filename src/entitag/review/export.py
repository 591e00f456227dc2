"""The user's own file again, with the reviewed tags in it."""

import codecs
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from entitag.corpus.columns import ACCEPTED, AUDITED, REJECTED, ReadOptions
from entitag.corpus.entry_reader import EntryReader
from entitag.corpus.grids import csv_dialect
from entitag.corpus.lines import extension, read_lines
from entitag.corpus.reading import collect_entries
from entitag.corpus.records import DELIMITED
from entitag.corpus.spreadsheet import as_harmless
from entitag.corpus.tables import is_json, table_format, write_table
from entitag.corpus.tag_cells import as_list, join_names
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.files import StrPath, check_outputs
from entitag.review.decisions import Decision
from entitag.review.feedback import Feedback
from entitag.review.suggestions_file import check_replaceable


def export_corpus(
    source: StrPath,
    output: StrPath,
    decisions: Iterable[Decision],
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    **options: Any,
) -> Feedback:
    """Copy a corpus file with all its columns, adding the accepted tags and dropping the rejected ones.

    Two more columns, `tags_from_review` and `tags_rejected`, record the review. `read_corpus` reads them,
    so a model is never scored on its own suggestions, and never repeats a rejected one. After an
    audit, `tags_audited` marks its entries.

    Args:
        source: The corpus file.
        output: A new CSV, TSV, JSON Lines, JSON or Excel file.
        decisions: From `read_decisions`.
        vocabulary: As for `read_corpus`.
        **options: As for `read_corpus`.

    Returns:
        The decisions as they were matched to the entries.
    """
    table_format(output)
    check_outputs([output], [source])
    check_replaceable(output)
    settings, vocabulary = ReadOptions(**options), as_vocabulary(vocabulary)
    reader = EntryReader(source, settings, vocabulary, streaming=False)
    entries, records, layouts = zip(*reader, strict=True)
    before = collect_entries(list(entries))
    feedback = Feedback(decisions, [before])
    after = feedback.apply(before).known()

    tags_column = next((c.tags for c in layouts if c.tags), "tags")
    accepted_column = next((c.accepted for c in layouts if c.accepted), ACCEPTED)
    rejected_column = next((c.rejected for c in layouts if c.rejected), REJECTED)
    header = list(reader.header | dict.fromkeys([tags_column, accepted_column, rejected_column]))
    audited_column = next((c.audited for c in layouts if c.audited), AUDITED)
    if audited_column not in header and any(entry.audited for entry in after):
        header.append(audited_column)

    # New tags are written as the file writes its own: as lists or joined, and by URI or by name.
    written = [cell for record in records if (cell := record.cells.get(tags_column)) is not None]
    as_lists = any(as_list(cell) is not None for cell in written)
    uris = {e.name: e.uri for e in vocabulary if e.uri} if reader.tags.found_uris else {}

    def as_cell(names: list[str]) -> object:
        names = [uris.get(name, name) for name in names]
        if is_json(output) and (as_lists or not is_json(source)):
            return names
        if as_lists and not is_json(source):
            return json.dumps(names, ensure_ascii=False)
        return join_names(names, reader.tags.separator)

    def rows() -> Iterator[list[object]]:
        for row, (record, columns) in enumerate(zip(records, layouts, strict=True)):
            cells = dict(record.cells)
            if after[row].tags != before.tags[row] or is_json(output) != is_json(source):
                cells[columns.tags or tags_column] = as_cell(after[row].tags)
            cells[accepted_column] = as_cell(after[row].accepted)
            cells[rejected_column] = as_cell(after[row].rejected)
            cells[audited_column] = (
                after[row].audited if is_json(output) else "yes" if after[row].audited else ""
            )
            yield [cells.get(name) for name in header]

    titles = header if is_json(output) else [name.rstrip() for name in header]
    write_table(output, titles, rows(), **_csv_style(Path(source), settings))
    return feedback


def _csv_style(source: Path, settings: ReadOptions) -> dict[str, Any]:
    """How to write CSV so that the program which wrote the source takes it back."""
    if extension(source) not in DELIMITED:
        return {}
    lines = read_lines(source, settings.encoding, float("inf"))
    delimiter = csv_dialect(source, lines, settings.header_names)["delimiter"]
    with source.open("rb") as file:
        marked = file.read(3) == codecs.BOM_UTF8 or codecs.lookup(settings.encoding).name != "utf-8"
    return {
        "delimiter": delimiter if extension(source) == ".csv" else ",",
        "byte_order_mark": marked,
        "escape": as_harmless,
    }
