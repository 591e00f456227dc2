"""The figures of each language of a mixed collection."""

from typing import Any, NamedTuple

from entitag._util.tabular import Tabular, columns_of
from entitag.corpus.languages import language_title
from entitag.evaluation.bootstrap import Interval

#: The metrics that are given for each language. Edges belong to the whole collection.
BY_LANGUAGE = ("tag_f1", "precision", "recall", "macro_f1", "map_entry", "precision_at_1", "f1_at_5", "ndcg")


class LanguageFigures(NamedTuple):
    """The figures of the test entries that were read in one language. All languages share the thresholds.

    Attributes:
        language: Its tag, such as `sv`.
        n_entries: The number of those entries.
        mean: Each metric's mean over the rounds that tested any of them.
        interval: The 95% confidence interval of the Tag F1.
    """

    language: str
    n_entries: int
    mean: dict[str, float]
    interval: Interval

    @property
    def title(self) -> str:
        """The language's name, for a table."""
        return language_title(self.language)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values."""
        return {"entries": self.n_entries, "mean": self.mean, "intervals": {"tag_f1": list(self.interval)}}


class LanguageTable(Tabular, list[LanguageFigures]):
    """The figures of each language. As a data frame, it has a row for each."""

    def to_columns(self) -> dict[str, list[Any]]:
        return columns_of([{"language": own.language, "entries": own.n_entries, **own.mean} for own in self])
