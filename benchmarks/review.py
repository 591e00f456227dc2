"""How long decisions, and the table's searches, sorts and pages, take on a large collection.

The entries are those of a corpus, repeated in pairs up to the size. A decision is timed from the request
until the next screen has arrived, which includes the write to disk.
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from page_client import Page, serving

import entitag
from entitag.corpus.tables import write_table
from entitag.terminal import table

N_TAGGED, N_TIMED = 5000, 200


def write_corpus(path, corpus, size):
    rng = random.Random(0)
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


def decisions(page, view):
    """Decide one screen after another, and say each time whether the model was learning."""
    screen = page.get("screen", view=view)
    while True:
        page.post("decide", answers=list(map(answer, screen["cards"])))
        screen = page.get("screen", view=view)
        yield screen["status"]["is_fitting"]


def table_requests(page, controls):
    """Ask for the table again and again, with the controls that a function gives."""
    while True:
        yield page.get("screen", view="table", **controls())["status"]["is_fitting"]


def table_controls(corpus, n_entries):
    """For each kind of request, a function that draws its controls. Words are as common as in the texts."""
    rng = random.Random(0)

    def words(n):
        own = rng.choice(corpus.texts).split()
        return " ".join(own[(start := rng.randrange(len(own))) : start + n]).replace('"', "")

    def sort():
        return rng.choice(["", "-"]) + rng.choice(["id", "text", "tags", "suggestions", "state"])

    def query():
        return rng.choice([words(1), words(3), f'"{words(3)}"', rng.randrange(n_entries)])

    def filters():
        having = rng.choice(["", "tagged", "suggested", "named"])
        return {"entity": rng.choice(rng.choice(corpus.tags)), "having": having, "sort": sort()}

    return {
        "Table: search": lambda: {"search": query(), "sort": rng.choice(["", sort()])},
        "Table: sort": lambda: {"sort": sort()},
        "Table: page": lambda: {"sort": sort(), "page": rng.randrange(n_entries // 50)},
        "Table: filter": filters,
    }


def timed(requests, server):
    """The milliseconds of wall time and of the server's CPU time, and the share made during a refit."""
    process, wall, cpu, learning = psutil.Process(server.pid), [], [], []
    for _ in range(N_TIMED):
        start, used = time.perf_counter(), sum(process.cpu_times()[:2])
        learning.append(next(requests))
        wall.append(1000 * (time.perf_counter() - start))
        cpu.append(1000 * (sum(process.cpu_times()[:2]) - used))  # counted in ticks, as a rule of 10 ms
    figures = [*np.percentile(wall, [50, 95]), np.mean(cpu), np.percentile(cpu, 95)]
    return [*(f"{ms:.0f}" for ms in figures), f"{np.mean(learning):.0%}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--embedder", default="none")
    options = parser.parse_args()
    os.environ["ENTITAG_MODEL_CACHE_MB"] = "0"  # the page is timed with a real fit
    corpus = entitag.read_corpus(options.corpus).tagged()
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(path := Path(folder, "entries.csv"), corpus, options.entries)
        start = time.perf_counter()
        with serving("review", path, "--embedder", options.embedder) as (server, address):
            print(f"{options.entries:,} entries: the page opened after {time.perf_counter() - start:.0f} s")
            page, controls = Page(address), table_controls(corpus, options.entries)
            kinds = {
                f"Decision: {view}": decisions(page, view) for view in ("entries", "suggestions", "entities")
            }
            kinds |= {name: table_requests(page, own) for name, own in controls.items()}
            rows = [[name, *timed(requests, server)] for name, requests in kinds.items()]
    print(table(["Request", "Wall: median, ms", "95%", "CPU: mean", "95%", "During a refit"], rows))


if __name__ == "__main__":
    main()
