"""How each text mentions each entity that it names."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Bools, Floats, Ints
from entitag.words.matcher import NameMatcher
from entitag.words.tokens import STOP, Words

#: What is recorded of a (text, entity) pair. The last four are shares of its mentions.
TRAITS = ("count", "first_word", "first_sentence", "last_share", "words", "capital", "lower", "exact", "free")
_BETWEEN_TEXTS = "\0"


def mention_matrix(words: Words, matcher: NameMatcher, n_entities: int) -> csr_array:
    """A row per text, with a run of columns for each entity: one per trait."""
    stems, written = (
        list(chain.from_iterable(chain([_BETWEEN_TEXTS], text) for text in texts))
        for texts in (words.stems, words.written)
    )
    matches = [
        (
            column,
            first,
            end,
            written[first][0].isupper() and stems[first - 1] not in (STOP, _BETWEEN_TEXTS),
            written[first][0].islower(),
            matcher.is_exact(column, written[end - 1]),
        )
        for column, first, end in matcher.find_in_stems(stems)
    ]
    columns, firsts, ends, capital, lower, exact = np.array(matches, np.int64).reshape(-1, 6).T
    starts = np.cumsum([1, *(len(text) + 1 for text in words.stems)])
    rows = np.searchsorted(starts, firsts, side="right") - 1
    sentences = np.cumsum(np.fromiter(map(STOP.__eq__, stems), bool, len(stems)))

    pairs, earliest, pair, counts = np.unique(
        rows * n_entities + columns, return_index=True, return_inverse=True, return_counts=True
    )
    row, last = rows[earliest], np.zeros(len(pairs), np.int64)
    np.maximum.at(last, pair, ends)
    traits = [
        counts,
        firsts[earliest] - starts[row],
        sentences[firsts[earliest]] - sentences[starts[row] - 1],
        (last - starts[row]) / (starts[row + 1] - starts[row]),
        (ends - firsts)[earliest],
        *(np.bincount(pair, flag) / counts for flag in (capital, lower, exact, _free(firsts, ends))),
    ]
    indices = columns[earliest, None] * len(TRAITS) + np.arange(len(TRAITS))
    indptr = np.searchsorted(row, np.arange(len(starts))) * len(TRAITS)
    data = np.array(traits, np.float32).T.ravel()
    return csr_array((data, indices.ravel(), indptr), shape=(len(words.stems), n_entities * len(TRAITS)))


def unpack_mentions(matrix: csr_array) -> tuple[Ints, Ints, dict[str, Floats]]:
    """The rows, the entities and the traits of the pairs in a mention matrix."""
    width = len(TRAITS)
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr) // width)
    traits = dict(zip(TRAITS, matrix.data.reshape(-1, width).T, strict=True))
    return rows, matrix.indices[::width] // width, traits


def _free(firsts: Ints, ends: Ints) -> Bools:
    """Whether each match lies inside no longer one. Matches are ordered by start, then by end."""
    reach = np.append(0, np.maximum.accumulate(ends))
    before, with_same_start = np.searchsorted(firsts, firsts), np.searchsorted(firsts, firsts, side="right")
    return (reach[before] < ends) & (reach[with_same_start] <= ends)
