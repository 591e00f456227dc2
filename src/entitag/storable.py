"""The closed list of classes that a model file may hold."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T", bound=type)

STORABLE: dict[str, type] = {}


def storable(name: str) -> Callable[[T], T]:
    """Let a class be saved in model files under a fixed name.

    Its public attributes are saved, and set again on loading with no call to `__init__`. They may be JSON
    values, numeric arrays, CSR arrays, other storable objects, and lists, tuples and string-keyed dicts of
    those. Attributes that start with an underscore are left out. The name and the attributes' names are
    part of the file format.
    """

    def register(cls: T) -> T:
        STORABLE[name] = cls
        return cls

    return register
