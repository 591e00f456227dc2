"""Off-topic text: fit on 1,000 tagged entries of each corpus, and see how often other corpora get a tag."""

import argparse
from pathlib import Path

import numpy as np

import entitag
from entitag.terminal import table

N_TRAINING, N_TESTED = 1000, 500

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--embedder", default="local")
    options = parser.parse_args()

    shuffled = {}
    for path in options.corpora:
        corpus = entitag.read_corpus(path).tagged()
        shuffled[path.name.partition(".")[0]] = corpus.select(
            np.random.default_rng(0).permutation(len(corpus))
        )
    rows = []
    for name, corpus in shuffled.items():
        tagger = entitag.Tagger(options.embedder).fit(corpus.select(range(N_TRAINING)))
        predicted = (tagger.predict(other.texts[-N_TESTED:]) for other in shuffled.values())
        rows.append([name, *(f"{np.mean([bool(tags) for tags in each]):.1%}" for each in predicted)])
    print(table(["Model", *shuffled], rows))
