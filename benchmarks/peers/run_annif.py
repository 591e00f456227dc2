"""Train and score Annif's MLLM and Omikuji backends. Runs in Annif's own environment: `run_annif.py FOLDER`.

It reads FOLDER/job.json, and writes each round's scores and FOLDER/times.json.
"""

import json
import logging
import multiprocessing
import statistics
import sys
import time
from pathlib import Path

from annif.corpus import Document, DocumentList, SubjectSet
from annif.registry import AnnifRegistry
from annif.vocab import VocabFileTSV
from scipy.sparse import save_npz, vstack

JOBS = 2
BACKENDS = {
    "mllm": "",
    "omikuji": "cluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "ensemble": "sources=mllm,omikuji",
}

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
LANGUAGE = job["language"]


def set_up():
    analyzer = "snowball(english)" if LANGUAGE == "en" else f"simplemma({LANGUAGE})"
    common = f"language={LANGUAGE}\nvocab=tags\nanalyzer={analyzer}"
    sections = [f"[{name}]\nname={name}\nbackend={name}\n{common}\n{more}" for name, more in BACKENDS.items()]
    (folder / "projects.cfg").write_text("\n".join(sections))
    labels = (" ".join(name.replace("-", " ").split()) for name in job["names"])
    (folder / "tags.tsv").write_text("".join(f"<urn:tag:{n}>\t{label}\n" for n, label in enumerate(labels)))
    registry = AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), init_projects=False)
    registry.get_vocab("tags").load_vocabulary(VocabFileTSV(str(folder / "tags.tsv"), LANGUAGE))
    return registry


def documents(rows):
    return [Document(job["texts"][row], SubjectSet(job["tags"][row])) for row in rows]


def score(name, rows):
    return registry.get_project(name).suggest(documents(rows)).array


logging.disable(logging.WARNING)
registry = set_up()

start = time.perf_counter()
for number, rows in enumerate(job["rounds"]):
    scored = rows["validation"] + rows["test"]
    for name in ("mllm", "omikuji"):
        project = registry.get_project(name)
        train = rows["train"][: job["mllm_entries"] if name == "mllm" else None]
        project.train(DocumentList(documents(train)), jobs=JOBS)
        project.initialize(parallel=True)
        with multiprocessing.get_context("fork").Pool(JOBS) as pool:
            batches = pool.starmap(score, [(name, scored[at : at + 32]) for at in range(0, len(scored), 32)])
        save_npz(folder / f"{name}-{number}.npz", vstack(batches), compressed=False)
seconds = time.perf_counter() - start

ensemble, latencies = registry.get_project("ensemble"), []
for document in documents(job["rounds"][-1]["test"][:200]):
    start = time.perf_counter()
    list(ensemble.suggest([document])[0])
    latencies.append(time.perf_counter() - start)
(folder / "times.json").write_text(
    json.dumps({"seconds": seconds, "one_entry": statistics.median(latencies)})
)
