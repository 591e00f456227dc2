"""Ranking phrases by how much they look like the name of an entity."""

from collections.abc import Mapping

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag._util.cores import one_blas_thread
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.logistic import Logistic, log_loss
from entitag.proposals.features import neighbour_shares, phrase_features
from entitag.proposals.phrases import Phrases

#: Each feature's rough weight, in log-odds, for any collection. A fit on the known names corrects them.
PRIOR_WEIGHTS = {
    "entries": -0.2, "capitalised_entries": 0.5, "titled_entries": 0.5, "capital": 0.3, "titled": 2,
    "repeats": 3, "ends_sentence": 1.3, "is_long": -0.7, "cohesion": 0.3, "fragment": -1.8,
    "beside_capital": -1.7, "letters": 0.5,
}  # fmt: skip
#: The weights of the simpler score that picks the candidates, which are the only phrases to be ranked.
PROMINENCE_WEIGHTS = {"entries": 1, "capitalised_entries": 1, "titled_entries": 1, "cohesion": 0.5}
N_CANDIDATES = 3000
PENALTY = 20
# In the fit, a known name's sample weight grows with its tags, up to NAME_WEIGHT at ENOUGH_TAGS.
NAME_WEIGHT, ENOUGH_TAGS = 3, 5


@one_blas_thread()
def rank_phrases(phrases: Phrases, n_tags: Floats, least_candidates: int) -> tuple[Ints, Floats]:
    """Return the indices of the candidate phrases, most name-like first, and their log-odds.

    Args:
        phrases: All phrases.
        n_tags: For a phrase that is a known name, its entity's number of tags, at least 1. For others, 0.
        least_candidates: The fewest phrases to return, if there are that many.
    """
    features = phrase_features(phrases)
    prominence = _weighted_sum(features, PROMINENCE_WEIGHTS)
    chosen = np.argsort(-prominence, kind="stable")[: max(N_CANDIDATES, 2 * least_candidates)]
    log_odds = _weighted_sum(features[chosen], PRIOR_WEIGHTS)
    if (is_name := n_tags[chosen] > 0).any():
        shares = neighbour_shares(phrases, chosen)
        table = features[chosen] + FeatureTable([f"neighbour {n}" for n in range(shares.shape[1])], shares)
        weights = np.where(is_name, NAME_WEIGHT * np.minimum(n_tags[chosen] / ENOUGH_TAGS, 1), 1)
        log_odds += Logistic.fit(table, log_loss(is_name, log_odds, weights), PENALTY)(table)
    order = np.argsort(-log_odds, kind="stable")
    return chosen[order], log_odds[order]


def _weighted_sum(features: FeatureTable, weights: Mapping[str, float]) -> Floats:
    return features.columns(list(weights)) @ list(weights.values())
