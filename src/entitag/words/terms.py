"""Texts as weighted terms. Terms are hashed, so a text's row depends on nothing but the text."""

from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag._util.sparse import compact_csr, expand
from entitag.words.rules import WordRules
from entitag.words.tokens import STOP, Words

N_HASHES = 2**31 - 1


def term_weights(words: Words, rules: WordRules) -> csr_array:
    """A row per stemmed text, with sublinear counts of its stems.

    A capitalised word counts again as such. Neighbouring stems also count as bigrams, in the opening and
    throughout scripts without spaces. Where the rules say so, the first words also count as n-grams.
    """
    distinct, numbers, rows, places = words.flat
    n_texts, written = len(words.stems), chain.from_iterable(words.written)
    capital = np.flatnonzero(np.fromiter(map(str.istitle, written), bool, len(rows)))
    traits = [(crc32(s.encode()) % N_HASHES, s != STOP, len(s) == 1 and s > "\u0e00") for s in distinct]
    stems, is_word, unspaced = np.array(traits, np.int64).reshape(-1, 3)[numbers].T

    pairable = is_word & (unspaced | (places < rules.opening_words))
    single, paired = np.flatnonzero(is_word), np.flatnonzero(pairable[:-1] & pairable[1:] & (places[1:] > 0))
    gram_places, grams = _grams(
        distinct, numbers, np.flatnonzero(is_word & (places < rules.gram_words)), rules
    )
    at = np.concatenate([single, capital, paired, gram_places])
    pairs = (stems[paired] * 65599 + stems[paired + 1]) % N_HASHES
    terms = np.concatenate([stems[single], stems[capital] // 2, pairs, grams])
    cells, cell, counts = np.unique(rows[at] * N_HASHES + terms, return_inverse=True, return_counts=True)
    opening = np.minimum(np.bincount(cell, np.exp(-places[at] / rules.opening_words)), 1)
    weights = (1 + np.log(counts) + rules.opening_boost * opening).astype(np.float32)
    weights[cell[len(single) : len(at) - len(grams)]] *= rules.variant_weight
    weights[cell[len(at) - len(grams) :]] *= rules.gram_weight
    indptr = np.searchsorted(cells, np.arange(n_texts + 1) * N_HASHES)
    return compact_csr(weights, cells % N_HASHES, indptr, (n_texts, N_HASHES))


def context_weights(words: Words, rules: WordRules) -> csr_array:
    """As `term_weights`, with other hashes, so that an author called Heron shares no term with the bird."""
    terms = term_weights(words, rules)
    hashes = (terms.indices.astype(np.int64) + N_HASHES // 2) % N_HASHES
    return compact_csr(terms.data, hashes, terms.indptr, terms.shape).sorted_indices()


def _grams(stems: list[str], numbers: Ints, at: Ints, rules: WordRules) -> tuple[Ints, Ints]:
    """Return the position and hash of each character n-gram in the words at the positions `at`."""
    if not rules.gram_letters:
        return at[:0], at[:0]
    distinct, which = np.unique(numbers[at], return_inverse=True)
    hashes = [[*map(_gram_hash, rules.grams(stems[number]))] for number in distinct.tolist()]
    owners, grams = expand(hashes, which)
    return at[owners], grams


@lru_cache(maxsize=2**16)
def _gram_hash(gram: str) -> int:
    return crc32(f"#{gram}".encode()) % N_HASHES
