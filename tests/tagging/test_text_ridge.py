import numpy as np
import pytest
from scipy.sparse import csr_array

from entitag.algorithms.kernel import tfidf
from entitag.tagging.relevance import text_ridge


@pytest.mark.parametrize("spread", [0, 1], ids=["equal targets", "varied targets"])
def test_each_entry_is_scored_by_the_exact_ridge_of_the_other_folds(spread):
    rng = np.random.default_rng(0)
    terms = csr_array(rng.poisson(0.2, (40, 60)).astype(np.float32))
    targets = 1 + spread * rng.normal(size=40)
    ridge, scores = text_ridge.TextRidgeFitter(terms, None).fit(targets)
    words = tfidf(terms, ridge.terms, ridge.idf, ridge.unseen_idf).toarray()
    folds = text_ridge._folds(terms, text_ridge.FOLDS)
    for fold in np.unique(folds):
        seen, mean = words[folds != fold], targets[folds != fold].mean()
        gram = seen @ seen.T + text_ridge.PENALTY * np.eye(len(seen))
        weights = seen.T @ np.linalg.solve(gram, targets[folds != fold] - mean)
        np.testing.assert_allclose(scores[folds == fold], words[folds == fold] @ weights + mean, atol=0.01)
    np.testing.assert_allclose(ridge(terms, None), scores, atol=1e-5)
