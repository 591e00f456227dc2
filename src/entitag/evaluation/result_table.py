"""The results of an evaluation, side by side."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from entitag._util.files import StrPath
from entitag._util.outputs import write_json
from entitag._util.tabular import Tabular, columns_of
from entitag.errors import InputError
from entitag.evaluation.bootstrap import RESAMPLED, Interval
from entitag.evaluation.by_language import BY_LANGUAGE
from entitag.evaluation.result import Result
from entitag.terminal import printable, table

Key = Result | int | str | tuple[str, str]

#: The table's columns after Tag F1 and its interval.
COLUMNS = {
    "precision": "Precision",
    "recall": "Recall",
    "macro_f1": "Macro F1",
    "map_entry": "MAP",
    "f1_at_5": "F1@5",
    "ndcg": "nDCG",
    "edge_f1": "Edge F1",
    "threshold": "Threshold",
}


class Comparison(NamedTuple):
    """The difference in a metric between two configurations, first minus second, with its paired interval."""

    first: Result
    second: Result
    metric: str
    difference: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes 0, so that chance is an unlikely cause of the difference.

        Its ends count as they are printed, to three decimals. The resamples do not fix them more finely.
        """
        return round(self.interval.low, 3) > 0 or round(self.interval.high, 3) < 0

    @property
    def is_possible(self) -> bool:
        """Whether enough was tested for the difference to have an interval."""
        return not math.isnan(self.interval.low)

    def __str__(self) -> str:
        if not self.is_possible:
            why = self.first.why_no_interval(self.metric) or self.second.why_no_interval(self.metric)
            return f"{self.first.name} cannot be compared with {self.second.name}, because {why}."
        verdict = "not clearly different from"
        if self.is_clear:
            verdict = "better than" if self.difference > 0 else "worse than"
        return (
            f"{self.first.name} is {verdict} {self.second.name}: "
            f"{self.metric} {self.difference:+.3f} ({self.interval:+.3f})"
        )


@dataclass(repr=False)
class ResultTable(Tabular):
    """A `Result` for each configuration. It prints as a table.

    Index it by position, by method, by embedder, or by `(embedder, method)`.

    Attributes:
        results: In the order in which the embedders and methods were given.
        description: What was evaluated, and on which folds.
    """

    results: list[Result]
    description: str

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: Key) -> Result:
        if isinstance(key, Result | int):
            return key if isinstance(key, Result) else self.results[key]
        wanted = {key} if isinstance(key, str) else set(key)
        found = [r for r in self.results if wanted <= {r.method, r.embedder, r.embedder.partition(":")[0]}]
        if len(found) != 1:
            choices = ", ".join(repr((result.embedder, result.method)) for result in found or self.results)
            raise InputError(f"{key!r} names {len(found)} results. Choose one of {choices}.")
        return found[0]

    @property
    def best(self) -> Result:
        """The result with the highest mean Tag F1."""
        return max(self.results, key=lambda result: result.mean["tag_f1"])

    def compare(self, first: Key, second: Key, metric: str = "tag_f1") -> Comparison:
        """Test whether two configurations differ in a metric, with a paired bootstrap."""
        a, b = self[first], self[second]
        resamples, difference = a.resamples(metric) - b.resamples(metric), a.mean[metric] - b.mean[metric]
        return Comparison(
            a, b, metric, difference, Interval.around(difference, resamples, a.n_units(metric), lowest=-1)
        )

    def comparisons(self, metric: str = "tag_f1") -> list[Comparison]:
        """Compare the best configuration with each of the others, and each judge's with its own without."""
        best = self.best
        pairs = [(best, other) for other in self.results if other is not best]
        pairs += [
            (r, r.without_judge) for r in self.results if r.without_judge and best not in (r, r.without_judge)
        ]
        return [self.compare(first, second, metric) for first, second in pairs]

    def to_columns(self) -> dict[str, list[Any]]:
        return columns_of([{"embedder": r.embedder, "method": r.method, **r.mean} for r in self.results])

    def to_dict(self) -> dict[str, Any]:
        """All figures as JSON values. One that is undefined is None."""
        comparisons = [
            {
                "first": {"embedder": first.embedder, "method": first.method},
                "second": {"embedder": second.embedder, "method": second.method},
                "metric": metric,
                "difference": difference,
                "interval": list(interval),
            }
            for name in RESAMPLED
            for first, second, metric, difference, interval in self.comparisons(name)
        ]
        results = [result.to_dict() for result in self.results]
        whole = {"description": self.description, "results": results, "comparisons": comparisons}
        return json.loads(json.dumps(whole), parse_constant=lambda _: None)

    def write_json(self, path: StrPath, *, force: bool = False) -> None:
        """Write `to_dict()` to a file."""
        write_json(path, self.to_dict(), force)

    def __repr__(self) -> str:
        rows = [
            [r.embedder, r.method, shown(r.mean["tag_f1"]), f"{r.interval():.3f}"]
            + [shown(r.mean[metric]) for metric in COLUMNS]
            for r in self.results
        ]
        figures = table(["Embedder", "Method", "Tag F1", "95% interval", *COLUMNS.values()], rows)
        verdicts = "\n".join(printable(str(comparison)) for comparison in self.comparisons())
        parts = [self.description, figures, verdicts, self._language_table(), "\n".join(self._cautions())]
        return "\n\n".join(filter(None, parts))

    def _language_table(self) -> str:
        """Each configuration's figures for each language, if there are several."""
        if len(self.best.examples.reader.languages.tags) == 1:
            return ""
        columns = {metric: title for metric, title in COLUMNS.items() if metric in BY_LANGUAGE}
        rows = [
            [
                r.embedder,
                r.method,
                own.title,
                f"{own.n_entries:,}",
                shown(own.mean["tag_f1"]),
                f"{own.interval:.3f}",
            ]
            + [shown(own.mean[metric]) for metric in columns]
            for r in self.results
            for own in r.languages()
        ]
        return table(
            ["Embedder", "Method", "Language", "Entries", "Tag F1", "95% interval", *columns.values()], rows
        )

    def _cautions(self) -> list[str]:
        """List the notes under the table: on what is undefined or unsure, and on the untagged entries."""
        result = self.best
        sentences = [
            f"{COLUMNS[metric]} is n/a for {printable(other.name)}, because {why}."
            for other in self.results
            for metric, why in other.undefined.items()
            if metric in COLUMNS
        ]
        if why := result.why_no_interval():
            sentences.append(f"There are no intervals, because {why}.")
        if not result.has_enough_edges:
            sentences.append(f"Edge F1 says little, because {result.why_no_interval('edge_f1')}.")
        sentences += filter(None, [result.target_note, result.unknown_note])
        sentences += (printable(other.judge_note) for other in self.results if other.judgement)
        if result.outlook is not None:
            by = f"With {printable(result.name)}: " if len(self) > 1 else ""
            sentences.append(f"{by}{result.outlook} That is by the first round's model.")
        return sentences


def shown(value: float) -> str:
    """Format a metric for a table: three decimals, or `n/a` for NaN."""
    return "n/a" if math.isnan(value) else f"{value:.3f}"
