"""Exports that are a new table: another format than the corpus's, several files joined, or the changes."""

import codecs
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from entitag.corpus.formats.delimited import Delimited, csv_dialect
from entitag.corpus.formats.interface import Edit
from entitag.corpus.formats.lines import extension, opened
from entitag.corpus.nested import with_cells
from entitag.corpus.spreadsheet import escape_active_formula
from entitag.corpus.tables import ABSENT, is_json, write_table
from entitag.review.export.edits import Editor
from entitag.review.export.source_files import SourceFile


def write_converted(editors: Sequence[Editor], output: Path, force: bool) -> None:
    """Write the values of all records as one table, and warn of what a table cannot hold."""
    files = [editor.file for editor in editors]
    rows = [row for editor in editors for row in _rows(editor)]
    review_columns = chain.from_iterable(editor.review_columns.values() for editor in editors)
    own_columns = chain.from_iterable(file.part.reader.header for file in files)
    tags_columns = (name for file in files for name in file.tags_columns if any(name in row for row in rows))
    copies = {name for file in files for name in file.nested} if is_json(output) else set()
    header = [
        name for name in dict.fromkeys(chain(own_columns, tags_columns, review_columns)) if name not in copies
    ]
    titles = header if is_json(output) else [name.rstrip() for name in header]
    cells = ([row.get(name, ABSENT) for name in header] for row in rows)
    write_table(output, titles, cells, force=force, **_csv_style(files, output))
    for dropped in filter(None, dict.fromkeys(file.format.beyond_values for file in files)):
        warnings.warn(f"{output} has the values of the corpus, but not its {dropped}.", stacklevel=3)


def write_changes(editors: Sequence[Editor], output: Path, force: bool) -> None:
    """Write the id, the added tags and the removed ones of each entry that changes."""

    def rows(editor: Editor) -> Iterator[list[object]]:
        for entry_id, edits in editor.entries():
            changes = [change for edit in edits.values() for change in edit.tags]
            added = [change.new.text for change in changes if change.new]
            removed = list(dict.fromkeys(change.old for change in changes if change.old))
            if changes:
                yield [entry_id, editor.listing(added), editor.listing(removed)]

    write_table(output, ["id", "added", "removed"], chain.from_iterable(map(rows, editors)), force=force)


def _rows(editor: Editor) -> Iterator[dict[str, Any]]:
    file, edits = editor.file, {row: edit for _, own in editor.entries() for row, edit in own.items()}
    blank = {column: editor.blank(role) for role, column in editor.review_columns.items()}
    for row, (record, columns) in enumerate(zip(file.records, file.layouts, strict=True)):
        for changed in edits.get(row, Edit(record, {})).rows:
            cells = blank | with_cells(record.cells, changed, file.record(row)) | changed
            if file.part.file and columns.id:
                cells[columns.id] = file.part.entries[row].id
            if editor.has_lists != file.format.has_lists:
                listing = [*file.tags_columns, *editor.columns_of_names]
                cells |= {
                    name: editor.cells.converted(cells[name], editor.has_lists)
                    for name in listing
                    if name in cells
                }
            yield cells


def _csv_style(files: Sequence[SourceFile], output: Path) -> dict[str, Any]:
    """Return the `write_table` options that match the first file's delimiter and encoding."""
    if not (isinstance(files[0].format, Delimited) and (source := files[0].source)):
        return {}
    with opened(source.path, source.limit, "rb") as file:
        marked = file.read(3) == codecs.BOM_UTF8 or codecs.lookup(source.encoding).name != "utf-8"
    delimiter = csv_dialect(source)["delimiter"] if source.extension == ".csv" else ","
    is_joined = all(file.source and file.source.extension == extension(output) for file in files)
    escape = {"escape": escape_active_formula} if is_joined else {}
    return {"delimiter": delimiter, "byte_order_mark": marked, **escape}
