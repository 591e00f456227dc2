"""A random sample of the novel edges for people to review, and what their verdicts say of all of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.corpus.formats.interface import Source, WantedColumns
from entitag.corpus.formats.records import read_records
from entitag.corpus.tables import is_json, write_table
from entitag.errors import InputError
from entitag.metrics.intervals import exact_interval

COLUMNS = ["kind", "source", "target", "weight", "population", "entries"]
SHOWN_ENTRIES = 10


class EdgeSample(NamedTuple):
    """Edges in random order, each as its two names sorted, and the number that they were drawn from."""

    edges: list[tuple[str, str]]
    population: int


class PrecisionEstimate(NamedTuple):
    """The share of all novel edges that are right, with its exact 95% confidence interval."""

    precision: float
    low: float
    high: float
    n_reviewed: int
    population: int

    def __str__(self) -> str:
        return (
            f"About {self.precision:.0%} of the {self.population:,} novel edges are right (95% interval "
            f"{self.low:.0%} to {self.high:.0%}, from {self.n_reviewed:,} reviewed)."
        )


def sample_novel_edges(graph: nx.Graph, size: int = 50, random_state: int = 0) -> EdgeSample:
    """Draw a simple random sample of novel edges. For one seed, a larger sample starts with a smaller."""
    if size < 1:
        raise InputError(f"A sample needs at least 1 edge, not {size}.")
    novel = sorted((min(a, b), max(a, b)) for a, b, kind in graph.edges(data="kind") if kind == "novel")
    order = np.random.default_rng(random_state).permutation(len(novel))
    return EdgeSample([novel[place] for place in order[:size]], len(novel))


def check_sample_path(path: StrPath) -> None:
    """Refuse a file name whose format cannot hold a sample."""
    if not is_json(path):
        raise InputError(f"{path}: the name of a sample of edges must end in .jsonl.")


def write_sample(
    sample: EdgeSample, graph: nx.Graph, corpus: Corpus, path: StrPath, *, force: bool = False
) -> None:
    """Write the sample for `entitag review`, with the texts of up to ten of each edge's entries."""
    check_sample_path(path)
    texts = dict(zip(corpus.ids, corpus.texts, strict=True))
    rows = []
    for pair in sample.edges:
        edge = graph.edges[pair]
        entries = [{"id": id, "text": texts[id]} for id in edge["entries"][:SHOWN_ENTRIES]]
        rows.append(["edge", *pair, edge["weight"], sample.population, entries])
    write_table(path, COLUMNS, rows, force=force)


def read_sample(path: StrPath) -> EdgeSample:
    """Read a sample that `write_sample` wrote."""
    edges: dict[tuple[str, str], None] = {}
    population = 0
    for record in read_records(Source(Path(path), WantedColumns(COLUMNS.__contains__, "source"))):
        place, cells = record.place, record.cells
        first, second, population = cells.get("source"), cells.get("target"), cells.get("population", "")
        if not (isinstance(first, str) and isinstance(second, str) and isinstance(population, int)):
            raise InputError(f"{place}: this is not an edge as `entitag graph --sample` writes them.")
        edges[min(first, second), max(first, second)] = None
    if len(edges) > population:
        raise InputError(f"{path}: {len(edges):,} edges cannot be a sample of {population:,}.")
    return EdgeSample(list(edges), population)


def estimate_precision(sample: EdgeSample, verdicts: Mapping[tuple[str, str], bool]) -> PrecisionEstimate:
    """Estimate the precision of all novel edges from the verdicts on the sample. Others are ignored.

    The interval is exact, and closes to a point once every edge has been reviewed.
    """
    answers = [verdicts[edge] for edge in sample.edges if edge in verdicts]
    if not answers:
        raise InputError(
            f"None of the sample's {len(sample.edges):,} edges has been accepted or rejected yet."
        )
    n_right = sum(answers)
    low, high = exact_interval(n_right, len(answers), sample.population)
    return PrecisionEstimate(n_right / len(answers), low, high, len(answers), sample.population)
