"""The texts and tags that a program passes to `Tagger`, checked and made into a corpus."""

from collections.abc import Iterable, Mapping
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import is_missing
from entitag.corpus.corpus import Corpus
from entitag.errors import InputError

Texts = Iterable[str] | Corpus
TagLists = Iterable[Iterable[str] | str | None]


def as_corpus(texts: Texts, tags: TagLists | None = None, ids: Iterable[object] | None = None) -> Corpus:
    """A corpus from lists, arrays or pandas columns. Without ids, entries are known by their positions."""
    if isinstance(texts, Corpus):
        if tags is not None or ids is not None:
            raise InputError("A Corpus brings its own tags and ids, so pass it alone.")
        return texts
    texts = _column("texts", texts)
    for position, text in enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            raise InputError(f"The text at position {position} is {text!r:.40}, not a string.")
    tag_lists = [None] * len(texts) if tags is None else _column("tags", tags)
    return Corpus(
        [str(name) for name in (range(len(texts)) if ids is None else _column("ids", ids))],
        [str(text) if isinstance(text, str) else "" for text in texts],
        [_names(position, entry_tags) for position, entry_tags in enumerate(tag_lists)],
    )


def _column(name: str, values: Any) -> list[Any]:
    if (
        isinstance(values, str | bytes | Mapping)
        or hasattr(values, "columns")
        or not isinstance(values, Iterable)
    ):
        raise InputError(
            f"{name} must be a list or a column with an item per entry, not a {type(values).__name__}."
        )
    return list(values)


def _names(position: int, tags: Any) -> list[str]:
    if is_missing(tags):
        return []
    if isinstance(tags, str) and ";" in tags:
        raise InputError(
            f"The tags at position {position} are the one string {tags!r:.60}. Pass a list of names for "
            "each entry, or let read_corpus split the column."
        )
    names = list(tags) if isinstance(tags, Iterable) and not isinstance(tags, str) else [tags]
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"The tag {wrong[0]!r:.40} at position {position} is not a name. Pass strings.")
    if len(names) > limits.ENTRY_TAGS:
        raise InputError(f"The entry at position {position} is over the limit of {limits.ENTRY_TAGS:,} tags.")
    return [str(name) for name in names if name.strip()]
