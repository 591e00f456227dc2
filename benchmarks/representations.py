"""The four representations as published and in their default forms. The target is a fifth of the time.

python benchmarks/representations.py cosmere.jsonl.gz cosmere-vectors.npz
"""

import argparse
import time

import entitag
from entitag.terminal import table

METHODS = ["kmeans", "gmm-diag", "gmm-full", "kde"]
METRICS = ["tag_f1", "precision", "recall", "map_entry", "augmented_edge_f1", "augmented_novel_edges"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("vectors")
    arguments = parser.parse_args()
    corpus, vectors = (
        entitag.read_corpus(arguments.corpus),
        entitag.PrecomputedVectors.read(arguments.vectors),
    )

    times = []
    for form, as_published in [("Default", False), ("As published", True)]:
        wall, cpu = time.perf_counter(), time.process_time()
        evaluation = entitag.evaluate(corpus, vectors, METHODS, as_published=as_published)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
        rows = [[result.method, *(f"{result.mean[key]:.3f}" for key in METRICS)] for result in evaluation]
        print(f"{form}: {times[-1][0]:.1f} s ({times[-1][1]:.1f} s of CPU)\n")
        print(table(["method", *METRICS], rows), end="\n\n", flush=True)
    wall, cpu = (default / published for default, published in zip(*times, strict=True))
    print(f"The default forms take {wall:.3f} of the time, and {cpu:.3f} of the CPU time.")


if __name__ == "__main__":
    main()
