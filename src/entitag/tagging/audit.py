"""Checking tagged entries: how likely each entity is, given the text and the entry's other tags."""

import numpy as np
from scipy.special import expit, logit

from entitag.cores import one_blas_thread
from entitag.scoring.entries import Examples
from entitag.scoring.learned.company import Company
from entitag.scoring.learned.network import Network
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, pair_rows, values_at, with_values

BLOCKS = 10
# A tag looks wrong below this probability, if its entity has enough tagged entries to judge by.
DOUBT, FEWEST_TO_DOUBT = 0.02, 5


@one_blas_thread()
def absent_tags(examples: Examples, held_out: Scores) -> Scores:
    """The out-of-fold probabilities of the pairs that are neither tags nor rejected, given the tags there."""
    tags = examples.tags.astype(np.float32)
    held_out = keep(held_out, held_out.data > 0.002)
    blocks = examples.blocks(BLOCKS)
    features = []
    for block in blocks:
        others = np.delete(np.arange(len(examples)), block)
        features.append(Company(tags[others]).features(held_out[block], tags[block], None))
    order = np.concatenate(blocks)
    pairs = held_out[order]
    rows, correct = pair_rows(pairs), is_tag(pairs, tags[order])
    n_others = np.diff(tags[order].indptr)[rows] - correct
    log_odds = logit(np.clip(pairs.data, 1e-4, 1 - 1e-4))
    explained = np.bincount(rows, pairs.data * correct)[rows] - pairs.data * correct
    inputs = np.column_stack([np.concatenate(features), log_odds, np.log1p(n_others), explained]).astype(
        np.float32
    )
    # An entry's only tag has no others to be judged by.
    usable = (n_others > 0) & examples.complete[order][rows]
    network = Network.fit(inputs, log_odds, correct, usable, examples.random_state)
    revised = np.where(usable, expit(log_odds + network(inputs)), pairs.data)
    scores = with_values(pairs, revised)[np.argsort(order)]
    return keep(scores, ~is_tag(scores, examples.tags + examples.rejected))


def doubtful_tags(examples: Examples, held_out: Scores, confirmed: Tags) -> Scores:
    """The probabilities of those existing tags that look wrong, and that review has not confirmed."""
    tags = examples.tags
    probabilities = with_values(tags, values_at(held_out, tags))
    established = np.bincount(tags.indices)[tags.indices] >= FEWEST_TO_DOUBT
    return keep(probabilities, established & ~is_tag(tags, confirmed) & (probabilities.data < DOUBT))
