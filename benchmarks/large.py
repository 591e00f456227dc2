"""Fitting and tagging with very many tagged entries, by words alone.

Each entry is made by joining two entries of a corpus. Training and test entries use separate parts of it.
`fit` is timed as the whole command, and Annif's Omikuji for its training alone.
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

from compare import run_peer
from processes import ENTITAG, run

import entitag
from entitag.corpus.tables import write_table
from entitag.terminal import table

N_TIMED = 3000


def pairs(corpus, count):
    rng = random.Random(0)
    for number in range(count):
        a, b = rng.randrange(len(corpus)), rng.randrange(len(corpus))
        yield (
            number,
            f"{corpus.texts[a]}\n{corpus.texts[b]}",
            list(dict.fromkeys(corpus.tags[a] + corpus.tags[b])),
        )


def omikuji_seconds(python, folder, entries):
    _, texts, tags = zip(*entries, strict=True)
    column = {name: number for number, name in enumerate(sorted(set().union(*tags)))}
    job = {"language": "en", "names": list(column), "texts": texts, "only_train": "omikuji"}
    (folder / "job.json").write_text(
        json.dumps(job | {"tags": [[column[name] for name in own] for own in tags]})
    )
    return run_peer(python, "run_annif.py", folder)[0].seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 300_000, 1_000_000])
    parser.add_argument("--annif", metavar="PYTHON", help="also train Omikuji, on the second size")
    options = parser.parse_args()
    corpus = entitag.read_corpus(options.corpus).tagged()
    train = corpus.select(row for row in range(len(corpus)) if row % 5)
    _, texts, tags = zip(*pairs(corpus.select(range(0, len(corpus), 5)), N_TIMED), strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        for size in options.sizes:
            write_table(folder / "entries.jsonl", ["id", "text", "tags"], pairs(train, size))
            cost = run(
                *ENTITAG, "fit", folder / "entries.jsonl", "--embedder", "none", "-o", folder / "model"
            )
            start = time.perf_counter()
            tagger = entitag.Tagger.load(folder / "model")
            tagger.suggest(texts[:10])
            loaded = time.perf_counter()
            tagger.suggest(texts)
            each = 1000 * (time.perf_counter() - loaded) / N_TIMED
            figures = [cost.seconds, cost.megabytes, loaded - start, each, tagger.score(texts, tags)]
            rows.append([f"{size:,}", *(f"{figure:.4g}" for figure in figures)])
        print(
            table(["Tagged entries", "fit, s", "fit, MB", "load, s", "ms an entry", "Tag F1"], rows),
            flush=True,
        )
        if options.annif:
            size = options.sizes[:2][-1]
            print(f"Omikuji on {size:,}: {omikuji_seconds(options.annif, folder, pairs(train, size)):.0f} s")


if __name__ == "__main__":
    main()
