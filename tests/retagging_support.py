"""Deciding on a corpus and exporting it, for the tests of the formats that write themselves back."""

import os
from unittest import mock

from entitag import Collection


def exported(source, output, accept=(), reject=(), **options):
    """Export a corpus after these (id, tag) decisions, which are not kept. Without an output, in place."""
    collection = Collection(source, embedder="none", **options)
    for entry_id, tag in accept:
        collection.accept(entry_id, tag)
    for entry_id, tag in reject:
        collection.reject(entry_id, tag)
    with mock.patch.dict(os.environ, ENTITAG_CACHE_DIR=str(source.parent / "cache")):  # it remembers exports
        collection.export(output, in_place=output is None, force=True)
    for log in source.parent.glob("*.decisions.jsonl"):
        log.unlink()
    return output or source


def write_files(folder, files):
    """Fill a folder with files, given by their paths, and return it."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def files_in(folder):
    """The content of every file in a folder, by its path."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def tags_by_id(corpus):
    return dict(zip(corpus.ids, corpus.tags, strict=True))
