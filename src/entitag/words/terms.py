"""Texts as weighted terms. Terms are hashed, so a text's row depends on nothing but the text."""

from itertools import chain
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from entitag.words.tokens import STOP, Words

N_HASHES = 2**31 - 1
# A text's opening says most about it: its first word weighs this much more, and that fades over some words.
OPENING_BOOST, OPENING_WORDS = 2, 20
VARIANT_WEIGHT = 0.5


def term_weights(words: Words) -> csr_array:
    """A row per stemmed text, with sublinear counts of its stems.

    A capitalised word counts again as such. Neighbouring stems also count as pairs, in the opening and
    throughout scripts without spaces.
    """
    texts = words.stems
    flat = list(chain.from_iterable(texts))
    capital = np.flatnonzero(
        np.fromiter(map(str.istitle, chain.from_iterable(words.written)), bool, len(flat))
    )
    index = {stem: number for number, stem in enumerate(dict.fromkeys(flat))}
    traits = [(crc32(s.encode()) % N_HASHES, s != STOP, len(s) == 1 and s > "\u0e00") for s in index]
    numbers = np.fromiter(map(index.__getitem__, flat), np.int64, len(flat))
    stems, is_word, unspaced = np.array(traits, np.int64).reshape(-1, 3)[numbers].T
    lengths = np.array([len(text) for text in texts], np.int64)
    rows = np.repeat(np.arange(len(texts)), lengths)
    places = np.arange(len(flat)) - (np.cumsum(lengths) - lengths)[rows]

    pairable = is_word & (unspaced | (places < OPENING_WORDS))
    single, paired = np.flatnonzero(is_word), np.flatnonzero(pairable[:-1] & pairable[1:] & (places[1:] > 0))
    at = np.concatenate([single, capital, paired])
    terms = np.concatenate(
        [stems[single], stems[capital] // 2, (stems[paired] * 65599 + stems[paired + 1]) % N_HASHES]
    )
    cells, cell, counts = np.unique(rows[at] * N_HASHES + terms, return_inverse=True, return_counts=True)
    opening = np.minimum(np.bincount(cell, np.exp(-places[at] / OPENING_WORDS)), 1)
    weights = (1 + np.log(counts) + OPENING_BOOST * opening).astype(np.float32)
    weights[cell[len(single) :]] *= VARIANT_WEIGHT
    indptr = np.searchsorted(cells, np.arange(len(texts) + 1) * N_HASHES)
    return csr_array((weights, cells % N_HASHES, indptr), shape=(len(texts), N_HASHES))
