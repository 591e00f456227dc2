"""An object as a model file of an earlier format holds it, before it is migrated and built."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

#: Whether an object is one of entitag's parts, or of a user's class.
ObjectKind = Literal["part", "object"]


@dataclass(eq=False)
class Stored:
    """The name and the attributes of one of entitag's parts, or of an object of a user's class."""

    kind: ObjectKind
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
