"""How entitag's costs grow: start-up, `entitag tag` on ten times the entries, and a very large vocabulary."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from processes import ENTITAG, run

import entitag

SAMPLE = Path(__file__).parent.parent / "examples" / "myths.csv"


def start_up():
    commands = (
        [Path(sys.executable).with_name("entitag"), "--help"],
        [sys.executable, "-c", "import numpy, scipy.sparse"],
    )
    ours, imports = (statistics.median(run(*command).seconds for _ in range(11)) for command in commands)
    print(
        f"entitag --help: {ours:.3f} s, {ours / imports:.2f} times the time to import numpy and scipy.sparse"
    )


def write_entries(path, texts, n_entries):
    """The texts in turn, each with a word of its own, so that no two entries are the same."""
    with path.open("w") as file:
        for number in range(n_entries):
            print(
                json.dumps({"id": f"e{number}", "text": f"{texts[number % len(texts)]} x{number}"}), file=file
            )
    return path


def streaming(folder, corpus, n_entries):
    entitag.Tagger("none").fit(corpus).save(folder / "model")
    costs = []
    for size in (n_entries // 10, n_entries):
        entries = write_entries(folder / "entries.jsonl", corpus.texts, size)
        costs.append(cost := run(*ENTITAG, "tag", folder / "model", entries, "-o", folder / f"{size}.csv"))
        print(f"entitag tag, {size:,} entries: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB", flush=True)
    small, large = costs
    print(f"  time x {large.seconds / small.seconds:.1f}, memory x {large.megabytes / small.megabytes:.2f}")


def many_entities(folder, corpus):
    names = [
        f"{word}{number} {word}"
        for number in range(10_000)
        for word in ("isle", "hill", "cape", "bay", "ford")
    ]
    (folder / "names.txt").write_text("\n".join(names))
    few = corpus.tagged().select(range(min(200, len(corpus.tagged()))))
    lines = (json.dumps({"text": text, "tags": tags}) for text, tags in zip(few.texts, few.tags, strict=True))
    (folder / "few.jsonl").write_text("\n".join(lines))
    entries = write_entries(folder / "entries.jsonl", corpus.texts, 10_000)
    commands = {
        "fit on 200": [
            "fit",
            folder / "few.jsonl",
            "--vocabulary",
            folder / "names.txt",
            "-o",
            folder / "wide",
        ],
        "tag 10,000": ["tag", folder / "wide", entries, "-o", folder / "wide.csv"],
    }
    for name, arguments in commands.items():
        cost = run(*ENTITAG, *arguments, ENTITAG_CACHE_DIR=folder / "cache")
        print(f"50,000 entities, empty cache, {name}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=SAMPLE, help="short entries, some tagged")
    parser.add_argument("--entries", type=int, default=1_000_000)
    options = parser.parse_args()
    start_up()
    with tempfile.TemporaryDirectory() as scratch:
        streaming(Path(scratch), entitag.read_corpus(options.corpus), options.entries)
        many_entities(Path(scratch), entitag.read_corpus(options.corpus))
