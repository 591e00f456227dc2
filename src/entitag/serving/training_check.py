"""Checking that a corpus is the one that a model was fitted on, before it is used to replace that model."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Ints
from entitag.algorithms.kernel import tfidf
from entitag.errors import InputError
from entitag.review.journal import Journal
from entitag.review.taught import ID_PREFIX
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import tag_matrix
from entitag.tagging.tagger import Tagger

LEAST_SHARE = 0.8  # of the model's entries and tags; the corpus may have been edited and extended since
ENTRIES_AT_ONCE = 5000


def check_fitted_on(tagger: Tagger, journal: Journal, path: Path) -> None:
    """Refuse a corpus that lacks the model's training entries or their tags. No text is embedded."""
    index, tagged = tagger.example_index_, journal.reviewed().tagged()
    kernel, trained_tags = index.kernel, index.by_entity.T.tocsr()
    is_own = np.array([not entry_id.startswith(ID_PREFIX) for entry_id in index.ids], bool)
    rows = np.flatnonzero(is_own & (np.diff(trained_tags.indptr) > 0))
    if not len(rows):
        return
    found = []
    for start in range(0, len(tagged), ENTRIES_AT_ONCE):
        texts = tagger.text_inputs_.as_fitted(tagged.texts[start : start + ENTRIES_AT_ONCE])
        terms = Entries(texts).read_by(kernel.reader).terms
        found += _term_digests(tfidf(terms, kernel.terms, kernel.idf, kernel.unseen_idf)).tolist()
    n_trained = trained_tags[rows].sum(axis=0)
    # Review may have removed or renamed tags since, and the file still has those.
    counts = (tag_matrix(c.tags, tagger.vocabulary_.names).sum(axis=0) for c in (tagged, journal.corpus))
    n_kept = np.minimum(n_trained, np.maximum(*counts))
    shares = {
        "tagged texts": np.isin(_term_digests(kernel.words)[rows], found).mean(),
        "tags": n_kept.sum() / n_trained.sum(),
    }
    for what, share in shares.items():
        if share < LEAST_SHARE:
            raise InputError(
                f"{path} is not the corpus that the model was fitted on, or is read in another way: it has "
                f"only {share:.0%} of the model's {what}. Name the right corpus, keep its reading options "
                "with `entitag init`, or fit the model again."
            )


def _term_digests(words: csr_array) -> Ints:
    """A number for each row that is the same for rows with the same terms."""
    of_terms = np.random.default_rng(0).integers(2**40, size=words.shape[1])
    return csr_array((np.ones(words.nnz, np.int64), words.indices, words.indptr), words.shape) @ of_terms
