"""The report's advice: the command that reaches each of several precisions."""

import math
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from entitag.evaluation.result import Result
from entitag.scoring.curve import tag_curve
from entitag.tagging.thresholds import lowest_cut

PRECISIONS = (0.8, 0.9, 0.95)


class Advice(NamedTuple):
    """The command that reaches a precision. The threshold is None without probabilities, or if out of reach.

    Attributes:
        recall: The share of the tags that is then found; 0 if the precision is out of reach.
    """

    precision: float
    threshold: float | None
    recall: float
    command: str


def advice(result: Result, arguments: Sequence[str]) -> list[Advice]:
    """For each precision, find the lowest threshold that reaches it on the test entries, with a margin."""
    curve, rows = tag_curve(result.scores, result.truth), []
    for precision in PRECISIONS:
        cut, threshold = lowest_cut(curve, precision, result.truth.nnz), None
        option = ["--target-precision", str(precision)]
        if result.gives_probabilities and math.isfinite(cut):
            cut = threshold = math.floor(1000 * cut) / 1000
            option = ["--threshold", str(threshold)]
        command = ["entitag", "suggest", *_configuration(result, arguments), *option, "-o", "suggestions.csv"]
        recall = float(curve.recall[curve.cuts >= cut].max(initial=0))
        rows.append(Advice(precision, threshold, recall, shlex.join(command)))
    return rows


def _configuration(result: Result, arguments: Sequence[str]) -> list[str]:
    method = result.method.partition(" #")[0]
    return [*arguments, *([] if method == "learned" else ["--method", method])]
