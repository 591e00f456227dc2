"""The time and memory of reading a corpus and a vocabulary, beside those of only parsing the same file.

The corpus is first written as JSON Lines and as CSV. Each reading runs in a process of its own.

    python benchmarks/reading.py CORPUS [--vocabulary FILE] [--language NAME]
"""

import argparse
import csv
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pyoxigraph

from entitag import read_corpus, read_vocabulary
from entitag.corpus.tables import write_table

MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024  # in the unit of `ru_maxrss`


def write_copy(corpus_path: Path, path: Path) -> None:
    """Write a corpus in another format, with a column that is neither its id, its text nor its tags."""
    corpus = read_corpus(corpus_path)
    rows = zip(corpus.ids, corpus.texts, corpus.tags, range(len(corpus)), strict=True)
    write_table(path, ["id", "text", "tags", "shelf"], rows)


def parse(path: Path) -> list:
    """The triples, rows or lines of a file, as its parser gives them."""
    if path.suffix in (".ttl", ".nt", ".rdf"):
        return list(pyoxigraph.parse(path=path))
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return list(csv.reader(file))
        return list(map(json.loads, file) if path.suffix == ".jsonl" else file)


def measure(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """The processor seconds of one reading, and the megabytes by which it raises the peak memory."""
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    read(path)
    seconds = time.process_time() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / MEGABYTE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--vocabulary", type=Path, help="SKOS, a CSV or JSON Lines table, or a list of names")
    parser.add_argument("--language", default="english")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        readers = {Path(folder, name): read_corpus for name in ("corpus.jsonl", "corpus.csv")}
        for path in readers:
            pool.submit(write_copy, options.corpus, path).result()
        if options.vocabulary:
            readers[options.vocabulary] = partial(read_vocabulary, language=options.language)
        for path, read in readers.items():
            seconds, megabytes = pool.submit(measure, read, path).result()
            parsing_seconds, parsing_megabytes = pool.submit(measure, parse, path).result()
            print(
                f"{path.name:24}{seconds:6.2f} s{megabytes:6.0f} MB; only parsing{parsing_seconds:6.2f} s"
                f"{parsing_megabytes:6.0f} MB; {seconds / parsing_seconds:.1f} times as long"
            )


if __name__ == "__main__":
    main()
