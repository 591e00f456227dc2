"""The closed list of classes that a model file may hold, and how each says what it saves."""

from annotationlib import get_annotations
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_type_hints

#: Annotates an attribute that must hold a fitted method. Others may hold an unfitted method, as a setting.
FITTED = "fitted"


class Shape:
    """An annotation that names the axes of a saved array, the length of a list, or a size held as a number.

    Loading checks that axes of the same name have the same size. For an array of indices, `below` names the
    size that they must stay under.
    """

    def __init__(self, *axes: str, below: str | None = None) -> None:
        self.axes, self.below = axes, below


class Part(NamedTuple):
    """One of entitag's own classes in a model file."""

    kind: type
    shares: tuple[str, ...]


#: entitag's own classes and users' classes are registered separately, so that their names never clash.
PARTS: dict[str, Part] = {}
STORABLE: dict[str, type] = {}


def storable[T: type](name: str) -> Callable[[T], T]:
    """Let a class of your own be saved in model files under a fixed name.

    Its public attributes are saved, and set again on loading with no call to `__init__`. They may be JSON
    values, numeric arrays, CSR arrays, other storable objects, and lists, tuples and string-keyed dicts of
    those. Attributes that start with an underscore are left out. Keep the name and the attributes' names
    for as long as you keep the files.
    """

    def register(cls: T) -> T:
        STORABLE[name] = cls
        return cls

    return register


def model_part[T: type](name: str, shares: tuple[str, ...] = ()) -> Callable[[T], T]:
    """Register one of entitag's classes for model files. Its annotated attributes are saved and checked.

    `shares` names the `Shape` sizes that must also agree with the part that holds this one. If the class has
    a method `check_usable`, loading calls it once the attributes have passed their checks.
    """

    def register(cls: T) -> T:
        PARTS[name] = Part(cls, shares)
        return cls

    return register


def declared_attributes(part: object) -> dict[str, Any]:
    """Return the name and annotation of each attribute that a part saves, ignoring other libraries' bases."""
    kind: Any = type(part)
    return _annotations(kind)


@cache
def _annotations(kind: Any) -> dict[str, Any]:
    own = {
        name
        for base in kind.__mro__
        if base.__module__.startswith("entitag.")
        for name in get_annotations(base)
    }
    return {name: hint for name, hint in get_type_hints(kind, include_extras=True).items() if name in own}
