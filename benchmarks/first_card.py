"""The wait for the review page's first card on a first run: with words alone, and with the default embedder.

Each run has an empty cache. The CPU time is that of the server and of its fitting process.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from page_client import Page, serving

from entitag.terminal import table


def wait_for_card(corpus, embedder):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ENTITAG_CACHE_DIR"], start = folder, time.perf_counter()
        options = ["--embedder", embedder, "--log", Path(folder, "log.jsonl")]
        with serving("review", corpus, *options, quietly=True) as (server, address):
            assert Page(address).get("screen", view="entries")["cards"]
            wall, process = time.perf_counter() - start, psutil.Process(server.pid)
            cpu = sum(sum(own.cpu_times()[:2]) for own in [process, *process.children(recursive=True)])
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    runs = [[wait_for_card(options.corpus, own) for own in ("none", "local")] for _ in range(options.repeats)]
    words, vectors = np.median(runs, axis=0)
    figures = {"Words alone": words, "Default embedder": vectors, "Ratio": vectors / words}
    print(
        table(
            ["", "Wall, s", "CPU, s"], [[name, *map("{:.2f}".format, row)] for name, row in figures.items()]
        )
    )


if __name__ == "__main__":
    main()
