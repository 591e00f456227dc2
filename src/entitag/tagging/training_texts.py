"""Recognising the texts that a model was fitted on. It keeps only their terms, so those are compared."""

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag.algorithms.kernel import tfidf
from entitag.scoring.entries import Entries
from entitag.tagging.tagger import Tagger

ENTRIES_AT_ONCE = 5000
UNSEEN = -1


def training_digests(tagger: Tagger) -> Ints:
    """A number for each of the model's training entries, which is the same for those with the same terms."""
    return _term_digests(tagger.example_index_.kernel.words)


def text_digests(tagger: Tagger, texts: list[str]) -> Ints:
    """A number for each text, equal to that of any training entry with the same terms."""
    kernel, digests = tagger.example_index_.kernel, np.empty(len(texts), np.int64)
    for start in range(0, len(texts), ENTRIES_AT_ONCE):
        part = slice(start, start + ENTRIES_AT_ONCE)
        terms = Entries(tagger.text_inputs_.as_fitted(texts[part])).read_by(kernel.reader).terms
        known = tfidf(terms, kernel.terms, kernel.idf, kernel.unseen_idf)
        digests[part] = np.where(np.diff(known.indptr) < np.diff(terms.indptr), UNSEEN, _term_digests(known))
    return digests


def _term_digests(words: csr_array) -> Ints:
    of_terms = np.random.default_rng(0).integers(2**40, size=words.shape[1])
    return csr_array((np.ones(words.nnz, np.int64), words.indices, words.indptr), words.shape) @ of_terms
