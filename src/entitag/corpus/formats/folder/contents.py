"""Sorting the files of a folder into entries, their side files, templates and attachments."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from entitag.corpus import limits
from entitag.corpus.cells import clean_name
from entitag.corpus.formats.interface import Source
from entitag.corpus.formats.lines import extension
from entitag.corpus.formats.notes.front_matter import Dialect
from entitag.corpus.formats.notes.note import Note, has_template_code
from entitag.errors import InputError

MARKDOWN = (".md", ".markdown")
TEXTS, JSON, PDF = (".txt", *MARKDOWN), ".json", ".pdf"
SUBJECT_LISTS = (".tsv", ".key")  # in the order that Annif prefers them
_TEMPLATES = re.compile(r"[\W\d_]*templates", re.IGNORECASE)
_JEKYLL_POST = re.compile(r"\d{4}-\d\d-\d\d-\S+")
_LINK = re.compile(r"\[\[([^\[\]|#\n]+)|\]\(<?([^()<>#\"\n]+)")


@dataclass
class Document:
    """The files of one entry.

    Attributes:
        path: Its text, JSON or PDF file.
        note: What a text file holds.
        subject_list: Annif's `.tsv` or `.key` file beside it.
        json: The JSON file with its fields, which may be `path` itself.
    """

    path: Path
    note: Note | None = None
    subject_list: Path | None = None
    json: Path | None = None


@dataclass
class FolderContents:
    """The visible files of a folder, at any depth.

    Attributes:
        documents: Its notes, then its JSON files, then its PDFs. The last two may turn out to be no entries.
        templates: The notes that are templates for other notes.
        others: The files that belong to no document.
    """

    source: Source
    documents: list[Document] = field(default_factory=list)
    templates: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        size = sum(path.stat().st_size for path in self._files if extension(path) in (*TEXTS, JSON))
        limits.check_size(size, limits.CORPUS_BYTES, f"{self.source.path}: the folder", "bytes")
        for path in self._of_kind(*TEXTS):
            if note := self._note_unless_template(path):
                self.documents.append(self._with_side_files(Document(path, note)))
            else:
                self.templates.append(path)
        pdfs = [self._with_side_files(Document(path)) for path in self._pdfs()]
        taken = {document.json for document in [*self.documents, *pdfs]}
        self.documents += [Document(path, json=path) for path in self._of_kind(JSON) if path not in taken]
        self.documents += pdfs
        used = {*self.templates, *(p for own in self.documents for p in (own.path, own.json))}
        used |= {
            self._beside(own.path, kind)
            for own in self.documents
            if own.subject_list
            for kind in SUBJECT_LISTS
        }
        self.others = [path for path in self._files if path not in used]

    @cached_property
    def has_side_files(self) -> bool:
        """Whether most of its tags stand beside the texts, as in Annif's corpora, and not in them."""
        beside = sum(bool(own.subject_list or own.json) for own in self.documents if own.json != own.path)
        return beside > sum(bool(own.note and own.note.closing) for own in self.documents)

    def of(self, path: Path) -> Source:
        """Return the `Source` for one of its files, which has the folder's options."""
        return replace(self.source, path=path, limit=limits.LINE_CHARACTERS)

    def text(self, path: Path) -> str:
        """The text of one of its files."""
        return "".join(self.of(path).lines())

    def parsed(self, path: Path, text: str) -> Note:
        """Parse a file's text as a note, in the dialect of the tool that the folder belongs to."""
        # Jekyll wants a date in the name of each post. A vault's daily notes may have one too.
        is_post = bool(_JEKYLL_POST.fullmatch(path.stem)) and not self._has(".obsidian")
        is_site = self._has("_config.yml") or not {"_posts", "_drafts"}.isdisjoint(path.absolute().parts[-3:])
        dialect = Dialect(
            self.source.named.get("tags_column", ()), self.source.separators, is_post or is_site
        )
        try:
            return Note(text, dialect, has_inline_tags=extension(path) in MARKDOWN and not is_site)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: the front matter cannot be read ({cause_of(error)}).") from error

    def _note_unless_template(self, path: Path) -> Note | None:
        folders = path.relative_to(self.source.path).parents
        if any(
            _TEMPLATES.fullmatch(own.name) or own.as_posix() == self._obsidians_templates for own in folders
        ):
            return None
        text = self.text(path)
        try:
            note = self.parsed(path, text)
        except InputError:
            if has_template_code(text):
                return None
            raise
        return None if note.is_template else note

    @cached_property
    def _obsidians_templates(self) -> str:
        """The folder that a vault's settings name for templates, if any."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads((self.source.path / ".obsidian/templates.json").read_bytes())["folder"])
        return ""

    def _pdfs(self) -> list[Path]:
        """The PDFs that no note links to as its attachment, and that have no text file of the same name."""
        if not (pdfs := [path for path in self._of_kind(PDF) if not self._beside(path, *TEXTS)]):
            return []
        links = (_LINK.findall(document.note.text) for document in self.documents if document.note)
        targets = (unquote(one or other) for own in links for one, other in own)
        linked = {clean_name(target.rpartition("/")[2]) for target in targets if "://" not in target}
        return [path for path in pdfs if clean_name(path.name) not in linked]

    def _with_side_files(self, document: Document) -> Document:
        path = document.path
        return replace(
            document, subject_list=self._beside(path, *SUBJECT_LISTS), json=self._beside(path, JSON)
        )

    def _beside(self, path: Path, *kinds: str) -> Path | None:
        """Find the file that has the same name as `path` but one of these extensions, tried in order."""
        stem = path.with_suffix("")
        return next(filter(None, (self._by_stem.get((stem, kind)) for kind in kinds)), None)

    def _of_kind(self, *kinds: str) -> list[Path]:
        return [path for path in self._files if extension(path) in kinds]

    def _has(self, name: str) -> bool:
        return name in self._top_names

    @cached_property
    def _top_names(self) -> set[str]:
        return {path.name for path in self.source.path.iterdir()}

    @cached_property
    def _by_stem(self) -> dict[tuple[Path, str], Path]:
        return {(path.with_suffix(""), extension(path)): path for path in self._files}

    @cached_property
    def _files(self) -> list[Path]:
        return _visible_files(self.source.path)


def can_hold_tags(folder: Path) -> bool:
    """Whether a folder has a file that tags can be written to. PDFs are only read."""
    return any(extension(path) in (*TEXTS, JSON, *SUBJECT_LISTS) for path in _visible_files(folder))


def _visible_files(folder: Path) -> list[Path]:
    """The files of a folder at any depth, in order, without those that are hidden or in a hidden folder."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(filter(Path.is_file, found))


def cause_of(error: Exception) -> str:
    """A parser's message, on one line."""
    return " ".join(str(error).split())[:200]
