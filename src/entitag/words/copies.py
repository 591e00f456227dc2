"""Finding near copies, such as a text with "Re:" or a few words added, in about linear time.

Terms weigh by their rarity, so the wording that a template gives to every entry makes no two of them copies.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import CACHED_CELLS, Ints, distinct, row_blocks
from entitag._util.sparse import uneven_blocks
from entitag.corpus.vocabulary import Vocabulary
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

LEAST_COSINE = 0.8  # a title of six words passes with three more; two texts on one subject seldom reach 0.6
N_KEYS = 4  # a text is compared only with those that hold one of its so many rarest shared terms
LONGEST_CHAIN = 2  # links from a group's first text, so that a series of small changes does not join all
PAIR_WIDTH = 1000  # about the terms of two long texts


def text_key(text: str) -> str:
    """Normalise a text's spacing and letter case, so that exact copies have the same key."""
    return " ".join(text.split()).casefold()


def find_copies(texts: Sequence[str]) -> Ints:
    """For each text, return the position of the first text among its copies and near copies."""
    reader = TextReader.current(Vocabulary(), Languages(("mul",)))
    return copy_groups(exact_copies(texts), reader.read(texts).terms)


def exact_copies(texts: Sequence[str]) -> Ints:
    """For each text, the position of the first that has its `text_key`."""
    first_seen: dict[str, int] = {}
    return np.array([first_seen.setdefault(text_key(text), row) for row, text in enumerate(texts)], int)


def copy_groups(kinds: Ints, terms: csr_array) -> Ints:
    """For each text, the position of the first text of its group of copies and near copies.

    Args:
        kinds: A number that only exact copies share.
        terms: The texts' terms.
    """
    _, firsts, kind = np.unique(kinds, return_index=True, return_inverse=True)
    original, different = firsts[kind], np.sort(firsts)
    rows, counts = _weighted(terms, different)
    later, earlier = _likely_pairs(rows, counts)
    cosines = np.zeros(len(later))
    for block in row_blocks(len(later), PAIR_WIDTH):
        cosines[block] = (rows[later[block]] * rows[earlier[block]]).sum(axis=1)

    leader, links = list(range(len(different))), [0] * len(different)
    near = cosines >= LEAST_COSINE
    for text, other in zip(later[near].tolist(), earlier[near].tolist(), strict=True):
        if leader[text] == text and links[other] < LONGEST_CHAIN:
            leader[text], links[text] = leader[other], links[other] + 1
    return different[leader][np.searchsorted(different, original)]


def _weighted(terms: csr_array, texts: Ints) -> tuple[csr_array, Ints]:
    """These texts' rows at length 1, where terms weigh by rarity alone, and each term's number of texts."""
    rows = terms[texts]  # a copy, which is changed in place since it can be large
    hashes, counts = np.unique(rows.indices, return_counts=True)
    rarity = np.log((1 + len(texts)) / np.maximum(counts, 2)).astype(np.float32)
    for block in uneven_blocks(rows.indptr, CACHED_CELLS):
        cells = slice(rows.indptr[block.start], rows.indptr[block.stop])
        lengths = np.diff(rows.indptr[block.start : block.stop + 1])
        owners = np.arange(len(lengths)).repeat(lengths)
        rows.indices[cells] = hashes.searchsorted(rows.indices[cells])
        weights = rarity[rows.indices[cells]]
        rows.data[cells] = weights / np.maximum(np.sqrt(np.bincount(owners, weights**2)), 1e-9)[owners]
    return csr_array((rows.data, rows.indices, rows.indptr), shape=(len(texts), len(counts) + 1)), counts


def _keys(rows: csr_array, counts: Ints) -> tuple[Ints, Ints]:
    """Each text's rarest shared terms, and their rows."""
    shared = counts[rows.indices] > 1
    texts, terms = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))[shared], rows.indices[shared]
    rarest_first = np.argsort(texts * (counts.max(initial=0) + 1) + counts[terms], kind="stable")
    is_key = np.arange(len(texts)) - np.searchsorted(texts, texts) < N_KEYS
    return terms[rarest_first][is_key], texts[is_key]


def _likely_pairs(rows: csr_array, counts: Ints) -> tuple[Ints, Ints]:
    """Pair each text with the first and the latest earlier text that shares one of its rarest terms."""
    n_texts, cells = rows.shape[0], [np.empty(0, np.int64)]
    for block in row_blocks(n_texts, PAIR_WIDTH):
        terms, texts = _keys(rows[block], counts)
        cells.append(terms * np.int64(n_texts) + texts + block.start)
    keys, holders = np.divmod(np.sort(np.concatenate(cells)), n_texts)
    first = np.searchsorted(keys, keys)
    followers = np.flatnonzero(first < np.arange(len(keys)))
    pairs = [holders[followers] * n_texts + holders[other] for other in (first[followers], followers - 1)]
    later, earlier = np.divmod(distinct(np.concatenate(pairs)), n_texts)
    return later, earlier
