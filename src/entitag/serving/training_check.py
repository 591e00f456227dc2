"""Checking that a corpus is the one that a model was fitted on, before it is used to replace that model."""

from pathlib import Path

import numpy as np

from entitag.errors import InputError
from entitag.review.journal import Journal
from entitag.review.taught import ID_PREFIX
from entitag.scoring.matrix import tag_matrix
from entitag.tagging.tagger import Tagger
from entitag.tagging.training_texts import text_digests, training_digests

LEAST_SHARE = 0.8  # of the model's entries and tags; the corpus may have been edited and extended since


def check_fitted_on(tagger: Tagger, journal: Journal, path: Path) -> None:
    """Refuse a corpus that lacks the model's training entries or their tags. No text is embedded."""
    index, tagged = tagger.example_index_, journal.reviewed().tagged()
    trained_tags = index.by_entity.T.tocsr()
    is_own = np.array([not entry_id.startswith(ID_PREFIX) for entry_id in index.ids], bool)
    rows = np.flatnonzero(is_own & (np.diff(trained_tags.indptr) > 0))
    if not len(rows):
        return
    n_trained = trained_tags[rows].sum(axis=0)
    # Review may have removed or renamed tags since, and the file still has those.
    counts = (tag_matrix(c.tags, tagger.vocabulary_.names).sum(axis=0) for c in (tagged, journal.corpus))
    n_kept = np.minimum(n_trained, np.maximum(*counts))
    shares = {
        "tagged texts": np.isin(training_digests(tagger)[rows], text_digests(tagger, tagged.texts)).mean(),
        "tags": n_kept.sum() / n_trained.sum(),
    }
    for what, share in shares.items():
        if share < LEAST_SHARE:
            raise InputError(
                f"{path} is not the corpus that the model was fitted on, or is read in another way: it has "
                f"only {share:.0%} of the model's {what}. Name the right corpus, keep its reading options "
                "with `entitag init`, or fit the model again."
            )
