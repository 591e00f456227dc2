"""The report's advice: commands for several precisions, each with figures for the file that it writes."""

import math
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from entitag import metrics
from entitag.evaluation.rest import ScoredRest
from entitag.evaluation.result import Result
from entitag.scoring.curve import tag_curve
from entitag.tagging.outlook import Outlook
from entitag.tagging.thresholds import Thresholds, lowest_cut

PRECISIONS = (0.8, 0.9, 0.95)


class Advice(NamedTuple):
    """A command that the report recommends, with the figures to expect of its output.

    Attributes:
        aim: The precision that the command aims at, or None for the best F1.
        command: Empty if the aim is out of reach.
        outlook: For `suggest`: its tags for the untagged entries, and a forecast of their precision.
        precision: For `fit` and `tag`: as measured on the test entries.
        recall: Likewise.
    """

    aim: float | None
    command: str = ""
    outlook: Outlook | None = None
    precision: float = math.nan
    recall: float = math.nan


def advice(result: Result, arguments: Sequence[str]) -> list[Advice]:
    """Advise `tag` for a saved model, `suggest` for a corpus with untagged entries, and else `fit`.

    The study's protocol gets no advice, since no command tags in that way.
    """
    if result.as_published:
        return []
    words, curve = _configuration(result, arguments), tag_curve(result.scores, result.truth)
    rest = result.rest.scored if result.rest else None
    rows = [] if rest is None else [_forecast_advice(None, rest, rest.threshold, ["suggest", *words])]
    for aim in PRECISIONS:
        cut = lowest_cut(curve, aim, result.truth.nnz)
        if math.isinf(cut):
            rows.append(Advice(aim))
        elif rest is not None:
            threshold = _rounded_down(Thresholds(cut).raised_to(aim, rest.scores).overall)
            rows.append(
                _forecast_advice(aim, rest, threshold, ["suggest", *words, "--threshold", str(threshold)])
            )
        elif result.is_of_saved_model:
            command = ["tag", *words, "--threshold", str(_rounded_down(cut)), "-o", "tags.csv"]
            rows.append(_measured_advice(aim, result, _rounded_down(cut), command))
        else:
            command = ["fit", *words, "--target-precision", str(aim), "-o", "model.entitag"]
            rows.append(_measured_advice(aim, result, cut, command))
    return rows


def _forecast_advice(aim: float | None, rest: ScoredRest, threshold: float, command: list[str]) -> Advice:
    return Advice(aim, shlex.join(["entitag", *command, "-o", "suggestions.csv"]), rest.outlook(threshold))


def _measured_advice(aim: float, result: Result, threshold: float, command: list[str]) -> Advice:
    both = result.truth, Thresholds(threshold).tags(result.scores)
    return Advice(
        aim, shlex.join(["entitag", *command]), None, metrics.precision(*both), metrics.recall(*both)
    )


def _rounded_down(threshold: float) -> float:
    """Shorten a threshold for a command. Rounding down keeps the scores that tie with it."""
    return math.floor(1000 * threshold) / 1000


def _configuration(result: Result, arguments: Sequence[str]) -> list[str]:
    """The command's arguments. If none were given, placeholders stand for the files."""
    if result.is_of_saved_model:
        return list(arguments or ["MODEL", "CORPUS"])
    method = result.method.partition(" #")[0]
    words = arguments or ["CORPUS", "--embedder", result.embedder]
    return [*words, *([] if method == "learned" else ["--method", method])]
