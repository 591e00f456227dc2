"""Working something out once for an object, whoever asks for it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    """A base for objects that remember what was worked out for them."""

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The value, computed only for the first who asks with this key."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    @cached_property
    def _remembered(self) -> dict[Hashable, Any]:
        return {}
