"""Reading a corpus, whole or in batches."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, chain, islice
from pathlib import Path
from typing import Any, TypedDict, Unpack

from entitag._util.garbage import no_garbage_collection
from entitag.corpus import limits
from entitag.corpus.assembly import Assembly
from entitag.corpus.cells import column_key, missing_column
from entitag.corpus.columns import ReadOptions
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_ids import EntryIds
from entitag.corpus.entry_reader import EntryReader
from entitag.corpus.naming import EntityNames, warn_of_unusable_tags, with_one_spelling
from entitag.corpus.parsed_entries import ParsedEntry
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError, option
from entitag.terminal import counted

log = logging.getLogger(__name__)


class ReadKeywords(TypedDict, total=False):
    """`ReadOptions` as keywords."""

    id_column: str | None
    text_columns: str | Sequence[str]
    tags_column: str | Sequence[str] | None
    group_column: str | None
    tag_separator: str | Sequence[str] | None
    encoding: str
    sheet: str | None
    strip_html: bool
    context_columns: str | Sequence[str]


def read_corpus(
    source: Any,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    require_tags: bool = False,
    **options: Unpack[ReadKeywords],
) -> Corpus:
    """Read a collection of entries.

    Args:
        source: A file or folder, a list of them, a data frame, an Arrow table, a Hugging Face data set, or a
            list of dictionaries.
        vocabulary: Settles how tags are spelled, and turns tags that are URIs into names.
        require_tags: Refuse a corpus in which no entry has a tag.
        **options: As in [`ReadOptions`][entitag.corpus.columns.ReadOptions].

    Raises:
        InputError: The source is broken or ambiguous. The message names the place and the cure.
    """
    entities, ids, parts = as_vocabulary(vocabulary), EntryIds(), []
    with no_garbage_collection():
        for file, reader in open_readers(source, ReadOptions(**options), limits.CORPUS_BYTES, entities):
            entries = with_distinct_ids((entry for entry, _, _ in reader), ids, file)
            parts.append(Assembly(reader, entries, EntityNames.of(entities), file))
        corpus, reader = join_parts(parts, entities), parts[0].reader
        parts.clear()  # freed now, so that the garbage collector does not scan them when it resumes
    if require_tags and not any(corpus.tags):
        if reader.used("tags"):
            cause = f"none of the {len(corpus):,} entries has a tag in {reader.used('tags')[0].strip()!r}."
            cause += f" If another column has the tags, name it with {option('tags_column')}."
        else:
            cause = str(missing_column(list(reader.header), "tags", "tags_column"))
        raise InputError(f"{reader.name}: {cause} To start from names alone, use {option('vocabulary')}.")
    return corpus


def read_batches(
    source: Any,
    size: int,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    **options: Unpack[ReadKeywords],
) -> Iterator[Corpus]:
    """Read a collection `size` entries at a time, with the arguments of `read_corpus`.

    Memory does not grow with the length of a CSV, TSV, JSON Lines or Parquet file. The tags are not checked
    against each other, and a row that repeats another's id and text is left out.
    """
    if size < 1:
        raise InputError(f"The size of a batch must be at least 1, not {size}.")
    entities = as_vocabulary(vocabulary)
    readers = open_readers(source, ReadOptions(**options), float("inf"), entities)
    names = EntityNames.of(entities)
    summary = _ReadSummary()
    with EntryIds.on_disk() as ids:
        for file, reader in readers:
            entries = (
                ids.across_files(entry, file) for entry, _, _ in reader if not ids.is_repeat(entry, file)
            )
            for batch in batched(entries, size, strict=False):
                corpus = Assembly(reader, batch, names, file).corpus().with_hand_edits()
                summary.add(corpus)
                yield corpus
    summary.report([reader for _, reader in readers])


def present_columns(source: Any, names: Sequence[str], **options: Unpack[ReadKeywords]) -> list[str]:
    """Return those of the named columns that occur in the first records of every file of the source."""
    present = list(names)
    looking = replace(ReadOptions(**options), context_columns=names)
    for _, reader in open_readers(source, looking, float("inf")) if names else ():
        records = islice(reader.records(), limits.SAMPLED_RECORDS)
        found = {column_key(name) for record in records for name in record.cells}
        present = [name for name in present if column_key(name) in found]
    return present


def source_paths(source: Any) -> list[Path]:
    """The files and folders that a source names. A data frame names none."""
    items = source if isinstance(source, list | tuple) else [source]
    return list(map(Path, items)) if all(isinstance(item, str | os.PathLike) for item in items) else []


def file_names(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    """Return the name under which ids and decisions refer to each file. It is empty if there is only one."""
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("A file is given twice in this corpus.")
    names = [Path(path).resolve().name for path in paths]
    return [""] if len(paths) == 1 else names if len(set(names)) == len(names) else list(map(str, paths))


def open_readers(
    source: Any, options: ReadOptions, limit: float, vocabulary: Vocabulary | None = None
) -> list[tuple[str, EntryReader]]:
    """Return a (name, reader) pair for each file of a source. The names are those of `file_names`."""
    if paths := source_paths(source):
        readers = (EntryReader(path, options, limit, vocabulary) for path in paths)
        return list(zip(file_names(paths), readers, strict=True))
    return [("", EntryReader(source, options, limit))]


def with_distinct_ids(entries: Iterable[ParsedEntry], ids: EntryIds, file: str) -> Iterator[ParsedEntry]:
    """The entries of one file, with ids that differ from those of the corpus's earlier files."""
    return (ids.across_files(entry, file) for entry in entries) if file else iter(entries)


