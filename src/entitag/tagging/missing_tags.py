"""Checking tagged entries: how likely each entity is, given the text and the entry's other tags."""

import numpy as np
from scipy.special import expit, logit

from entitag._util.cores import one_blas_thread
from entitag.algorithms.cooccurrence import Context, CoOccurrence, context_features
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.network import Network
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, pair_rows, values_at, with_values

BLOCKS = 10  # each block of entries is scored with the co-occurrence counts of the others
LEAST_PROBABILITY = 0.002  # other tags never lift a less likely pair to a threshold
SUREST = 1e-4  # keeps the log-odds finite
# A tag looks wrong below this probability, if its entity has at least so many tagged entries.
DOUBT, FEWEST_TO_DOUBT = 0.02, 5


@one_blas_thread()
def absent_tags(examples: Examples, held_out: Scores) -> Scores:
    """Estimate how likely each absent, unrejected tag is, out of fold and given the entry's other tags."""
    tags, blocks = examples.tags.astype(np.float32), examples.blocks(BLOCKS)
    held_out = keep(held_out, held_out.data > LEAST_PROBABILITY)
    log_odds = with_values(held_out, logit(np.clip(held_out.data, SUREST, 1 - SUREST)))
    tables = []
    for block in blocks:
        others = np.delete(np.arange(len(examples)), block)
        context = Context(log_odds[block], tags[block], CoOccurrence.fit(tags[others]))
        tables.append(context_features.compute(context, context_features.names(without=["related names"])))

    order = np.concatenate(blocks)
    pairs, log_odds, known = held_out[order], log_odds[order], examples.known[order]
    rows, correct = pair_rows(pairs), known.is_yes(pairs)
    n_others = np.diff(known.tags.indptr)[rows] - correct
    explained = np.bincount(rows, pairs.data * correct)[rows] - pairs.data * correct
    table = FeatureTable.join(tables) + FeatureTable.of(
        {"other_tags": np.log1p(n_others), "probability_of_other_tags": explained}
    )
    usable = (n_others > 0) & known.complete[rows]  # an entry's only tag has no other tags as context
    network = Network.fit([table], log_odds.data, correct, usable, examples.random_state)
    revised = np.where(usable, expit(log_odds.data + network(table, np.matmul)), pairs.data)
    return known.without_stated(with_values(pairs, revised))[np.argsort(order)]


def doubtful_tags(examples: Examples, held_out: Scores, confirmed: Tags) -> Scores:
    """The probabilities of those existing tags that look wrong, and that review has not confirmed."""
    tags = examples.tags
    probabilities = with_values(tags, values_at(held_out, tags))
    established = np.bincount(tags.indices)[tags.indices] >= FEWEST_TO_DOUBT
    return keep(probabilities, established & ~is_tag(tags, confirmed) & (probabilities.data < DOUBT))
