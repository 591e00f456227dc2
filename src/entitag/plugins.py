"""Loading the embedders, judges, methods and file formats that plugins provide through pluggy hooks."""

import re
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import entry_points
from typing import Any

import pluggy

PROJECT = "entitag"

#: Marks a plugin's `entitag_embedders`, `entitag_judges`, `entitag_methods` or `entitag_formats` function.
hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)


class Hooks:
    """The hooks that a plugin can implement."""

    @_hookspec
    def entitag_embedders(self) -> Iterable[type]:
        """The plugin's `Embedder` subclasses. Users choose each by its `provider`."""
        raise NotImplementedError

    @_hookspec
    def entitag_judges(self) -> Iterable[object]:
        """The plugin's `Judge` subclasses or objects. Users choose each by its `provider` or its `name`."""
        raise NotImplementedError

    @_hookspec
    def entitag_methods(self) -> Iterable[object]:
        """The plugin's `Method` subclasses, or objects with their settings. Users choose each by `name`."""
        raise NotImplementedError

    @_hookspec
    def entitag_formats(self) -> Iterable[type]:
        """The plugin's `Format` subclasses. Each is asked whether it recognises a file."""
        raise NotImplementedError


class Catalogue[Offer]:
    """A registry of the classes or objects that the installed plugins return from one hook.

    Each is called an offer, and is found by its name. A plugin that fails is listed under `broken`.

    Args:
        hook: The hook's name.
        identify: Gives the name and the usable form of what a plugin offers, or raises an error.
        built_in: What entitag itself offers, where loading its entry points would take too long.
    """

    def __init__(
        self, hook: str, identify: Callable[[Any], tuple[str, Offer]], built_in: Sequence[Any] = ()
    ) -> None:
        self._hook, self._identify, self._built_in = hook, identify, built_in
        self._offers: dict[str, Offer] = {}
        self._broken: dict[str, str] = {}
        self._registered: set[str] = set()
        self._lock, self._started = threading.RLock(), False

    @property
    def offers(self) -> dict[str, Offer]:
        """The offers by name, loaded on first use. A plugin that is being imported sees those before it."""
        with self._lock:
            if not self._started:
                self._started = True
                self._load()
        return self._offers

    @property
    def broken(self) -> dict[str, str]:
        """An error message for each plugin that could not be loaded."""
        _ = self.offers
        return self._broken

    def register(self, offer: Any) -> None:
        """Add an offer without a plugin. It replaces any earlier one that this method added by that name."""
        name, usable = self._identify(offer)
        with self._lock:
            offers = self.offers  # the plugins take their names first
            if name in self._registered:
                del offers[name]
            self._add(name, usable)
            self._registered.add(name)

    def _load(self) -> None:
        # Built-in ones come first, so that no package can take over their names.
        for offer in self._built_in:
            self._add(*self._identify(offer))
        entries = entry_points(group=PROJECT)
        own = [entry for entry in entries if entry.module.startswith(f"{PROJECT}.")]
        for entry in ([] if self._built_in else own) + [entry for entry in entries if entry not in own]:
            try:
                for offer in _call(self._hook, entry.load()):
                    self._add(*self._identify(offer))
            except (Exception, SystemExit) as error:  # a broken plugin must harm no other
                self._broken[entry.name] = f"{entry.value}: {type(error).__name__}: {error}"

    def _add(self, name: str, offer: Offer) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]+", name):
            raise ValueError(f"the name {name!r} is not a lower-case word")
        if name in (*self._offers, "none"):
            raise ValueError(f"the name {name!r} is taken")
        self._offers[name] = offer


def _call(hook: str, plugin: object) -> list[Any]:
    """Call one hook of one plugin, and return all that it offers."""
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(plugin)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise ValueError("it offers nothing; is its function marked with @entitag.hookimpl?")
    return [offer for offers in getattr(manager.hook, hook)() for offer in offers]
