"""Caching values on the object that they were computed for."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any


class Memo:
    """A base class that gives each instance a cache of computed values."""

    def once[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the value cached under this key, computing it on first use."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    @cached_property
    def _remembered(self) -> dict[Hashable, Any]:
        return {}
