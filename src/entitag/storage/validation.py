"""Checking a model's parts against what they declare: the names, types and shapes of their attributes."""

from itertools import chain
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from scipy.sparse import csr_array

from entitag.storable import FITTED, PARTS, STORABLE, Shape, declared_attributes

Sizes = dict[str, int]

_PLAIN = (str, int, bool, ...)  # the last is that of `tuple[str, ...]`
# A whole number may stand for a float, and 0 or 1 for a truth value.
_SCALARS: dict[Any, tuple[type, ...]] = {
    float: (float, int, np.floating, np.integer),
    int: (int, np.integer),
    bool: (int, np.bool_),
}


class InvalidPart(ValueError):
    """A part of a model does not match its class's annotations."""


class Validator:
    """Checks values against their annotations, visiting each object once."""

    def __init__(self) -> None:
        self._parts = {part.kind: (name, part.shares) for name, part in PARTS.items()}
        self._storable = set(STORABLE.values())
        self._shared_sizes: dict[int, Sizes] = {}

    def check(
        self, value: Any, hint: Any = Any, place: str = "the model", sizes: Sizes | None = None
    ) -> None:
        """Raise `InvalidPart` unless the value matches the annotation.

        `sizes` holds the size of each named axis seen so far. The value must agree with it, and adds to it.
        """
        sizes = {} if sizes is None else sizes
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            self.check(value, arguments[0], place, sizes)
            _check_mark(value, arguments[1], place, sizes)
        elif origin in (Union, UnionType):
            fitting = next((option for option in arguments if _is_a(value, option)), arguments[0])
            self.check(value, fitting, place, sizes)
        elif not _is_a(value, hint):
            found = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"{value!r:.40}"
            raise InvalidPart(f"{place} cannot be {found}")
        elif isinstance(value, list | tuple | dict):
            item_hint = arguments[origin is dict] if arguments else Any
            items = list(value.values() if isinstance(value, dict) else value)
            if not self._all_match(items, item_hint):
                for item in items:
                    self.check(item, item_hint, f"an item of {place}", sizes if arguments else None)
        elif type(value) in self._parts:
            _agree(sizes, self._check_part(value), place)
        elif type(value) in self._storable:
            self._check_users_object(value)

    def _all_match(self, values: list[Any], hint: Any) -> bool:
        """Check plain data column by column, which is quick. With False, each value needs its own check."""
        origin, arguments, types = get_origin(hint), get_args(hint), set(map(type, values))
        if not values or types != {origin or hint}:
            return not values
        if origin in (tuple, dict):
            items = chain.from_iterable(map(dict.values, values) if origin is dict else values)
            return self._all_match(list(items), arguments[origin is dict])
        if hint in self._parts and holds_plain_data(values[0]):
            rows, columns = list(map(vars, values)), declared_attributes(values[0]).items()
            return all(self._all_match([row.get(name) for row in rows], own) for name, own in columns)
        return hint in _PLAIN

    def _check_part(self, part: Any) -> Sizes:
        """Check a part's attributes, and return the axis sizes that it shares with its parent."""
        if id(part) in self._shared_sizes:
            return self._shared_sizes[id(part)]
        (name, shares), sizes = self._parts[type(part)], Sizes()
        self._shared_sizes[id(part)] = {}
        for attribute, hint in declared_attributes(part).items():
            if attribute in vars(part):
                self.check(vars(part)[attribute], hint, f"{attribute!r} of the {name}", sizes)
            elif not attribute.endswith("_") or _is_fitted(part):
                raise InvalidPart(f"the {name} lacks its {attribute!r}")
        if hasattr(part, "check_usable"):
            part.check_usable()
        self._shared_sizes[id(part)] = {axis: sizes[axis] for axis in shares if axis in sizes}
        return self._shared_sizes[id(part)]

    def _check_users_object(self, value: Any) -> None:
        """Check the parts inside an object of a user's class, which itself declares no attributes."""
        if id(value) not in self._shared_sizes:
            self._shared_sizes[id(value)] = {}
            self.check({name: item for name, item in vars(value).items() if not name.startswith("_")})


def holds_plain_data(part: Any) -> bool:
    """Whether a part declares only texts, whole numbers, truth values, and tuples and dicts of those."""

    def is_plain(hint: Any) -> bool:
        return hint in _PLAIN or (get_origin(hint) in (tuple, dict) and all(map(is_plain, get_args(hint))))

    hints = declared_attributes(part).values()
    return bool(hints) and all(map(is_plain, hints)) and not hasattr(part, "check_usable")


def _is_a(value: Any, hint: Any) -> bool:
    """Return whether the value has the annotation's outer type. Its items are not checked."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _is_a(value, arguments[0])
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin is np.ndarray:
        scalar = get_args(arguments[1])[0]
        return isinstance(value, np.ndarray) and np.issubdtype(value.dtype, get_origin(scalar) or scalar)
    return hint is Any or isinstance(value, _SCALARS.get(hint, origin or hint))


def _is_fitted(estimator: Any) -> bool:
    return any(name.endswith("_") for name in vars(estimator))


def _check_mark(value: Any, mark: Shape | str, place: str, sizes: Sizes) -> None:
    if value is None:
        return
    if isinstance(mark, Shape):
        _check_shape(value, mark, place, sizes)
    elif mark == FITTED and type(value) not in STORABLE.values() and not _is_fitted(value):
        raise InvalidPart(f"{place} is not fitted")


def _check_shape(value: Any, declared: Shape, place: str, sizes: Sizes) -> None:
    if isinstance(value, np.ndarray | csr_array):
        shape, numbers = value.shape, value.data if isinstance(value, csr_array) else value
        if np.isnan(numbers.max(initial=0)):
            raise InvalidPart(f"{place} holds something that is not a number")
    else:
        shape = (len(value),) if isinstance(value, list) else (value,)
    if len(shape) != len(declared.axes):
        raise InvalidPart(f"{place} has the shape {shape}, and not {' by '.join(declared.axes)}")
    for axis, size in zip(declared.axes, shape, strict=True):
        _agree(sizes, {axis: size}, place)
    if declared.below and ((value < 0) | (value >= sizes[declared.below])).any():
        raise InvalidPart(f"{place} points outside the {sizes[declared.below]:,} {declared.below}")


def _agree(sizes: Sizes, more: Sizes, place: str) -> None:
    """Add more axis sizes to `sizes`, and raise `InvalidPart` if any conflicts."""
    for axis, size in more.items():
        if sizes.setdefault(axis, size) != size:
            raise InvalidPart(f"{place} is for {size:,} {axis}, but the rest for {sizes[axis]:,}")
