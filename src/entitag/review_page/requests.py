"""Checking that a request has the form that the page's script gives it."""

from typing import Any

from entitag.errors import InputError

Json = dict[str, Any]


class MalformedRequestError(InputError):
    """A request is not one that the page makes."""


def expect(value: Any, shape: Any, place: str = "the request") -> Any:
    """Return the value if it has this shape.

    A shape is a type, a set of allowed strings, a list of the one shape that all items have, or a dictionary
    of the shapes of the keys that must be there.
    """
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, own in shape.items():
            expect(value.get(key), own, key)
    elif isinstance(shape, list) and isinstance(value, list):
        for item in value:
            expect(item, shape[0], place)
    elif isinstance(shape, dict | list) or not (
        isinstance(value, str) and value in shape if isinstance(shape, set) else isinstance(value, shape)
    ):
        raise MalformedRequestError(
            f"This is not a request that the page makes: {place} is missing or wrong."
        )
    return value
