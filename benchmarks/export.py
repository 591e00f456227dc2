"""The time and memory of an export, at the usual size and at ten times that, in each format that is written.

Every tenth entry has a decision. Each export runs in a process of its own, which has imported all it needs.

    python benchmarks/export.py [--entries 10000] [NAME ...]
"""

import argparse
import json
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pymarc
import rispy

from entitag import read_corpus
from entitag.corpus.tables import write_table
from entitag.review import export_corpus
from entitag.review.decisions import Decision, TagSubject
from entitag.review.identity import EntryRef

NAMES = ["in.csv", "in.jsonl", "in.json", "in.xlsx", "in.parquet", "annif.tsv", "fasttext.txt"]
NAMES += ["in.mrc", "in.xml", "in.ris", "notes"]
N_ENTITIES = 500


def marc_record(entry_id: str, text: str, tags: list[str]) -> pymarc.Record:
    """A record with a title and subject headings."""
    values = [("245", text), *(("650", tag) for tag in tags)]
    fields = [pymarc.Field(n, pymarc.Indicators(" ", "0"), [pymarc.Subfield("a", v)]) for n, v in values]
    return pymarc.Record(fields=[pymarc.Field("001", data=entry_id), *fields])


def write_corpus(path: Path, n_entries: int) -> None:
    """Write entries of about 300 characters with two tags each, and keep the decisions on them."""
    rows = [
        (
            str(n),
            f"Entry {n}. " + "An otter slid down the bank. " * 10,
            [f"urn:x:{(n + k) % N_ENTITIES}" for k in (0, 1)],
        )
        for n in range(n_entries)
    ]
    if path.name == "annif.tsv":
        path.write_text("".join(f"{text}\t<{'> <'.join(tags)}>\n" for _, text, tags in rows))
    elif path.name == "fasttext.txt":
        path.write_text("".join(f"__label__{' __label__'.join(tags)} {text}\n" for _, text, tags in rows))
    elif path.suffix == ".parquet":
        pq.write_table(pa.table(list(map(list, zip(*rows, strict=True))), ["id", "text", "tags"]), path)
    elif path.suffix in (".mrc", ".xml"):
        writer = (pymarc.MARCWriter if path.suffix == ".mrc" else pymarc.XMLWriter)(path.open("wb"))
        for row in rows:
            writer.write(marc_record(*row))
        writer.close()
    elif path.suffix == ".ris":
        references = [
            {"type_of_reference": "JOUR", "title": text, "keywords": tags} for _, text, tags in rows
        ]
        path.write_text(rispy.dumps(references))
    elif path.name == "notes":
        path.mkdir(exist_ok=True)
        for entry_id, text, tags in rows:
            (path / f"{entry_id}.md").write_text(f"---\ntags: {json.dumps(tags)}\n---\n{text}\n")
    else:
        write_table(path, ["id", "text", "tags"], rows, force=True)
    corpus = read_corpus(path)
    refs = [EntryRef.of(corpus, row) for row in range(0, n_entries, 10)]
    path.with_name("entries").write_text(json.dumps(refs))


def measure(path: Path) -> tuple[float, float]:
    """The processor seconds of one export, and the megabytes by which it raises the peak memory."""
    refs = json.loads(path.with_name("entries").read_text())
    decisions = [Decision(TagSubject(EntryRef(*ref), "urn:x:new"), "accept") for ref in refs]
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    export_corpus(path, path.with_stem("out"), decisions, force=True)
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("names", nargs="*", default=NAMES)
    arguments = parser.parse_args()
    usual = arguments.entries
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        os.environ["ENTITAG_CACHE_DIR"] = folder
        for path in (Path(folder, name) for name in arguments.names):
            figures = []
            for n_entries in (usual, 10 * usual):
                pool.submit(write_corpus, path, n_entries).result()
                figures += pool.submit(measure, path).result()
            print("{:14}{:6.2f} s{:6.0f} MB; at ten times{:7.2f} s{:6.0f} MB".format(path.name, *figures))


if __name__ == "__main__":
    main()
