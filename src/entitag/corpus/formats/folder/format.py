"""The format of folders."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from entitag.corpus.formats.folder.contents import JSON, SUBJECT_LISTS, TEXTS, FolderContents, visible_files
from entitag.corpus.formats.folder.entries import folder_records
from entitag.corpus.formats.interface import Edit, Format, Record, Source
from entitag.corpus.formats.lines import extension


class FolderOfFiles(Format):
    """Text, Markdown, JSON and PDF files at any depth. An entry's id is its file's path in the folder."""

    name = "folder"
    beyond_values = "nested front matter"

    def recognises(self, source: Source) -> bool:
        return source.path.is_dir()

    def records(self, source: Source) -> Iterator[Record]:
        return folder_records(FolderContents(source))

    def can_write(self, source: Source) -> bool:
        """PDFs are only read, so a folder needs some other file that can take tags."""
        return any(extension(path) in (*TEXTS, JSON, *SUBJECT_LISTS) for path in visible_files(source.path))

    def changed_files(self, source: Source, edits: Sequence[Edit]) -> Iterator[tuple[Path, bytes]]:
        from entitag.corpus.formats.folder.writing import FolderWriter

        return FolderWriter(FolderContents(source)).changed_files(edits)
