"""The format of folders. Its parsers are imported on first use, so that reading a file loads none of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from entitag.corpus.formats.interface import Edit, Format, Record, Source


class FolderOfFiles(Format):
    """Text, Markdown, JSON and PDF files at any depth. An entry's id is its file's path in the folder."""

    name = "folder"
    beyond_values = "nested front matter"

    def recognises(self, source: Source) -> bool:
        return source.path.is_dir()

    def records(self, source: Source) -> Iterator[Record]:
        from entitag.corpus.formats.folder.contents import FolderContents
        from entitag.corpus.formats.folder.entries import folder_records

        return folder_records(FolderContents(source))

    def can_write(self, source: Source) -> bool:
        from entitag.corpus.formats.folder.contents import can_hold_tags

        return can_hold_tags(source.path)

    def changed_files(self, source: Source, edits: Sequence[Edit]) -> Iterator[tuple[Path, bytes]]:
        from entitag.corpus.formats.folder.contents import FolderContents
        from entitag.corpus.formats.folder.writing import FolderWriter

        return FolderWriter(FolderContents(source)).changed_files(edits)
