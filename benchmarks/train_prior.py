"""Train the prior that `learned` uses while few entries are tagged, or none.

The one that ships is from these openly licensed corpora, and from the model-written sample:

    python benchmarks/train_prior.py tate.jsonl.gz tib.jsonl.gz cooking.jsonl.gz cooking-titles.jsonl.gz \
        examples/myths.csv -o src/entitag/methods/learned/prior.json
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import entitag
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.network import Network
from entitag.methods.learned import prior
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import is_tag, tag_matrix

CREDIT = (
    "Learned from Tate's collection data (CC0); the TIB records of SemEval-2025 task 5, as translated by "
    "the Annif team (CC BY 4.0); Cooking Stack Exchange, tagged by its users (CC BY-SA 3.0); and "
    "entitag's model-written sample."
)
N_ENTRIES = 1000


def pairs_of(corpus, embedder):
    """The features, starting log-odds and truth of a sample's candidates, with no tag given."""
    names = sorted(set().union(*corpus.tags))
    sample = corpus.select(np.random.default_rng(0).permutation(len(corpus))[:N_ENTRIES])
    examples, _ = Examples.from_corpus(
        replace(sample, tags=[[]] * len(sample)), embedder, names, most_untagged=N_ENTRIES, needs_tags=False
    )
    with patch.object(prior.Prior, "fit"):
        method = entitag.Learned().fit(examples)
    entries, truth = examples.untagged.entries, tag_matrix(sample.select(examples.untagged.rows).tags, names)
    profiles, parts = method.kernel_.profiles(entries), []
    for rows in method._batches(len(entries)):
        candidates = method._candidates(profiles[rows])
        start = prior.starting_log_odds(candidates)
        parts.append(
            (prior.prior_features(candidates), start, is_tag(candidates.as_scores(start), truth[rows]))
        )
    tables, starts, labels = zip(*parts, strict=True)
    return FeatureTable.join(tables), np.concatenate(starts), np.concatenate(labels)


def train(corpora, embedder):
    """Train one network on all corpora, weighted so that each one's true pairs count equally."""
    tables, starts, labels = zip(*(pairs_of(corpus, embedder) for corpus in corpora), strict=True)
    n_tags = [each.sum() for each in labels]
    weights = np.repeat(np.mean(n_tags) / n_tags, [len(each) for each in labels])
    network = Network.fit(tables, np.concatenate(starts), np.concatenate(labels), weights, seed=0)
    return {
        name: value if name == "features" else value.astype(float).round(4).tolist()
        for name, value in vars(network).items()
    }


def train_both(paths):
    corpora = [entitag.read_corpus(path).tagged() for path in paths]
    return {
        "credit": CREDIT,
        "vectors": train(corpora, entitag.get_embedder("local")),
        "words": train(corpora, None),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    options.output.write_text(json.dumps(train_both(options.corpora), separators=(",", ":")) + "\n")
