"""entitag beside its peers on one corpus file: accuracy, time and peak memory, on the same rounds.

entitag is timed as the whole `entitag evaluate` process. The peers are timed for training and scoring
alone, without their start-up, their vocabulary or the metrics, which can only favour them.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from processes import ENTITAG, Cost, run
from scipy.sparse import csr_array, load_npz

import entitag
from entitag.corpus.languages import language_code
from entitag.evaluation.rounds import Round, plan_rounds
from entitag.evaluation.trial import measure
from entitag.scoring.curve import tag_curve
from entitag.scoring.entries import Examples
from entitag.tagging.thresholds import choose_thresholds
from entitag.terminal import table

HERE = Path(__file__).parent
METRICS = ("tag_f1", "macro_f1", "map_entry", "edge_f1", "f1_at_5")
SKIPPABLE = ("svm", "embedding", "empty-cache", "cached")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--annif", metavar="PYTHON", help="the interpreter of an environment with Annif")
    parser.add_argument(
        "--every", type=int, metavar="N", help="run round 0 only, on every Nth held-out entry"
    )
    parser.add_argument("--skip", action="append", default=[], choices=SKIPPABLE)
    parser.add_argument("--vocabulary", help="a vocabulary file; all tag names are always given too")
    parser.add_argument("--language", default="english")
    parser.add_argument("--mllm-entries", type=int, metavar="N", help="train MLLM on the first N entries")
    options = parser.parse_args()

    corpus = entitag.read_corpus(options.corpus).curated().tagged()
    listed = options.vocabulary and entitag.read_vocabulary(options.vocabulary, language=options.language)
    examples, rows = Examples.from_corpus(corpus, None, listed, options.language)
    rounds = plan_rounds(corpus := corpus.select(rows), examples).rounds
    # In a split without a validation part, every system validates on the same training entries.
    if not len(rounds[0].validation):
        rounds = [Round(0, np.delete(rounds[0].train, np.s_[::5]), rounds[0].train[::5], rounds[0].test)]
    if options.every:
        step = slice(None, None, options.every)
        rounds = [Round(0, rounds[0].train, rounds[0].validation[step], rounds[0].test[step])]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = examples.vocabulary.names
        write_job(folder, names, corpus.texts, examples.tags, rounds, options.language, options.mllm_entries)
        if examples.n_listed < len(examples.vocabulary):
            options.vocabulary = folder / "names.json"
            options.vocabulary.write_text(json.dumps(names))
        path = options.corpus if len(rounds) > 1 else write_split(folder, corpus, rounds[0])
        results, latency = run_entitag(folder, path, options), None
        if "svm" not in options.skip:
            cost, _ = run_peer(sys.executable, "run_svm.py", folder)
            results["TF-IDF linear SVM"] = accuracy(folder, ["svm"], examples.tags, rounds), cost
        if options.annif:
            cost, latency = run_peer(options.annif, "run_annif.py", folder)
            results["Annif"] = accuracy(folder, ["mllm", "omikuji"], examples.tags, rounds), cost
        print(f"{options.corpus.name}: {len(corpus):,} tagged entries, rounds: {len(rounds)}\n")
        print_results(results)
        if latency:
            ours = one_entry(folder, corpus, examples.vocabulary, rounds[-1], options.language)
            print(f"\nOne entry: {ours * 1e3:.2f} ms, Annif {latency * 1e3:.2f} ms (x {latency / ours:.1f})")
    if "embedding" not in options.skip:
        print(flush=True)
        subprocess.run([sys.executable, HERE / "embedding.py", options.corpus], check=True)


def write_job(folder, names, texts, tags, rounds, language, mllm_entries=None):
    job = {
        "language": language_code(language),
        "mllm_entries": mllm_entries,
        "names": names,
        "texts": texts,
        "tags": [row.tolist() for row in np.split(tags.indices, tags.indptr[1:-1])],
        "rounds": [
            {part: getattr(r, part).tolist() for part in ("train", "validation", "test")} for r in rounds
        ],
    }
    (folder / "job.json").write_text(json.dumps(job))


def write_split(folder, corpus, round):
    """Write one round as a corpus file with a `split` column, and return its path."""
    entries = [
        {"id": corpus.ids[row], "text": corpus.texts[row], "tags": corpus.tags[row], "split": part}
        for part in ("train", "validation", "test")
        for row in getattr(round, part)
    ]
    (folder / "round.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return folder / "round.jsonl"


def run_entitag(folder, path, options):
    entitag.get_embedder("local", options.language).embed_batch(["Downloading the model is not timed."])
    vocabulary = ["--vocabulary", options.vocabulary, "--language", options.language]
    results = {}
    runs, cache = {"empty cache": "local", "cached": "local", "words alone": "none"}, folder / "cache"
    if "empty-cache" in options.skip:  # then the usual cache must hold the vectors already
        cache = entitag.cache_folder()
        del runs["empty cache"]
    if "cached" in options.skip:
        del runs["cached"]
    for name, embedder in runs.items():
        arguments = ["evaluate", path, "--embedder", embedder, "--json", folder / "out.json", *vocabulary]
        cost = run(*ENTITAG, *arguments, ENTITAG_CACHE_DIR=cache)
        results[f"entitag, {name}"] = (
            json.loads((folder / "out.json").read_text())["results"][0]["mean"],
            cost,
        )
    return results


def run_peer(python, script, folder):
    cost = run(python, HERE / "peers" / script, folder)
    times = json.loads((folder / "times.json").read_text())
    return Cost(times["seconds"], cost.megabytes), times.get("one_entry")


def accuracy(folder, backends, tags, rounds):
    """A peer's mean figures. Two backends are mixed with the weight that is best on the validation fold."""
    figures = []
    for number, round in enumerate(rounds):
        mixes = [csr_array(load_npz(folder / f"{backend}-{number}.npz")) for backend in backends]
        if len(mixes) == 2:
            mixes = [weight * mixes[0] + (1 - weight) * mixes[1] for weight in np.linspace(0, 1, 11)]
        cut, truth = len(round.validation), tags[round.validation]
        best = max(
            (mix.sorted_indices() for mix in mixes), key=lambda mix: tag_curve(mix[:cut], truth).best_f1
        )
        predicted = choose_thresholds(best[:cut], truth).tags(best[cut:])
        figures.append(measure(tags[round.test], best[cut:], predicted))
    return {metric: statistics.mean(figure[metric] for figure in figures) for metric in METRICS}


def one_entry(folder, corpus, vocabulary, round, language):
    """The median time to tag one entry with a loaded model that uses words alone."""
    entitag.Tagger("none", vocabulary=vocabulary, language=language).fit(corpus.select(round.train)).save(
        folder / "model"
    )
    tagger, latencies = entitag.Tagger.load(folder / "model"), []
    for row in round.test[:200]:
        start = time.perf_counter()
        tagger.predict([corpus.texts[row]])
        latencies.append(time.perf_counter() - start)
    return statistics.median(latencies)


def print_results(results):
    peer, (_, peer_cost) = list(results.items())[-1]
    rows = [
        [
            name,
            *(f"{figures[metric]:.3f}" for metric in METRICS),
            f"{cost.seconds:.1f}",
            f"{peer_cost.seconds / cost.seconds:.2f}",
            f"{cost.megabytes:,.0f}",
            f"{cost.megabytes / peer_cost.megabytes:.1f}",
        ]
        for name, (figures, cost) in results.items()
    ]
    print(table(["system", *METRICS, "seconds", f"speed / {peer}", "MB", f"memory / {peer}"], rows))


if __name__ == "__main__":
    main()
