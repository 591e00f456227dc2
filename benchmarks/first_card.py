"""The wait for the review page's first card on a first run: with words alone, and with the default embedder.

Each run has an empty vector cache. The CPU time is that of the server and of its fitting process.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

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
    return [embedder, f"{wall:.1f}", f"{cpu:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    rows = [wait_for_card(options.corpus, embedder) for embedder in ["none", "local"] * options.repeats]
    print(table(["Embedder", "Wall, s", "CPU, s"], rows))


if __name__ == "__main__":
    main()
