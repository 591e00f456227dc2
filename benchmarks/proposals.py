"""The study's six proposals on one round of a corpus: what each gains, and what it costs.

ENTITAG_CACHE_DIR=$(mktemp -d) python benchmarks/proposals.py cosmere.jsonl.gz [ROW]...

Times leave out the local embedder's vectors, and anything that an earlier row left in the cache.
"""

import argparse
import time
from functools import partial

import entitag
from entitag import FineTuned, Rerank, graph

METRICS = ["tag_f1", "map_entry"]


def tag_names(corpus):
    return sorted(set().union(*corpus.tags))


def measure(corpus, method, embedder="local", **options):
    mean = entitag.evaluate(
        corpus, embedder, method, vocabulary=tag_names(corpus), rounds=[0], **options
    ).best.mean
    return "  ".join(f"{metric} {mean[metric]:.3f}" for metric in METRICS)


def sweep(corpus):
    found = entitag.sweep_centroids(corpus, rounds=[0])
    return f"{measure(corpus, found.method())}  (tag_f1 {found.test_f1['per_entity']:.3f} per entity)"


def edge_sample(corpus):
    """Estimate the precision of novel edges. An edge is right if any entry of the corpus has both tags."""
    result = entitag.evaluate(corpus, vocabulary=tag_names(corpus), rounds=[0]).best
    names = result.examples.vocabulary.names
    predicted = [[names[column] for column in row] for row in result.predicted.tolil().rows]
    network = graph.build_graph(corpus.select(result.rows), predicted)
    curated = graph.build_graph(corpus, min_weight=1)
    estimates = []
    for size in (50, network.number_of_edges()):
        sample = graph.sample_novel_edges(network, size)
        estimates.append(
            graph.estimate_precision(sample, {edge: curated.has_edge(*edge) for edge in sample.edges})
        )
    return f"{estimates[0]} All of them: {estimates[1].precision:.0%}."


ROWS = {
    "kmeans": partial(measure, method="kmeans"),
    "hybrid": partial(measure, method="hybrid"),
    "kmeans-thresholds": partial(measure, method="kmeans", per_entity_thresholds=True),
    "kmeans-sweep": sweep,
    "kmeans-rerank": partial(measure, method=Rerank("kmeans")),
    "kmeans-rerank-trained": partial(measure, method=Rerank("kmeans", top=20, train=True)),
    "kmeans-torch": partial(measure, method="kmeans", embedder="sentence-transformers"),
    "kmeans-finetuned": partial(measure, method="kmeans", embedder=FineTuned()),
    "learned": partial(measure, method="learned"),
    "learned-thresholds": partial(measure, method="learned", per_entity_thresholds=True),
    "learned-rerank": partial(measure, method=Rerank()),
    "learned-finetuned": partial(measure, method="learned", embedder=FineTuned()),
    "learned-both": partial(measure, method=Rerank(top=20, train=True), embedder=FineTuned()),
    "edge-sample": edge_sample,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("rows", nargs="*", help=f"by default all of: {', '.join(ROWS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    corpus = entitag.read_corpus(arguments.corpus).tagged()
    entitag.get_embedder("local").embed(corpus.texts)
    for name in arguments.rows or ROWS:
        wall, cpu = time.perf_counter(), time.process_time()
        figures = ROWS[name](corpus)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:22} {wall:6.1f} s  {cpu:6.1f} s of CPU  {figures}", flush=True)


if __name__ == "__main__":
    main()
