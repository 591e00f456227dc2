"""An object as a model file holds it, before any class is built."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(eq=False)
class Stored:
    """The name and the attributes of one of entitag's parts, or of an object of a user's class."""

    kind: Literal["part", "object"]
    name: str
    attributes: dict[str, Any] = field(default_factory=dict)


def stored_objects(value: Any) -> Iterator[Stored]:
    """Yield each `Stored` record that is nested in a value, once."""
    seen, waiting = set[Stored](), [value]
    while waiting:
        match waiting.pop():
            case list(items) | tuple(items):
                waiting += items
            case dict(items):
                waiting += items.values()
            case Stored() as stored if stored not in seen:
                seen.add(stored)
                waiting += stored.attributes.values()
                yield stored
