"""Texts as weighted terms. Terms are hashed, so a text's row depends on nothing but the text."""

from itertools import chain
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from entitag.words.tokens import STOP

N_HASHES = 2**31 - 1
# A text's opening says most about it: its first word weighs this much more, and that fades over some words.
OPENING_BOOST, OPENING_WORDS = 2, 20


def term_hash(stem: str) -> int:
    """The column of a stem."""
    return crc32(stem.encode()) % N_HASHES


def term_weights(texts: list[list[str]]) -> csr_array:
    """A row per stemmed text, with sublinear counts of its stems and of pairs of unspaced characters."""
    flat = list(chain.from_iterable(texts))
    index = {stem: number for number, stem in enumerate(dict.fromkeys(flat))}
    traits = [(term_hash(s), len(s) == 1 and s > "\u0e00") for s in index]
    numbers = np.fromiter(map(index.__getitem__, flat), np.int64, len(flat))
    stems, unspaced = np.array(traits, np.int64).reshape(-1, 2)[numbers].T
    lengths = np.array([len(text) for text in texts], np.int64)
    rows = np.repeat(np.arange(len(texts)), lengths)
    places = np.arange(len(flat)) - (np.cumsum(lengths) - lengths)[rows]

    words = np.flatnonzero(stems != term_hash(STOP))
    paired = np.flatnonzero(unspaced[1:] & unspaced[:-1] & (places[1:] > 0))
    at = np.concatenate([words, paired])
    terms = np.concatenate([stems[words], (stems[paired] * 65599 + stems[paired + 1]) % N_HASHES])
    pairs, pair, counts = np.unique(rows[at] * N_HASHES + terms, return_inverse=True, return_counts=True)
    opening = np.minimum(np.bincount(pair, np.exp(-places[at] / OPENING_WORDS)), 1)
    weights = (1 + np.log(counts) + OPENING_BOOST * opening).astype(np.float32)
    indptr = np.searchsorted(pairs, np.arange(len(texts) + 1) * N_HASHES)
    return csr_array((weights, pairs % N_HASHES, indptr), shape=(len(texts), N_HASHES))
