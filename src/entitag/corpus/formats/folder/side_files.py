"""Changing the subjects in the files that Annif keeps beside each text."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from entitag.corpus.cells import URI
from entitag.corpus.formats.folder.contents import JSON, Document, FolderContents
from entitag.corpus.formats.interface import NewTag, TagChange
from entitag.corpus.formats.splicing import line_parts, newline_of
from entitag.corpus.naming import EntityNames


class SubjectLists:
    """Writes `.tsv` and `.key` files like those of a folder. A line has a `<URI>`, a label, or both."""

    def __init__(self, folder: FolderContents) -> None:
        self._folder, self._names = folder, EntityNames.of(folder.source.vocabulary)
        self._paths = [document.subject_list for document in folder.documents if document.subject_list]

    def new_path(self, document: Document) -> Path:
        """Return the path for a document's new side file, with the extension that most side files have."""
        return document.path.with_suffix(self._usual_suffix)

    def changed(self, text: str, changes: Sequence[TagChange]) -> str:
        """A file's text after some changes."""
        mark = line_parts(text)[0]
        lines = [line_parts(line)[1:] for line in text.removeprefix(mark).splitlines(keepends=True)]
        newline = next((ending for _, ending in lines if ending), "") or newline_of(
            self._folder.of(self._paths[0])
        )
        model = next((content for content, _ in lines if content.strip()), "") or self._rows[0]
        replacing = {change.old: change.new for change in changes}
        kept = []
        for content, ending in lines:
            tag = content.strip().partition("\t")[0]
            if tag not in replacing:
                kept.append(content + (ending or newline))
            elif new := replacing[tag]:
                kept.append(self._line(new, model) + (ending or newline))
        kept += [self._line(new, model) + newline for _, old, new in changes if old is None and new]
        is_open = bool(lines) and not lines[-1][1]
        return mark + "".join(kept).removesuffix(newline if is_open else "")

    def _line(self, tag: NewTag, model: str) -> str:
        """Write a tag as a line with the same cells as the line `model`: a URI, a label or a notation."""
        cells, entity = model.strip().split("\t"), tag.entity
        uri = tag.text if URI.fullmatch(tag.text) else entity.uri
        if not URI.fullmatch(cells[0].strip("<>")) or not uri:
            return entity.label if entity.uri == tag.text else tag.text
        first = f"<{uri}>" if cells[0].startswith("<") else uri
        if len(cells) == 1 or first in self._by_uri or not entity.uri:
            return "\t".join(self._by_uri.get(first, [first])[: len(cells)])
        label = entity.label_in(self._language) if self._language else entity.label
        return "\t".join([first, label, entity.notation][: len(cells)]).rstrip("\t")

    @cached_property
    def _rows(self) -> list[str]:
        lines = (line.strip() for path in self._paths for line in self._folder.text(path).splitlines())
        return list(dict.fromkeys(filter(None, lines))) or ["<urn:a>\tlabel"]

    @cached_property
    def _by_uri(self) -> dict[str, list[str]]:
        return {cells[0]: cells for row in self._rows if len(cells := row.split("\t")) > 1}

    @cached_property
    def _language(self) -> str | None:
        return self._names.commonest_language(cells[1] for cells in self._by_uri.values())

    @cached_property
    def _usual_suffix(self) -> str:
        beside = (own.subject_list or own.json for own in self._folder.documents if own.json != own.path)
        suffixes = Counter(path.suffix for path in beside if path)
        return suffixes.most_common(1)[0][0] if suffixes else JSON
