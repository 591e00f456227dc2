"""The entries of a folder, as records."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from entitag.corpus.cells import column_key
from entitag.corpus.column_names import TAGS_NAMES, is_tags_name
from entitag.corpus.formats.annif import listed_subjects
from entitag.corpus.formats.folder.contents import PDF, Document, FolderContents
from entitag.corpus.formats.folder.pdf import Pdf, read_pdfs
from entitag.corpus.formats.interface import Record
from entitag.corpus.formats.json_files import parse_json
from entitag.corpus.formats.lines import extension
from entitag.corpus.formats.notes.note import Note
from entitag.corpus.tag_cells import written_tags
from entitag.errors import InputError
from entitag.terminal import first_few

SUBJECTS = "subjects"
N_NAMED = 50


def folder_records(folder: FolderContents) -> Iterator[Record]:
    """A record for each document that has an entry. A warning tells of the other files."""
    root, skipped = folder.source.path, list(folder.others)
    pdfs = read_pdfs([document.path for document in folder.documents if extension(document.path) == PDF])
    entries: list[tuple[Document, dict[str, Any]]] = []
    for document in folder.documents:
        pdf = pdfs.get(document.path, Pdf())
        cells = _cells(folder, document, pdf)
        if document.json == document.path and not any(map(folder.source.columns.is_known, cells)):
            skipped.append(document.path)
        elif not pdf.fault:
            entries.append((document, cells))
    faults = _faults(root, pdfs)
    if not entries:
        raise InputError(
            " ".join([f"{root}: this folder has no .txt, .md, .json or .pdf file with an entry.", *faults])
        )
    for kind, paths in (("templates", folder.templates), ("files that are no entry", skipped)):
        if paths:
            faults.append(f"{root}: {kind} were skipped: {len(paths):,}, such as {min(paths).name}.")
    for fault in faults:
        warnings.warn(fault, stacklevel=2)

    names = dict.fromkeys(name for _, cells in entries for name in cells)
    column = inline_column(names, folder.source.named.get("tags_column", ()))
    has_tags = column in names or any(document.note and document.note.inline_tags for document, _ in entries)
    for document, cells in entries:
        if document.note and document.note.inline_tags:
            try:
                cells[column] = _with_inline_tags(cells.get(column), column, document.note)
            except InputError as error:
                raise InputError(f"{document.path}: {error}") from error
        elif not has_tags and document.path in pdfs:
            keywords = map(str.strip, re.split("[,;]", pdfs[document.path].keywords))
            cells["keywords"] = list(filter(None, keywords))
    # All entries get all columns, so that the same one holds the tags of each.
    columns = dict.fromkeys(["id", *(name for _, cells in entries for name in cells)])
    untitled = {own.path for own, cells in entries if not cells.get("title") and _needs_title(folder, own)}
    for document, cells in entries:
        path, own = document.path, columns | ({"title": None} if untitled else {}) | cells
        own["id"] = cells.get("document_id") or path.relative_to(root).as_posix()
        if path in untitled:
            own["title"] = Path(path.name.removesuffix(".gz")).stem
        yield Record(str(path), own, supplied=("title",) if path in untitled else ())


def inline_column(names: Iterable[str], named: Sequence[str]) -> str:
    """Choose the column for inline tags: the usual tags column among `names`, or `tags` if any is `named`."""
    by_key = {} if named else {column_key(name): name for name in names}
    return next((by_key[key] for key in map(column_key, chain(*TAGS_NAMES)) if key in by_key), "tags")


def _with_inline_tags(cell: object, column: str, note: Note) -> list[str]:
    """Return the tags in a cell of any shape, followed by those in the note's body."""
    if isinstance(tags := written_tags(cell), str):
        tags = tuple(tags[start:end] for start, end in note.front.dialect.spans(column, tags))
    return list(dict.fromkeys([*tags, *note.inline_tags]))


def _cells(folder: FolderContents, document: Document, pdf: Pdf) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    if document.note:
        # The text is called `body`, since a column named `text` would be read without the title.
        cells = _with_body(document.note.fields | {"text": document.note.prose})
    elif pdf.text:
        cells = {"body": pdf.text}
    if document.subject_list:
        cells[SUBJECTS] = listed_subjects(folder.text(document.subject_list))
    return cells | (_json_fields(folder, document.json) | cells if document.json else {})


def _json_fields(folder: FolderContents, path: Path) -> dict[str, Any]:
    """Read the fields of a JSON file, and those of Annif's `metadata` that would not be taken for tags."""
    text = folder.text(path)
    fields = parse_json(text, path) if text.strip() else {}
    if not isinstance(fields, dict):
        return {}
    metadata = fields.pop("metadata", None)
    named = set(map(column_key, chain(*folder.source.named.values())))
    lifted = {
        name: cell
        for name, cell in (metadata.items() if isinstance(metadata, dict) else ())
        if column_key(name) in named or not is_tags_name(name)
    }
    return _with_body(lifted | fields)


def _with_body(fields: dict[str, Any]) -> dict[str, Any]:
    return {"body" if name == "text" else name: value for name, value in fields.items()}


def _needs_title(folder: FolderContents, document: Document) -> bool:
    """Whether a file's name is the only title that it has. In Annif's corpora, names are mere ids."""
    is_note = document.json != document.path and not folder.has_side_files
    return is_note and not (document.note and document.note.has_heading)


def _faults(root: Path, pdfs: dict[Path, Pdf]) -> list[str]:
    """A message for each reason that some PDFs were skipped, which names them."""
    by_fault = defaultdict(list)
    for path, pdf in pdfs.items():
        if pdf.fault:
            by_fault[pdf.fault].append(path.relative_to(root).as_posix())
    return [
        f"{root}: PDFs were skipped ({fault}): {first_few(names, N_NAMED)}."
        for fault, names in by_fault.items()
    ]
