"""Features by name: a set of functions that compute them, and a table of their values."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints

type Compute[Source] = Callable[[Source], Floats | Ints | Bools]


@dataclass(frozen=True)
class FeatureTable:
    """A matrix of feature values, with a row per item and a named column per feature."""

    names: list[str]
    values: Floats

    @classmethod
    def of(cls, columns: dict[str, Floats | Ints | Bools]) -> FeatureTable:
        """Build a table from columns by name."""
        return cls(list(columns), np.array(list(columns.values()), np.float32).T)

    @classmethod
    def join(cls, tables: Sequence[FeatureTable]) -> FeatureTable:
        """Concatenate the rows of tables that have the same features."""
        return cls(tables[0].names, np.concatenate([table.values for table in tables]))

    def __add__(self, other: FeatureTable) -> FeatureTable:
        return FeatureTable(self.names + other.names, np.hstack([self.values, other.values]))

    def __getitem__(self, rows: Bools | Ints) -> FeatureTable:
        return FeatureTable(self.names, self.values[rows])

    def columns(self, names: list[str]) -> Floats:
        """The values of these features, in this order."""
        return self.values if names == self.names else self.values[:, [*map(self.names.index, names)]]


class FeatureSet[Source]:
    """A registry of the functions that compute features from one kind of source, by function name."""

    def __init__(self) -> None:
        self._functions: dict[str, Compute[Source]] = {}
        self.group_of: dict[str, str] = {}

    def __call__(self, group: str) -> Callable[[Compute[Source]], Compute[Source]]:
        """A decorator that adds a feature to a group."""

        def add(function: Compute[Source]) -> Compute[Source]:
            self._functions[function.__name__], self.group_of[function.__name__] = function, group
            return function

        return add

    def names(self, without: Collection[str] = ()) -> list[str]:
        """The names of the features outside these groups."""
        return [name for name, group in self.group_of.items() if group not in without]

    def compute(self, source: Source, names: Iterable[str]) -> FeatureTable:
        """Compute the named features for a source, skipping names that are not in this set."""
        return FeatureTable.of(
            {name: self._functions[name](source) for name in names if name in self._functions}
        )
