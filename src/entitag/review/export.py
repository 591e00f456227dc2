"""The user's own file again, with the reviewed tags in it."""

import codecs
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from entitag._util.files import StrPath
from entitag._util.outputs import check_outputs
from entitag.corpus import limits
from entitag.corpus.assembly import Assembly
from entitag.corpus.columns import KNOWN_COLUMNS, Columns, ReadOptions
from entitag.corpus.corpus import TAG_COLUMNS
from entitag.corpus.entry_ids import EntryIds
from entitag.corpus.formats import xlsx
from entitag.corpus.formats.delimited import Delimited, csv_dialect
from entitag.corpus.formats.interface import Record, Source
from entitag.corpus.formats.records import format_of
from entitag.corpus.formats.workbook import Workbook, chosen_sheet
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames
from entitag.corpus.reading import (
    ReadKeywords,
    file_names,
    join_parts,
    open_readers,
    source_paths,
    with_distinct_ids,
)
from entitag.corpus.spreadsheet import escape_active_formula
from entitag.corpus.tables import ABSENT, is_json, table_format, write_table
from entitag.corpus.tag_cells import tag_items
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.review.decided_names import with_decided_names
from entitag.review.decisions import Decision, standing
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog
from entitag.review.retagging import TagWriter
from entitag.review.suggestions_file import check_holds_no_decisions

_ALWAYS, _WHERE_USED = ("accepted", "rejected"), ("audited", "confirmed", "automatic")


class ChangedRow(NamedTuple):
    """A record, and the cells that the export gives it. A row that is added has no number."""

    record: Record
    changes: dict[str, Any]


def export_corpus(
    source: Any,
    output: StrPath,
    decisions: Iterable[Decision] | DecisionLog,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    changes: bool = False,
    force: bool = False,
    **options: Unpack[ReadKeywords],
) -> Journal:
    """Copy a corpus file with all its columns, adding the accepted tags and dropping the rejected ones.

    Two more columns, `tags_from_review` and `tags_rejected`, record the review. `read_corpus` reads them,
    so a model is never scored on its own suggestions, and never repeats a rejected one. Where they apply,
    `tags_audited` and `tags_confirmed` mark completed entries, and `tags_from_model` those accepted in bulk.

    Args:
        source: The corpus file, several with the same columns, or a data frame.
        output: A new CSV, TSV, JSON Lines, JSON or Excel file.
        decisions: From `read_decisions`.
        vocabulary: As for `read_corpus`.
        changes: Write only `id`, `added` and `removed`, for the entries whose tags change.
        force: Replace a file that is not entitag's own untouched output.
        **options: As for `read_corpus`.

    Returns:
        The decisions as they were matched to the entries. Its `lost` lists those that fit none.
    """
    table_format(output)
    check_holds_no_decisions(output)
    check_outputs([output], paths := source_paths(source), force)
    log = decisions if isinstance(decisions, DecisionLog) else DecisionLog(unrecorded=decisions)
    vocabulary = with_decided_names(as_vocabulary(vocabulary), standing(log.lines))
    files = _read_files(source, ReadOptions(**options), vocabulary)
    before = join_parts([file.part for file in files], vocabulary)
    journal = Journal(before, vocabulary, log, dict(zip(file_names(paths), paths, strict=True)))
    known = journal.reviewed().known()

    spelled = EntityNames.of(vocabulary).spellings(chain.from_iterable(before.tags), _all_tags(files))
    uris = {entity.name: entity.uri for entity in vocabulary if entity.uri}
    rows, by_id = [], dict(zip(before.ids, known, strict=True))
    if changes:
        changed = (
            row for file in files for row in file.differences(by_id, file.writer(spelled, uris, output))
        )
        write_table(output, ["id", "added", "removed"], changed, force=force)
        return journal
    used = [role for role in _WHERE_USED if any(getattr(entry, role) for entry in known)]
    for file in files:
        rows += file.changed_rows(by_id, file.writer(spelled, uris, output), used)
    header = list(
        dict.fromkeys(chain(*(file.part.reader.header for file in files), *(row.changes for row in rows)))
    )

    first = files[0].source
    if first and len(files) == 1 and first.extension == table_format(output) == ".xlsx":
        _copy_workbook(first, output, header, rows, force)
        return journal
    titles = header if is_json(output) else [name.rstrip() for name in header]
    cells = (row.record.cells | row.changes for row in rows)
    write_table(
        output,
        titles,
        ([row.get(name, ABSENT) for name in header] for row in cells),
        force=force,
        **_csv_style(first),
    )
    for dropped in filter(
        None, dict.fromkeys(format_of(file.source).beyond_values for file in files if file.source)
    ):
        warnings.warn(f"{output} has the values of the corpus, but not its {dropped}.", stacklevel=2)
    return journal


def export_name(source: Path) -> str:
    """A name for the export of a corpus file, in its own format if that can be written."""
    name = source.resolve().name.removesuffix(".gz")
    try:
        return f"{Path(name).stem}-reviewed{table_format(name)}"
    except InputError:
        return f"{Path(name).stem}-reviewed.csv"


