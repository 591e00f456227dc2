"""Which entities occur together, by curated and by suggested tags."""

from entitag.graph.building import build_graph, graph_format, write_graph
from entitag.graph.sample import (
    EdgeSample,
    PrecisionEstimate,
    check_sample_path,
    estimate_precision,
    read_sample,
    sample_novel_edges,
    write_sample,
)

__all__ = [
    "EdgeSample",
    "PrecisionEstimate",
    "build_graph",
    "check_sample_path",
    "estimate_precision",
    "graph_format",
    "read_sample",
    "sample_novel_edges",
    "write_graph",
    "write_sample",
]
