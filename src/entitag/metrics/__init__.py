"""Every measure of tagging quality, as a plain function of `(truth, predicted)` or `(truth, scores)`.

Both arguments are entries-by-entities matrices, sparse or dense. In sparse scores, a pair that is not
stored has no score; in dense scores, NaN or minus infinity says the same. Such a pair ranks last.
"""

from entitag.metrics.edges import (
    edge_f1,
    edge_metrics,
    edge_precision,
    edge_recall,
    expected_edge_cut,
    expected_edge_f1,
    novel_edges,
    weight_correlation,
)
from entitag.metrics.rankings import f1_at_k, map_entity, map_entry, ndcg, precision_at_1
from entitag.metrics.reliability import calibration_bins, calibration_error
from entitag.metrics.tags import entity_counts, macro_f1, precision, recall, tag_f1

__all__ = [
    "calibration_bins",
    "calibration_error",
    "edge_f1",
    "edge_metrics",
    "edge_precision",
    "edge_recall",
    "entity_counts",
    "expected_edge_cut",
    "expected_edge_f1",
    "f1_at_k",
    "macro_f1",
    "map_entity",
    "map_entry",
    "ndcg",
    "novel_edges",
    "precision",
    "precision_at_1",
    "recall",
    "tag_f1",
    "weight_correlation",
]