@dataclass
class _File:
    source: Source | None
    part: Assembly
    records: Sequence[Record]
    layouts: Sequence[Columns]

    def writer(self, spelled: dict[str, str], uris: dict[str, str], output: StrPath) -> TagWriter:
        cells = (r.cells[name] for r, c in zip(self.records, self.layouts, strict=True) for name in c.tags)
        example = next((cell for cell in cells if tag_items(cell) or (isinstance(cell, str) and cell)), None)
        from_table = isinstance(self.source and format_of(self.source), Delimited | Workbook)
        return TagWriter(self.part, example, spelled, uris, is_json(output), from_table)

    def changed_rows(self, known: dict[str, Known], writer: TagWriter, used: list[str]) -> list[ChangedRow]:
        """Every row in its place, and then those that are added."""
        changed: list[ChangedRow] = []
        for rows in self.part.rows_of_entries:
            entry_id = self.part.entries[rows[0]].id
            for row, added in self._rows_of(rows, known[entry_id], writer):
                row.changes.update(self._review_cells(known[entry_id], writer, used))
                if self.part.file and (column := self.layouts[rows[0]].id):
                    row.changes[column] = entry_id
                changed.append(row._replace(record=row.record._replace(number=0)) if added else row)
        place = {record.place: at for at, record in enumerate(self.records)}
        return sorted(changed, key=lambda row: place[row.record.place])

    def differences(self, known: dict[str, Known], writer: TagWriter) -> Iterator[list[object]]:
        """The id, the added tags and the removed ones of each entry that changes. An alias is replaced."""
        for rows in self.part.rows_of_entries:
            entry_id = self.part.entries[rows[0]].id
            had = [
                tag
                for row in rows
                for tag in writer.as_written(self.records[row].cells, self.layouts[row].tags)
            ]
            now = known[entry_id].tags
            added, removed = (
                [tag for tag in now if tag not in had],
                [tag for tag in dict.fromkeys(had) if tag not in now],
            )
            if added or removed:
                yield [entry_id, writer.listing(added), writer.listing(removed)]

    def _rows_of(self, rows: list[int], known: Known, writer: TagWriter) -> Iterator[tuple[ChangedRow, bool]]:
        """An entry's rows, and whether each is added. A file with a row for each tag keeps that form."""
        one_each = len(self.part.rows_of_entries) < len(self.records) and self.part.has_single_tags
        columns = self.layouts[rows[0]].tags or self.part.reader.used("tags") or ["tags"]
        had = [writer.entities(self.records[row].cells, columns) for row in rows]
        new = [tag for tag in known.tags if not any(tag in tags for tags in had)]
        for row, tags in zip(rows, had, strict=True):
            wanted, record = [tag for tag in tags if tag in known.tags], self.records[row]
            while new and not (one_each and wanted):
                wanted.append(new.pop(0))
            is_same = wanted == tags and writer.to_json != writer.from_table and columns[0] in record.cells
            is_same = is_same and writer.as_written(record.cells, columns) == tags
            yield ChangedRow(record, {} if is_same else writer.retagged(record.cells, columns, wanted)), False
        for tag in new:
            yield ChangedRow(record, writer.retagged(record.cells, columns, [tag])), True

    def _review_cells(self, known: Known, writer: TagWriter, used: list[str]) -> dict[str, object]:
        cells: dict[str, object] = {}
        for role in (*_ALWAYS, *_WHERE_USED):
            own, value = self.part.reader.used(role), getattr(known, role)
            if own or role in _ALWAYS or role in used:
                mark = value if writer.to_json else "yes" if value else ""
                cells[own[0] if own else KNOWN_COLUMNS[role]] = (
                    writer.listing(value) if role in TAG_COLUMNS else mark
                )
        return cells


def _read_files(source: Any, options: ReadOptions, vocabulary: Vocabulary) -> list[_File]:
    files, ids, names = [], EntryIds(), EntityNames.of(vocabulary)
    for name, reader in open_readers(source, options, limits.CORPUS_BYTES):
        entries, records, layouts = zip(*reader, strict=True)
        part = Assembly(reader, list(with_distinct_ids(entries, ids, name)), names, name)
        files.append(_File(reader.source, part, records, layouts))
    for role in ("id", "texts", "tags"):
        used = {tuple(file.part.reader.used(role)) for file in files}
        if len(used - ({()} if role == "tags" else set())) > 1:
            raise InputError(f"These files have their {role} in different columns. Export each by itself.")
    if len({file.part.style for file in files if any(any(entry.tags) for entry in file.part.entries)}) > 1:
        raise InputError("These files write their tags in different ways. Export each by itself.")
    return files


def _all_tags(files: list[_File]) -> set[str]:
    return {
        tag for file in files for entry in file.part.entries for tag in file.part.entities_in(*entry.tags)
    }


def _copy_workbook(
    source: Source, output: StrPath, header: list[str], rows: list[ChangedRow], force: bool
) -> None:
    """Only the changed cells are written. New columns go after the last, and new rows below the table."""
    sheet, places = chosen_sheet(source), {name: place for place, name in enumerate(header)}
    texts = {(sheet.header_number, places[name]): name for name in header if name not in rows[0].record.cells}
    below = count(sheet.rows[-1][0] + 1)
    for record, changes in rows:
        number, cells = (record.number, changes) if record.number else (next(below), record.cells | changes)
        texts |= {
            (number, places[name]): str(cell)
            for name, cell in cells.items()
            if cell != (record.cells.get(name, "") if record.number else "")
        }
    xlsx.copy_with_cells(source.path, output, sheet.name, texts, force)


def _csv_style(source: Source | None) -> dict[str, Any]:
    """How to write CSV so that the program which wrote the source takes it back."""
    if not (source and isinstance(format_of(source), Delimited)):
        return {}
    with Path(source.path).open("rb") as file:
        marked = file.read(3) == codecs.BOM_UTF8 or codecs.lookup(source.encoding).name != "utf-8"
    return {
        "delimiter": csv_dialect(source)["delimiter"] if source.extension == ".csv" else ",",
        "byte_order_mark": marked,
        "escape": escape_active_formula,
    }
