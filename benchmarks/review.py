"""How long a decision takes on a large collection, with the model at rest and while it learns.

The entries are those of a corpus, repeated in pairs up to the size. A decision is timed from the request
until the next screen has arrived, which includes the write to disk.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from page_client import Page, serving

import entitag
from entitag.corpus.tables import write_table
from entitag.terminal import table

N_TAGGED, N_TIMED = 5000, 200


def write_corpus(path, source, size):
    corpus, rng = entitag.read_corpus(source).tagged(), random.Random(0)
    pairs = (rng.sample(range(len(corpus)), 2) for _ in range(size))
    rows = (
        (
            number,
            f"{corpus.texts[a]}\n{corpus.texts[b]}",
            corpus.tags[a] + corpus.tags[b] if number < N_TAGGED else [],
        )
        for number, (a, b) in enumerate(pairs)
    )
    write_table(path, ["id", "text", "tags"], rows)


def answer(card):
    if "choices" not in card:
        return {"question": card["question"], "verdict": "accept" if card["ticked"] else "reject"}
    ticked, unticked = (
        [c["entity"] for c in card["choices"] if c["ticked"] == kind] for kind in (True, False)
    )
    return {"question": card["question"], "verdict": "accept", "ticked": ticked, "unticked": unticked}


def time_decisions(page, view):
    """Milliseconds for each decision, and whether the model was learning meanwhile."""
    screen, times, learning = page.get("screen", view=view), [], []
    for _ in range(N_TIMED):
        start = time.perf_counter()
        page.post("decide", answers=list(map(answer, screen["cards"])))
        screen = page.get("screen", view=view)
        times.append(1000 * (time.perf_counter() - start))
        learning.append(screen["status"]["is_fitting"])
    return times, learning


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--embedder", default="none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(path := Path(folder, "entries.csv"), options.corpus, options.entries)
        start, rows = time.perf_counter(), []
        with serving("review", path, "--embedder", options.embedder) as (_, address):
            print(f"{options.entries:,} entries: the page opened after {time.perf_counter() - start:.0f} s")
            for view in ("entries", "suggestions", "entities"):
                times, learning = time_decisions(Page(address), view)
                rows.append(
                    [
                        view,
                        *(f"{ms:.0f}" for ms in np.percentile(times, [50, 95])),
                        f"{np.mean(learning):.0%}",
                    ]
                )
    print(table(["View", "Median, ms", "95th percentile", "During a refit"], rows))


if __name__ == "__main__":
    main()
