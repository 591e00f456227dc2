"""Fitting and tagging by words alone as the tagged entries grow, and what the neighbour index costs.

The corpus needs a `split`. Each model is fitted by the whole `fit` command on a random sample of the training
entries, and scored on the test entries at the threshold that it chose.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from processes import ENTITAG, run

import entitag
from entitag.corpus.tables import write_table
from entitag.terminal import table

COLUMNS = ["Tagged entries", "fit, s", "fit, MB", "load, s", "ms an entry", "Tag F1", "without the index"]


def measure(folder, train, test, options):
    entries, model = folder / "entries.jsonl", folder / "model"
    write_table(
        entries, ["id", "text", "tags"], zip(train.ids, train.texts, map(list, train.tags), strict=True)
    )
    settings = ["--embedder", "none", "--vocabulary", options.vocabulary, "--language", options.language]
    cost = run(*ENTITAG, "fit", entries, *settings, "-o", model, ENTITAG_CACHE_DIR=folder / "cache")
    start = time.perf_counter()
    tagger = entitag.Tagger.load(model)
    tagger.suggest(test.texts[:10])
    loaded = time.perf_counter()
    f1 = tagger.score(test)
    each = 1000 * (time.perf_counter() - loaded) / len(test)
    vars(tagger.method_.kernel_)["index"] = None  # so that each entry is compared with all training entries
    return [cost.seconds, cost.megabytes, loaded - start, each, f1, tagger.score(test)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("vocabulary")
    parser.add_argument("--language", default="auto")
    parser.add_argument("--sizes", type=int, nargs="+", default=[28_000, 280_000])
    options = parser.parse_args()
    corpus = entitag.read_corpus(options.corpus)
    train, test = (
        [row for row, own in enumerate(corpus.splits) if own == part] for part in ("train", "test")
    )
    rows = []
    for size in options.sizes:
        sample = corpus.select(sorted(random.Random(0).sample(train, min(size, len(train)))))
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(Path(scratch), sample, corpus.select(test), options)
        rows.append([f"{len(sample):,}", *(f"{figure:.4g}" for figure in figures)])
    print(table(COLUMNS, rows))


if __name__ == "__main__":
    main()
