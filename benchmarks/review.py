"""How long a decision takes with many suggestions loaded.

Starts `entitag review` on made-up entries and posts decisions over HTTP. Each is timed from the request to
the reply that holds the next card, which includes the write to disk.

    python benchmarks/review.py [--suggestions 50000] [--decided 25000]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from entitag import Corpus, Suggestion
from entitag.corpus.tables import write_table
from entitag.review import read_suggestions, write_suggestions
from entitag.review.decisions import Decision, append_to_log, log_path
from entitag.tagging.suggestion import Evidence, Match, SimilarEntry

PER_ENTRY = 2
TIMED = 200


def write_files(folder: Path, n_suggestions: int, n_decided: int) -> tuple[Path, Path]:
    """A corpus of 100-word entries, its suggestions, and decisions on the surest of them."""
    rng = random.Random(0)
    words = [f"word{number}" for number in range(1000)]
    entries = [rng.sample(words, 100) for _ in range(n_suggestions // PER_ENTRY)]
    ids = [str(number) for number in range(len(entries))]
    corpus = Corpus(ids, [" ".join(entry) for entry in entries], [[] for _ in entries])

    def suggestion(word: str, text: str) -> Suggestion:
        similar = tuple(SimilarEntry(entry_id, 0.5) for entry_id in rng.sample(ids, 3))
        match = Match(word, text.index(word), text.index(word) + len(word))
        return Suggestion(word, rng.random(), Evidence((match,), similar))

    found = [[suggestion(word, text) for word in text.split()[:PER_ENTRY]] for text in corpus.texts]
    corpus_path, suggestions_path = folder / "entries.csv", folder / "suggestions.csv"
    write_table(corpus_path, ["id", "text"], zip(ids, corpus.texts, strict=True))
    write_suggestions(suggestions_path, [(corpus, found)])
    rows = sorted(read_suggestions(suggestions_path), key=lambda row: -row.suggestion.probability)
    append_to_log(log_path(corpus_path), [Decision(row.subject, "accept") for row in rows[:n_decided]])
    return corpus_path, suggestions_path


def time_decisions(address: str) -> list[float]:
    """Milliseconds for each of a run of accepts, rejects, skips and undos."""
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/api/next")
    state, times = json.load(connection.getresponse()), []
    for verdict in ["accept", "reject", "skip", "undo"] * (TIMED // 4):
        item = state["recent"][0] if verdict == "undo" else state["item"]
        body = json.dumps({"key": item["key"], "verdict": verdict})
        start = time.perf_counter()
        connection.request("POST", "/api/decide", body, {"Content-Type": "application/json"})
        state = json.load(connection.getresponse())
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--suggestions", type=int, default=50_000)
    parser.add_argument("--decided", type=int, default=25_000, help="how many are decided at the start")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = write_files(Path(folder), options.suggestions, options.decided)
        start = time.perf_counter()
        command = [sys.executable, "-m", "entitag", "review", *files, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().split()[-1]
                startup = time.perf_counter() - start
                times = time_decisions(address)
            finally:
                server.kill()
    print(f"{options.suggestions:,} suggestions, {options.decided:,} decided: started in {startup:.1f} s")
    print(f"A decision: median {statistics.median(times):.0f} ms, slowest of {TIMED} {max(times):.0f} ms")


if __name__ == "__main__":
    main()
