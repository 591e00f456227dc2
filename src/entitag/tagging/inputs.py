"""The texts and tags that a program passes to `Tagger`, checked and made into a corpus."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from entitag.corpus import limits
from entitag.corpus.cells import is_missing
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import EntryText
from entitag.corpus.reading import present_columns, read_corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.scoring.matrix import keep

Texts = Iterable[str] | Corpus | Any  # or a data frame
TagLists = Iterable[Iterable[str] | str | None] | Any  # or an indicator matrix


class TagListing(list[list[str]]):
    """Each entry's tags. NumPy converts it to a 1-D array of lists, so scikit-learn can join folds."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.fromiter(self, object, len(self))


def indicator_names(tags: Any, listed: Sequence[str]) -> list[str] | None:
    """Name the columns of a matrix of 0 and 1, or return None if the tags are no such matrix.

    A data frame has its own names. Other matrices take the listed ones, and without any they are numbered.
    """
    if tags is None or not _is_matrix(tags):
        return None
    width = np.shape(tags)[1]
    names = [str(name) for name in getattr(tags, "columns", listed or (f"column{n}" for n in range(width)))]
    if len(names) != width:
        raise InputError(
            f"The tags are a matrix of {width} columns, but the vocabulary has {len(names)} names. Pass the "
            "columns' names as the vocabulary, or pass a data frame."
        )
    return names


def warn_if_unnamed(tags: Any, listed: Sequence[str]) -> None:
    """Warn if the tags are a matrix whose columns have no names to look for in the texts."""
    if not listed and _is_matrix(tags) and not hasattr(tags, "columns"):
        warnings.warn(
            "The columns of the tag matrix have no names, so no name can be matched in the texts. For better "
            "results, pass the columns' names as the vocabulary.",
            stacklevel=3,
        )


def as_tag_lists(tags: TagLists, listed: Sequence[str] = ()) -> list[list[str]]:
    """A list of names for each entry, from any form that tags may have."""
    if (names := indicator_names(tags, listed)) is None:
        return [_names(position, entry_tags) for position, entry_tags in enumerate(_column("tags", tags))]
    matrix = csr_array(tags if issparse(tags) else np.asarray(tags, float))
    if not np.isin(matrix.data, (0, 1)).all():
        raise InputError("A matrix of tags may hold only 0 and 1.")
    matrix = keep(matrix, matrix.data == 1)
    return [[names[column] for column in matrix.indices[start:end]] for start, end in pairwise(matrix.indptr)]


def _is_matrix(tags: Any) -> bool:
    if issparse(tags) or hasattr(tags, "columns"):
        return True
    if isinstance(tags, np.ndarray):
        return tags.ndim == 2 and tags.dtype.kind in "biuf"
    rows = tags if isinstance(tags, list) else []
    is_flags = (isinstance(row, list) and row and all(cell in (0, 1) for cell in row) for row in rows)
    return bool(rows) and all(is_flags) and len(set(map(len, rows))) == 1


def as_corpus(
    texts: Texts,
    tags: TagLists | None = None,
    ids: Iterable[object] | None = None,
    vocabulary: Vocabulary | None = None,
    context_columns: Sequence[str] = (),
) -> Corpus:
    """A corpus from lists, arrays, columns or a data frame. Without ids, entries go by their positions.

    Those of `context_columns` that a data frame has are read as context.
    """
    listed = vocabulary.names if vocabulary and tags is not None else []
    if hasattr(texts, "columns") and len(texts.columns) == 1:
        texts = texts[texts.columns[0]]  # type: ignore[index]
    if hasattr(texts, "columns"):
        context = present_columns(texts, context_columns)
        corpus = read_corpus(texts, vocabulary=vocabulary, context_columns=context)
        if tags is None and ids is None:
            return corpus
        texts, tags, ids = (
            corpus.texts,
            corpus.tags if tags is None else tags,
            corpus.ids if ids is None else ids,
        )
    if isinstance(texts, Corpus):
        if tags is not None or ids is not None:
            raise InputError("A Corpus brings its own tags and ids, so pass it alone.")
        return texts
    texts = _column("texts", texts)
    for position, text in enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            raise InputError(f"The text at position {position} is {text!r:.40}, not a string.")
    return Corpus(
        [str(name) for name in (range(len(texts)) if ids is None else _column("ids", ids))],
        [
            text if isinstance(text, EntryText) else str(text) if isinstance(text, str) else ""
            for text in texts
        ],
        [[] for _ in texts] if tags is None else as_tag_lists(tags, listed),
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
        raise InputError(
            f"The tag {wrong[0]!r:.40} at position {position} is not a name. Pass strings, or a matrix of 0 "
            "and 1."
        )
    if len(names) > limits.ENTRY_TAGS:
        raise InputError(f"The entry at position {position} is over the limit of {limits.ENTRY_TAGS:,} tags.")
    return [str(name) for name in names if name.strip()]
