"""Reading a corpus, whole or in batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from entitag.corpus.columns import TAGS_NAMES, ReadOptions, find_column, missing_column
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_reader import EntryReader, ParsedEntry
from entitag.corpus.records import source_name
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError


def read_corpus(
    source: Any,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    require_tags: bool = False,
    **options: Any,
) -> Corpus:
    """Read a collection of entries.

    Args:
        source: A CSV, TSV, JSON, JSON Lines or Excel file, a data frame, or a list of dictionaries.
            Text files may be gzipped.
        vocabulary: Settles tags that differ only in case, and turns tags that are URIs into names.
        require_tags: Refuse a corpus in which no entry has a tag.
        **options: `id_column`, `text_columns`, `tags_column`, `group_column`, `tag_separator`, `encoding`,
            `sheet` and `strip_html`, as in [`ReadOptions`][entitag.corpus.columns.ReadOptions].

    Raises:
        InputError: The source is broken or ambiguous. The message names the place and the cure.
    """
    settings = ReadOptions(**options)
    reader = EntryReader(source, settings, as_vocabulary(vocabulary), streaming=False)
    corpus = collect_entries([entry for entry, _, _ in reader])
    if require_tags and not any(corpus.tags):
        header = list(reader.header)
        if settings.tags_column or any(find_column(header, [name]) for name in TAGS_NAMES):
            cause = f"none of the {len(corpus):,} entries has a tag, so there is nothing to learn from."
        else:
            cause = str(missing_column(header, "tags", "--tags-column"))
        raise InputError(f"{source_name(source)}: {cause} To start from names alone, give a --vocabulary.")
    return corpus


def read_batches(
    source: Any, size: int, *, vocabulary: Vocabulary | Iterable[str] | None = None, **options: Any
) -> Iterator[Corpus]:
    """Read a collection `size` entries at a time, with the arguments of `read_corpus`.

    Memory does not grow with the length of a CSV, TSV or JSON Lines file.
    """
    reader = EntryReader(source, ReadOptions(**options), as_vocabulary(vocabulary), streaming=True)
    entries = (entry for entry, _, _ in reader)
    while batch := list(islice(entries, size)):
        yield collect_entries(batch)


def collect_entries(entries: list[ParsedEntry]) -> Corpus:
    """Entries as a corpus, which has an optional list only if some entry fills it."""
    ids, texts, tags, *optional = map(list, zip(*entries, strict=True))
    return Corpus(ids, texts, tags, *(c if any(v or type(v) is int for v in c) else None for c in optional))
