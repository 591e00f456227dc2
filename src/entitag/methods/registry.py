"""Finding methods by name."""

from functools import cache
from typing import Any

from sklearn.base import clone

from entitag.errors import InputError
from entitag.plugins import Catalogue
from entitag.scoring.method import Method


@cache
def installed_methods() -> Catalogue[Method]:
    """An unfitted method of each name, loaded on first use."""
    return Catalogue("entitag_methods", _identify)


def method_names() -> list[str]:
    """The names of the built-in methods, and of those that plugins add."""
    return list(installed_methods().offers)


def get_method(method: str | Method, *, as_published: bool = False) -> Method:
    """A new, unfitted method from a name or an object; if asked, in the study's form where it has one."""
    fresh: Method = clone(method if isinstance(method, Method) else _find(method))
    if as_published and "as_published" in fresh.get_params(deep=False):
        fresh.set_params(as_published=True)
    return fresh


def _find(name: object) -> Method:
    methods = installed_methods()
    if isinstance(name, str) and name.lower() in methods.offers:
        return methods.offers[name.lower()]
    faults = "".join(f" The plugin {plugin!r} is broken: {fault}" for plugin, fault in methods.broken.items())
    raise InputError(f"Unknown method {name!r}. Choose one of {', '.join(methods.offers)}.{faults}")


def _identify(offer: Any) -> tuple[str, Method]:
    method = offer() if isinstance(offer, type) else offer
    if not isinstance(method, Method):
        raise TypeError(f"{offer!r} is not a Method")
    return method.name.lower(), method
