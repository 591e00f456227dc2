"""Annif's files that have no header. Its CSV and JSON Lines are ordinary tables."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import IO

from entitag.corpus.cells import URI
from entitag.corpus.formats.interface import Edit, Format, Record, Source
from entitag.corpus.formats.splicing import write_lines

_SUBJECTS = re.compile(rf"(\s*(<[^<>\s]+>|{URI.pattern}))*+\s*")
_QUOTED_TEXT = re.compile(r'\A"(?:[^"]|"")*+"')
_ALL_QUOTED = re.compile(r'"(?:[^"]|"")*+"(?:\t"(?:[^"]|"")*+")+\s*')


class AnnifShortText(Format):
    """Annif's short-text corpus: on each line a text, a tab, and URIs between spaces. Quotes are literal."""

    name = "annif-tsv"
    extensions = (".tsv", ".tab", ".txt")
    has_lists = False

    def recognises(self, source: Source) -> bool:
        if not super().recognises(source):
            return False
        texts, tabs, subjects = zip(
            *(_unquoted(line).partition("\t") for line in source.top or [""]), strict=True
        )
        has_header = source.columns.is_known(texts[0].strip()) and not subjects[0].strip()
        is_tagged = any(map(str.strip, subjects))
        return not has_header and (is_tagged or all(tabs)) and all(map(_SUBJECTS.fullmatch, subjects))

    def records(self, source: Source) -> Iterator[Record]:
        for number, line in enumerate(source.lines(), 1):
            if line.strip():
                text, _, subjects = _unquoted(line).rstrip("\n").partition("\t")
                cells = {"text": text, "subject_uris": " ".join(subjects.split())}
                yield Record(f"{source.path}, line {number}", cells, number=number)

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        write_lines(source, edits, _with_subjects, file)


def _with_subjects(line: str, edit: Edit) -> list[str]:
    subjects = edit.cells["subject_uris"]
    if _ALL_QUOTED.fullmatch(line):
        return [_QUOTED_TEXT.findall(line)[0] + f'\t"{subjects}"']
    return [line.partition("\t")[0] + f"\t{subjects}"]


def listed_subjects(text: str) -> list[str]:
    """The subjects in a document's `.tsv` or `.key` file: a line has a `<URI>`, a label, or both."""
    return [line.strip().partition("\t")[0] for line in text.splitlines() if line.strip()]


def _unquoted(line: str) -> str:
    """Unquote a line whose every cell is quoted, as a spreadsheet may write it and Annif never does."""
    return "\t".join(next(csv.reader([line], "excel-tab"))) if _ALL_QUOTED.fullmatch(line) else line


def is_subject_table(source: Source) -> bool:
    """Whether a file is a vocabulary with a URI, a label and perhaps a notation on each line."""

    def rows() -> Iterator[list[str]]:
        return (_unquoted(line).strip().split("\t") for line in source.lines() if line.strip())

    return all(_SUBJECTS.fullmatch(row[0]) for row in rows()) and any(len(row) > 1 for row in rows())


def subject_records(source: Source) -> Iterator[Record]:
    """Read the subjects of Annif's TSV vocabulary. One without a label is deprecated."""
    for number, line in enumerate(source.lines(), 1):
        cells = dict(zip(("uri", "name", "notation"), _unquoted(line).strip().split("\t"), strict=False))
        if cells.get("name", "").strip():
            yield Record(f"{source.path}, line {number}", cells)
        elif cells["uri"]:
            yield Record(f"{source.path}, line {number}", cells | {"name": "", "deprecated": "true"})
