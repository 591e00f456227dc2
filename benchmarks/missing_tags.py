"""How well missing tags are found.

One tag is removed from 30% of the entries that have several. All absent (entry, entity) pairs are ranked, and
as many are taken as were removed. The measure is the share of those that are the removed ones.
"""

import argparse
import random
import statistics
from dataclasses import replace

import entitag


def share_found(corpus, method, seed):
    rng = random.Random(seed)
    several = [row for row, tags in enumerate(corpus.tags) if len(tags) > 1]
    removed = {(row, rng.choice(corpus.tags[row])) for row in rng.sample(several, round(0.3 * len(several)))}
    left = [[tag for tag in tags if (row, tag) not in removed] for row, tags in enumerate(corpus.tags)]
    tagger = entitag.Tagger(method=method, vocabulary=sorted({tag for tags in corpus.tags for tag in tags}))
    suggestions = tagger.fit_suggest(replace(corpus, tags=left), threshold=0.05)
    ranked = sorted((-s.probability, row, s.entity) for row, found in enumerate(suggestions) for s in found)
    return sum((row, entity) in removed for _, row, entity in ranked[: len(removed)]) / len(removed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--method", default="learned")
    options = parser.parse_args()
    tagged = entitag.read_corpus(options.corpus).tagged()
    shares = [share_found(tagged, options.method, seed) for seed in range(5)]
    print(f"{statistics.mean(shares):.3f}, the mean of five draws:", *(f"{share:.3f}" for share in shares))
