"""Name matches as sparse matrices: each match by itself, and a summary for each text and entity."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats, Ints
from entitag._util.sparse import compact_csr
from entitag.words.matcher import NameMatcher
from entitag.words.tokens import BETWEEN_TEXTS, BREAKS, STOP, Words

#: What is recorded of a match. Its places count the words and sentences of its own text.
FIELDS = ("entity", "first", "end", "sentence", "sentence_length", "text_length", "capital", "lower", "exact")
#: What is recorded of a (text, entity) pair. Those from `capital` on are means over its matches.
TRAITS = (
    "count", "first_word", "first_sentence", "last_share", "words", "title_share",
    "capital", "lower", "exact", "free", "rivals",
)  # fmt: skip
_MOST_CELLS = 2**31 - 1

Traits = dict[str, Floats]

HALF_WAY_WORD = 10  # the position, in words, at which a first mention's earliness has fallen to a half


def match_matrix(words: Words, matcher: NameMatcher) -> csr_array:
    """Find the names in the texts. A text's row holds the `FIELDS` of each match in turn."""
    stems, written = (
        list(chain.from_iterable(chain([BETWEEN_TEXTS], text) for text in texts))
        for texts in (words.stems, words.written)
    )
    found = [
        (
            column,
            first,
            end,
            written[first][0].isupper() and stems[first - 1] not in BREAKS,
            written[first][0].islower(),
            exact,
        )
        for first, end, column, exact in matcher.find_in_words(stems, written)
    ]
    columns, firsts, ends, *spelling = np.array(found, np.int64).reshape(-1, 6).T
    starts = np.cumsum([1, *(len(text) + 1 for text in words.stems)])
    rows = np.searchsorted(starts, firsts, side="right") - 1
    sentences = np.cumsum(np.fromiter(map(STOP.__eq__, stems), bool, len(stems)))
    start = starts[rows]
    pieces = sentences + np.repeat(np.arange(len(starts) - 1), np.diff(starts))  # no sentence spans two texts
    places = [
        firsts - start,
        ends - start,
        sentences[firsts] - sentences[start - 1],
        np.bincount(pieces)[pieces[firsts]],
        starts[rows + 1] - start,
    ]
    return _pack_matches(rows, np.array([columns, *places, *spelling], np.int32).T, len(words.stems))


def renumber_matches(matches: csr_array, new_columns: Ints) -> csr_array:
    """Give each matched entity its new column, and drop the matches whose new column is -1."""
    rows, fields = _unpack_matches(matches)
    fields = np.column_stack([new_columns[fields[:, 0]], fields[:, 1:]])
    kept = fields[:, 0] >= 0
    return _pack_matches(rows[kept], fields[kept], matches.shape[0])


def mention_matrix(matches: csr_array, n_entities: int) -> csr_array:
    """Summarise the matches. A text's row has one column for each entity and each of the `TRAITS`."""
    rows, fields = _unpack_matches(matches)
    columns, firsts, ends, sentences, sentence_lengths, lengths, *spelling = fields.T.astype(np.int64)
    pairs, earliest, pair, counts = np.unique(
        rows * n_entities + columns, return_index=True, return_inverse=True, return_counts=True
    )
    last = np.zeros(len(pairs), np.int64)
    np.maximum.at(last, pair, ends)
    offsets = rows * lengths.max(initial=0)  # so that no match reaches into the next text
    traits = [
        counts,
        firsts[earliest],
        sentences[earliest],
        last / lengths[earliest],
        (ends - firsts)[earliest],
        ((sentences == 0) * np.minimum((ends - firsts) / sentence_lengths, 1))[earliest],
        *(
            np.bincount(pair, flag) / counts
            for flag in (*spelling, *_overlaps(offsets + firsts, offsets + ends))
        ),
    ]
    indices = columns[earliest, None] * len(TRAITS) + np.arange(len(TRAITS))
    indptr = np.searchsorted(rows[earliest], np.arange(matches.shape[0] + 1)) * len(TRAITS)
    data = np.array(traits, np.float32).T.ravel()
    return compact_csr(data, indices.ravel(), indptr, (matches.shape[0], n_entities * len(TRAITS)))


def unpack_mentions(matrix: csr_array) -> tuple[Ints, Ints, Traits]:
    """The rows, the entities and the traits of the pairs in a mention matrix."""
    width = len(TRAITS)
    rows = _run_rows(matrix, width)
    traits = dict(zip(TRAITS, matrix.data.reshape(-1, width).T, strict=True))
    return rows, matrix.indices[::width] // width, traits


def matched_words(matches: csr_array, row: int) -> list[list[int]]:
    """The entity, the first word and the end of each match in one text."""
    return matches.data[slice(*matches.indptr[row : row + 2])].reshape(-1, len(FIELDS))[:, :3].tolist()


def _pack_matches(rows: Ints, fields: Ints, n_texts: int) -> csr_array:
    indptr = np.searchsorted(rows, np.arange(n_texts + 1)) * len(FIELDS)
    cells = np.arange(fields.size) - np.repeat(indptr[rows], len(FIELDS))
    return compact_csr(fields.ravel(), cells, indptr, (n_texts, _MOST_CELLS))


def _unpack_matches(matches: csr_array) -> tuple[Ints, Ints]:
    return _run_rows(matches, len(FIELDS)), matches.data.reshape(-1, len(FIELDS))


def _run_rows(matrix: csr_array, width: int) -> Ints:
    return np.arange(matrix.shape[0]).repeat((matrix.indptr[1:] - matrix.indptr[:-1]) // width)


def _overlaps(firsts: Ints, ends: Ints) -> tuple[Bools, Ints]:
    """For each match: whether it lies inside no longer one, and the number of others of the same words.

    Matches are ordered by start, then by end.
    """
    reach = np.append(0, np.maximum.accumulate(ends))
    before, with_same_start = np.searchsorted(firsts, firsts), np.searchsorted(firsts, firsts, side="right")
    spans = firsts * (ends.max(initial=0) + 1) + ends
    same_from, same_to = np.searchsorted(spans, spans), np.searchsorted(spans, spans, side="right")
    return (reach[before] < ends) & (reach[with_same_start] <= ends), same_to - same_from - 1


def earliness(traits: Traits) -> Floats:
    """How early each pair's first mention comes: 1 at the start of the text, and less from there on."""
    return 1 / (1 + traits["first_word"] / HALF_WAY_WORD)
