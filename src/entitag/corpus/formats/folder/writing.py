"""The new content of the files of a folder whose tags change."""

import gzip
import io
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from entitag.corpus.formats.folder.contents import JSON, Document, FolderContents, cause_of
from entitag.corpus.formats.folder.entries import N_NAMED, SUBJECTS, inline_column
from entitag.corpus.formats.folder.side_files import SubjectLists
from entitag.corpus.formats.interface import Edit, TagChange
from entitag.corpus.formats.json_splicing import DECODER, JsonStyle
from entitag.corpus.formats.lines import extension, is_gzipped
from entitag.corpus.formats.notes.retagging import FieldStyle, retagged
from entitag.corpus.formats.splicing import line_parts, raw_lines, write_text
from entitag.errors import InputError, option
from entitag.terminal import first_few


class FolderWriter:
    """Puts each change where the entry has its tags, or else where the folder's other entries have theirs."""

    def __init__(self, folder: FolderContents) -> None:
        self._folder, self._lists = folder, SubjectLists(folder)
        notes = [document.note for document in folder.documents if document.note]
        self._style = cache(lambda column: FieldStyle.of(notes, column))
        self._texts: dict[Path, str] = {}

    def changed_files(self, edits: Sequence[Edit]) -> Iterator[tuple[Path, bytes]]:
        """The path within the folder and the content of each file that these edits change."""
        root, unwritten = self._folder.source.path, []
        documents = {str(document.path): document for document in self._folder.documents}
        for edit in edits:
            if not (document := documents.get(edit.record.place)):
                raise InputError(f"{edit.record.place} was changed while it was read. Export it again.")
            for column in dict.fromkeys(change.column for change in edit.tags):
                changes = [change for change in edit.tags if change.column == column]
                if not self._change(document, edit, changes):
                    unwritten.append(document.path.name)
            yield from ((path.relative_to(root), self._encoded(path)) for path in self._texts)
            self._texts.clear()
        if unwritten:
            warnings.warn(
                f"PDFs can be read, but not written, so the tags of these stay in the decisions file only: "
                f"{first_few(unwritten, N_NAMED)}. Export to a .csv file, or use {option('changes', True)}.",
                stacklevel=2,
            )

    def _change(self, document: Document, edit: Edit, changes: list[TagChange]) -> bool:
        """Make the changes of one column, and return whether the document has a place for them."""
        column, note = changes[0].column, document.note
        in_note = note and (column in note.fields or any(c.old in note.inline_tags for c in changes))
        side = document.subject_list if column == SUBJECTS else None
        if not side and not in_note:
            side = document.json or (self._lists.new_path(document) if self._folder.has_side_files else None)
        if side and extension(side) == JSON:
            self._texts[side] = _with_field(self._text(side), column, edit.cells[column])
        elif side and column == SUBJECTS:
            self._texts[side] = self._lists.changed(self._text(side), changes)
        elif note:
            named = self._folder.source.named.get("tags_column", ())
            self._retag(document.path, changes, with_inline=column == inline_column(edit.record.cells, named))
        else:
            return False
        return True

    def _retag(self, path: Path, changes: list[TagChange], with_inline: bool) -> None:
        """Edit a note with `\\n` for its line breaks, unless it mixes several kinds."""
        text = self._text(path)
        newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        newline = newline if text.replace(newline, "\n").replace("\n", newline) == text else "\n"
        note = self._folder.parsed(path, text.replace(newline, "\n"))
        try:
            note = retagged(note, changes, self._style(changes[0].column), with_inline)
        except (ValueError, LookupError, TypeError) as error:
            names = [change.new.text if change.new else change.old for change in changes]
            raise InputError(
                f"{path}: the tags {names} cannot be changed in this note ({cause_of(error)}). Write its "
                "tags as a plain list, or export to a table."
            ) from error
        self._texts[path] = note.text.replace("\n", newline)

    def _text(self, path: Path) -> str:
        """A file's exact text, with the changes so far. That of a new file is empty."""
        if path not in self._texts and path.exists():
            return "".join(raw_lines(self._folder.of(path)))
        return self._texts.get(path, "")

    def _encoded(self, path: Path) -> bytes:
        source = self._folder.of(path if path.exists() else self._folder.documents[0].path)
        write_text(source, [self._texts[path]], content := io.BytesIO())
        return gzip.compress(content.getvalue(), mtime=0) if is_gzipped(path) else content.getvalue()


def _with_field(text: str, name: str, value: Any) -> str:
    """JSON text with a field set, also where the field stands in Annif's `metadata`."""
    mark = line_parts(text)[0]
    text = text.removeprefix(mark) if text.removeprefix(mark).strip() else "{}\n"
    fields = DECODER.decode(text)
    is_nested = name not in fields and isinstance(fields.get("metadata"), dict) and name in fields["metadata"]
    (fields["metadata"] if is_nested else fields)[name] = value
    return mark + JsonStyle.of([text]).spliced(text, fields)
