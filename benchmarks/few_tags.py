"""The learning curve from no tagged entry on: F1 of `predict` in round 0, given all tag names.

The first n training entries by the CRC of their ids keep their tags, and the others are given as untagged.
"""

import argparse
import zlib
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import entitag
from entitag import metrics
from entitag.evaluation.rounds import plan_rounds
from entitag.methods.learned import prior
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import tag_matrix
from entitag.terminal import table

SIZES = [0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 300]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument(
        "--prior", type=Path, help="another prior.json, such as one trained without this corpus"
    )
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--language", default="english")
    parser.add_argument(
        "--validation", action="store_true", help="score the validation fold, and not the test fold"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    options = parser.parse_args()

    corpus = entitag.read_corpus(options.corpus).tagged()
    round = plan_rounds(corpus, Examples.from_corpus(corpus)[0]).rounds[0]
    train = corpus.select(sorted(round.train, key=lambda row: zlib.crc32(corpus.ids[row].encode())))
    scored, names = (
        corpus.select(round.validation if options.validation else round.test),
        sorted(set().union(*corpus.tags)),
    )
    figures = []
    with patch.object(prior, "FILE", options.prior or prior.FILE):
        for n in options.sizes:
            given = replace(train, tags=train.tags[:n] + [[]] * (len(train) - n))
            tagger = entitag.Tagger(options.embedder, vocabulary=names, language=options.language).fit(given)
            f1 = metrics.tag_f1(tag_matrix(scored.tags, names), tag_matrix(tagger.predict(scored), names))
            figures.append(f"{f1:.3f}")
    print(table(["Tagged entries", *map(str, options.sizes)], [["Tag F1", *figures]]))


if __name__ == "__main__":
    main()
