"""The time and peak memory of each command that needs no key and no torch, beside its Python call.

Each runs in a new process with an empty cache, so the figures are those of a first run and include the
imports. Times are also given as ratios to the `fit` command. `review` and `serve` are timed until their first
answer. `sweep` needs vectors, and always uses the local embedder.

    python benchmarks/commands.py examples/myths.csv
    python benchmarks/commands.py cooking-titles.jsonl.gz --sample 3000
"""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from urllib.request import urlopen

import psutil
from page_client import Page, serving
from partly_tagged import draw
from processes import ENTITAG, run

import entitag
from entitag.corpus.tables import write_table
from entitag.terminal import progress, table

# Each command's arguments, and the Python that does the same. Later ones use the files of earlier ones.
COMMANDS = {
    "fit": ("fit entries.csv -o model.entitag", "collection().fit().save('python.entitag')"),
    "suggest": ("suggest entries.csv -o suggestions.csv", "collection().suggest().to_columns()"),
    "tag": (
        "tag model.entitag entries.csv -o tags.csv",
        "entitag.Tagger.load('model.entitag').suggest(collection().corpus).to_columns()",
    ),
    "evaluate": ("evaluate entries.csv", "print(collection().evaluate())"),
    "evaluate --report": (
        "evaluate entries.csv --report report.html",
        "entitag.report.write_report(collection().evaluate(), 'python.html')",
    ),
    "graph": (
        "graph entries.csv -o graph.html",
        "entitag.graph.write_graph(collection().graph(), 'python-graph.html')",
    ),
    "publish": ("publish entries.csv -o site", "collection().publish('python-site')"),
    "discover": (
        "discover entries.csv -o names.csv",
        "entitag.discover((c := collection()).corpus, c.vocabulary)",
    ),
    "vocabulary": (
        "vocabulary entries.csv -o entities.ttl",
        "entitag.write_vocabulary(collection().vocabulary, 'python.ttl')",
    ),
    "sweep": (
        "sweep entries.csv --embedder local --round 0",
        "entitag.sweep_centroids((c := collection()).corpus, vocabulary=c.journal.vocabulary, rounds=[0])",
    ),
    "audit": ("audit entries.csv --spot-check -o sample.csv", "collection().spot_check(new=True)"),
    "export": (
        "export entries.csv -o finished.csv --accept-above 0.5",
        "collection().export('python.csv', accept_above=0.5)",
    ),
    "embedders": ("embedders", None),
    "judges": ("judges", None),
    "methods": ("methods", "entitag.method_names()"),
    "cache": ("cache", None),
    "--help": ("--help", None),
}
PRELUDE = "import entitag; collection = lambda: entitag.Collection('entries.csv'); "
FIRST_REQUEST = (
    "entitag.serving.create_app('model.entitag').test_client()"
    ".post('/v1/projects/model/suggest', data={'text': 'A text.'})"
)


def write_entries(corpus, sample):
    """Copy the corpus. Of a sample, only two fifths of the entries keep their tags."""
    rows = list(zip(corpus.ids, corpus.texts, corpus.tags, strict=True))
    if sample:
        rows = sorted(rows, key=lambda row: draw(f"order {row[0]}", 2**32))[:sample]
        rows = [(id, text, tags if draw(id, 5) < 2 else []) for id, text, tags in rows]
    write_table("entries.csv", ["id", "text", "tags"], rows)


def measure(*command):
    """Run a command, and return its wall time, CPU time and peak memory."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, megabytes = run(*command, ENTITAG_CACHE_DIR=tempfile.mkdtemp(dir=Path.cwd()))
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, megabytes


def measure_server(arguments, ask):
    """The same until a server has answered `ask(address)`. Its memory is that of all its processes then."""
    os.environ["ENTITAG_CACHE_DIR"], start = tempfile.mkdtemp(dir=Path.cwd()), time.perf_counter()
    with serving(*arguments.split(), quietly=True) as (server, address):
        ask(address)
        seconds, process = time.perf_counter() - start, psutil.Process(server.pid)
        processes = [process, *process.children(recursive=True)]
        cpu = sum(sum(own.cpu_times()[:4]) for own in processes)
        return seconds, cpu, sum(own.memory_info().rss for own in processes) / 2**20


def first_card(address):
    assert Page(address).get("screen", view="entries")["cards"]


def first_suggestions(address):
    with urlopen(f"{address}v1/projects/model/suggest", b"text=A+text.") as response:
        assert "results" in json.load(response)


def measure_all(settings):
    """Yield each command's name, its cost, and that of its Python call if it has one."""
    yield "init", measure(*ENTITAG, "init", "entries.csv", *settings), None
    for name, (arguments, call) in COMMANDS.items():
        command = measure(*ENTITAG, *arguments.split())
        yield name, command, call and measure(sys.executable, "-c", PRELUDE + call)
    yield "review", measure_server("review entries.csv", first_card), None
    server = measure_server("serve model.entitag --workers 1", first_suggestions)
    yield "serve", server, measure(sys.executable, "-c", PRELUDE + FIRST_REQUEST)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--vocabulary", type=Path)
    parser.add_argument("--sample", type=int, help="take so many entries, and untag three fifths of them")
    parser.add_argument("--embedder", choices=["none", "local"], default="none")
    options = parser.parse_args()
    corpus, settings = entitag.read_corpus(options.corpus), ["--embedder", options.embedder]
    settings += ["--vocabulary", options.vocabulary.resolve()] if options.vocabulary else []

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_entries(corpus, options.sample)
        costs = {
            name: both for name, *both in progress(measure_all(settings), "Measuring", len(COMMANDS) + 3)
        }
    (fit_seconds, _, _), _ = costs["fit"]

    def cells(seconds, cpu, megabytes):
        return [f"{seconds:.1f}", f"{seconds / fit_seconds:.2f}", f"{cpu:.1f}", f"{megabytes:,.0f}"]

    rows = [
        [name, *cells(*command), *(cells(*call) if call else [])] for name, (command, call) in costs.items()
    ]
    figures = ["times fit", "CPU, s", "MB"]
    print(table(["", "Command, s", *figures, "Python, s", *figures], rows))


if __name__ == "__main__":
    main()
