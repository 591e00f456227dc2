"""Why a metric or its interval can be undefined. Each reason completes "It is undefined, because ..."."""

from entitag.evaluation.bootstrap import FEWEST_EDGES, FEWEST_UNITS

_NO_TAGS = "no tag was given"
_NO_WEIGHTS = "the edges that both graphs share are too few, or all of one weight"

#: For the metrics that can be NaN.
WHY_UNDEFINED = {
    "precision": _NO_TAGS,
    "predict_precision": _NO_TAGS,
    "threshold": "none reached the target precision, or nothing was scored",
    "unknown_tags": "no tested entry has a tag",
    "weight_correlation": _NO_WEIGHTS,
    "augmented_weight_correlation": _NO_WEIGHTS,
    "calibration_error": "no probability reached 0.1",
    "expected_edge_f1": "its cut is chosen on validation entries, which a saved model does not have",
}
FEW_UNITS = f"fewer than {FEWEST_UNITS} entries or groups were tested"
FEW_EDGES = f"the tested entries have fewer than {FEWEST_EDGES} true edges at a time"