def join_parts(parts: Sequence[Assembly], vocabulary: Vocabulary) -> Corpus:
    """Check the entries of each file, join them into one corpus, and log a summary of what was read."""
    corpus = with_one_spelling(Corpus.joined([part.checked() for part in parts]), vocabulary)
    summary = _ReadSummary()
    summary.add(corpus)
    summary.report([part.reader for part in parts])
    warn_of_unusable_tags(corpus, vocabulary)
    tags = summary.entities
    if len(vocabulary) and tags and tags.isdisjoint(vocabulary.names + vocabulary.excluded):
        warnings.warn(
            f"The vocabulary matches none of the tags. It has "
            f"{vocabulary.entities[0].name!r}, and the corpus has {min(tags)!r}. Check that it is "
            "the right file, in the right language, and that it has the URIs if the tags are URIs.",
            stacklevel=3,
        )
    return corpus


@dataclass
class _ReadSummary:
    """Counts the entries and tags that are read, for one line in the log."""

    n_entries: int = 0
    n_tagged: int = 0
    n_tags: int = 0
    entities: set[str] = field(default_factory=set)

    def add(self, corpus: Corpus) -> None:
        self.n_entries += len(corpus)
        self.n_tagged += sum(map(bool, corpus.tags))
        self.n_tags += sum(map(len, corpus.tags))
        self.entities.update(chain.from_iterable(corpus.tags))

    def report(self, readers: Sequence[EntryReader]) -> None:
        def columns(role: str, otherwise: str) -> str:
            names = dict.fromkeys(name.strip() for reader in readers for name in reader.used(role))
            return " + ".join(map(repr, names)) or otherwise

        context = columns("context", "")
        log.info(
            f"Read {', '.join(reader.name for reader in readers)}: "
            f"{counted(self.n_entries, 'entry', 'entries')} "
            f"({self.n_tagged:,} tagged), {counted(self.n_tags, 'tag')}, "
            f"{counted(len(self.entities), 'entity', 'entities')}."
            " Ids: "
            f"{columns('id', 'row numbers')}; text: {columns('texts', 'none')}; tags: "
            f"{columns('tags', 'none')}{context and f'; context: {context}'}."
        )
        if guessed := dict.fromkeys(name.strip() for reader in readers for name in reader.guessed):
            log.info(
                f"Also read as text, since it holds prose: {' + '.join(map(repr, guessed))}. That is not "
                "sent to a provider, quoted in a report or published until you name it with "
                f"{option('text_columns')}."
            )
