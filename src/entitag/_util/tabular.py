"""Results as data frames. Neither pandas nor polars is needed until one is asked for."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any


class Tabular:
    """A result that is also a table."""

    def to_columns(self) -> dict[str, list[Any]]:
        """The table as a list for each column."""
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """The table as a pandas data frame."""
        return import_module("pandas").DataFrame(self.to_columns())

    def to_polars(self) -> Any:
        """The table as a polars data frame."""
        return import_module("polars").DataFrame(self.to_columns())


def columns_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows as columns, with None where a row lacks one."""
    return {
        name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)
    }
