"""A second command on an unchanged collection, against the first: by the CLI, the library and the page.

The collection is a random sample of a JSON Lines corpus, with a part of its tags removed, and is fitted on
words alone. Each use is run with an empty cache, then again, and then with only what `suggest` has cached.
The times are CPU times of the whole process, with its imports, and for the page also of its fitting process.
"""

import argparse
import gzip
import hashlib
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from page_client import Page, serving
from processes import ENTITAG

from entitag.terminal import table

SCRIPT = """
import sys, entitag
suggestions = entitag.Collection(sys.argv[1], vocabulary=sys.argv[2:] or None, embedder="none").suggest()
print([[(s.entity, s.probability, s.evidence.similar) for s in found] for found in suggestions])
"""
OUTPUTS = {"suggest": "suggestions.csv", "fit": "model.entitag", "graph": "edges.csv"}
USES = ["suggest", "library", "review", "fit", "graph"]


def write_sample(corpus, path, n_entries, untagged_share):
    rng = random.Random(0)
    with (gzip.open if corpus.suffix == ".gz" else open)(corpus, "rt", encoding="utf-8") as file:
        lines = file.readlines()
    with path.open("w", encoding="utf-8") as file:
        for entry in map(json.loads, rng.sample(lines, min(n_entries, len(lines)))):
            tags = entry["tags"] if rng.random() > untagged_share else []
            print(json.dumps({"id": entry["id"], "text": entry["text"], "tags": tags}), file=file)


def cpu_and_output(*command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(list(map(str, command)), capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode()[-2000:])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def run(use, corpus, vocabulary, cache):
    """Return the CPU seconds of one use, and a digest of its result."""
    os.environ["ENTITAG_CACHE_DIR"] = str(cache)
    options = [corpus, "--embedder", "none", *(f"--vocabulary={path}" for path in vocabulary)]
    if use == "library":
        seconds, result = cpu_and_output(sys.executable, "-c", SCRIPT, corpus, *vocabulary)
    elif use == "review":
        with serving("review", *options, quietly=True) as (server, address):
            result = json.dumps(Page(address).get("screen", view="entries")["cards"]).encode()
            process = psutil.Process(server.pid)
            seconds = sum(sum(own.cpu_times()[:2]) for own in [process, *process.children(recursive=True)])
    else:
        output = corpus.with_name(OUTPUTS[use])
        seconds, _ = cpu_and_output(*ENTITAG, use, *options, "-o", output, "--force")
        result = output.read_bytes()
    return seconds, hashlib.sha256(result).digest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--vocabulary", type=Path, action="append", default=[])
    parser.add_argument("--entries", type=int, default=16_000)
    parser.add_argument("--untagged", type=float, default=0.3, help="the share that loses its tags")
    parser.add_argument("--uses", nargs="*", choices=USES[1:], default=USES[1:], help="besides suggest")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        folder, corpus = Path(name), Path(name, "collection.jsonl")
        write_sample(options.corpus, corpus, options.entries, options.untagged)
        for use in ["suggest", *options.uses]:
            runs = [run(use, corpus, options.vocabulary, folder / use) for _ in range(2)]
            if use != "suggest":
                copy = shutil.copytree(folder / "suggest", folder / f"{use} after suggest")
                runs.append(run(use, corpus, options.vocabulary, copy))
            (first, _), *later = runs
            cells = [f"{seconds:.1f} s, {first / seconds:.1f} times as fast" for seconds, _ in later]
            is_same = len({digest for _, digest in runs}) == 1
            megabytes = sum(file.stat().st_size for file in (folder / use).rglob("*")) / 1e6
            rows.append(
                [use, f"{first:.1f} s", *[*cells, ""][:2], "yes" if is_same else "NO", f"{megabytes:.0f}"]
            )
            print(rows[-1], file=sys.stderr)
    print(table(["Use", "First", "Again", "After suggest", "Same result", "Cache, MB"], rows))


if __name__ == "__main__":
    main()
