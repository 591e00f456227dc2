"""Choosing the reader for a source."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from entitag.corpus.formats.annif import AnnifShortText
from entitag.corpus.formats.delimited import Delimited
from entitag.corpus.formats.fasttext import FastText
from entitag.corpus.formats.folder.format import FolderOfFiles
from entitag.corpus.formats.frames import Parquet
from entitag.corpus.formats.interface import Format, Record, Source
from entitag.corpus.formats.json_files import JsonFile, JsonLines
from entitag.corpus.formats.marc.catalogue import Marc
from entitag.corpus.formats.ris import Ris
from entitag.corpus.formats.workbook import Workbook
from entitag.errors import InputError
from entitag.plugins import Catalogue

# Formats that inspect a file's content come before those that go by its extension.
BUILT_IN = [
    FolderOfFiles,
    Marc,
    Ris,
    AnnifShortText,
    FastText,
    Delimited,
    JsonLines,
    JsonFile,
    Workbook,
    Parquet,
]


@cache
def installed_formats() -> Catalogue[Format]:
    """The built-in formats, and then those of plugins."""
    return Catalogue("entitag_formats", _identify, BUILT_IN)


def format_of(source: Source) -> Format:
    """The format that reads a source. Plugins are asked first, so one can claim its own kind of CSV."""
    if not source.path.exists():
        raise InputError(f"{source.path}: there is no such file.")
    formats = installed_formats()
    for format in sorted(formats.offers.values(), key=lambda format: type(format) in BUILT_IN):
        if format.recognises(source):
            return format
    faults = "".join(f" The plugin {plugin!r} is broken: {fault}" for plugin, fault in formats.broken.items())
    raise InputError(
        f"{source.path}: unknown format. The name must end in .csv, .tsv, .json, .jsonl, .xlsx, "
        f".parquet, .ris, or for MARC in .mrc or .xml.{faults}"
    )


def read_records(source: Source) -> Iterable[Record]:
    """The records of a file or folder, without empty rows."""
    return format_of(source).records(source)


def _identify(offer: Any) -> tuple[str, Format]:
    if not isinstance(format := offer(), Format):
        raise TypeError(f"{offer!r} is not a Format")
    return format.name, format
