"""Finding embedders by name. The built-in ones arrive through the same hook as anyone else's."""

import inspect
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import pluggy

from entitag.embedding.embedder import Embedder
from entitag.errors import EmbeddingError, InputError
from entitag.words.languages import language_name

PROJECT = "entitag"

#: Marks a plugin's `entitag_embedders` function.
hookimpl = pluggy.HookimplMarker(PROJECT)


class Hooks:
    """What a plugin can implement."""

    @pluggy.HookspecMarker(PROJECT)
    def entitag_embedders(self) -> Iterable[type[Embedder]]:
        """The plugin's `Embedder` subclasses. Users choose each by its `provider`."""
        raise NotImplementedError


class Plugins:
    """The installed plugins: the embedder of each provider, and what is wrong with those that are broken."""

    def __init__(self) -> None:
        self.embedders: dict[str, type[Embedder]] = {}
        self.broken: dict[str, str] = {}
        # Built-in ones come first, so that no package can take over their names.
        for entry in sorted(
            entry_points(group=PROJECT), key=lambda e: not e.module.startswith(f"{PROJECT}.")
        ):
            try:
                manager = pluggy.PluginManager(PROJECT)
                manager.add_hookspecs(Hooks)
                manager.register(entry.load(), entry.name)
                manager.check_pending()
                self._add([kind for kinds in manager.hook.entitag_embedders() for kind in kinds])
            except (Exception, SystemExit) as error:  # a broken plugin must harm no other
                self.broken[entry.name] = f"{entry.value}: {type(error).__name__}: {error}"

    def find(self, provider: str) -> type[Embedder]:
        """The provider's embedder, or an error that says why there is none."""
        if provider.lower() in self.embedders:
            return self.embedders[provider.lower()]
        if provider in self.broken:
            raise EmbeddingError(f"The plugin {provider!r} is broken: {self.broken[provider]}")
        raise InputError(
            f"There is no embedder or model folder {provider!r}. Choose {', '.join(self.embedders)} or none, "
            'optionally with a model, as in "openai:text-embedding-3-small".'
        )

    def _add(self, kinds: list[type[Embedder]]) -> None:
        if not kinds:
            raise ValueError("it offers no embedder; is entitag_embedders marked with @entitag.hookimpl?")
        for kind in kinds:
            if not (issubclass(kind, Embedder) and re.fullmatch(r"[a-z0-9][a-z0-9_-]+", kind.provider)):
                raise TypeError(f"{kind.__name__} must be an Embedder whose provider is a lower-case word")
            if kind.provider in (*self.embedders, "none"):
                raise ValueError(f"the name {kind.provider!r} is taken")
            self.embedders[kind.provider] = kind


@cache
def installed_plugins() -> Plugins:
    """The plugins, loaded on first use."""
    return Plugins()


def get_embedder(spec: str | Embedder, language: str = "english", **options: Any) -> Embedder:
    """Build an embedder. Nothing is loaded or sent until it has a text that is not cached.

    Args:
        spec: "provider", "provider:model", a model's folder, or an `Embedder`, which is returned as it is.
            Options that change the vectors can follow: "openai:text-embedding-3-small?dimensions=256".
        language: The language of the texts, which can change the default model.
        **options: For the provider's class, such as `dimensions`, `base_url` or `api_key`.
    """
    if isinstance(spec, Embedder):
        return spec
    kind, model, query = _parse(spec)
    try:
        for key, value in parse_qsl(query, strict_parsing=True, keep_blank_values=True):
            if key not in kind.name_options:
                raise ValueError(f"a name can set {', '.join(kind.name_options) or 'no option'}, not {key}")
            options.setdefault(key, kind.name_options[key](value))
        inspect.signature(kind).bind(model, **options)
    except (TypeError, ValueError) as error:
        raise InputError(f"Wrong option for the embedder {kind.provider}: {error}.") from None
    return kind(model or kind.model_for(language_name(language)), **options)


def resolve_embedder(spec: str | Embedder, language: str = "english") -> Embedder | None:
    """As `get_embedder`, but None for "none"."""
    return None if isinstance(spec, str) and spec.lower() == "none" else get_embedder(spec, language)


def is_hosted(name: str) -> bool:
    """Whether the embedder of this name would send texts away. It is not built."""
    return name.lower() != "none" and _parse(name)[0].hosted


def _parse(spec: str) -> tuple[type[Embedder], str, str]:
    if not isinstance(spec, str):
        raise InputError(
            f'An embedder is a name, such as "local" or "none", or an Embedder; not {spec!r:.40}.'
        )
    name, _, query = spec.partition("?")
    provider, _, model = name.partition(":")
    if provider.lower() == "none":
        raise InputError('The embedder "none" gives no vectors. Name another, such as "local".')
    plugins, folder = installed_plugins(), Path(name).expanduser()
    if name and provider.lower() not in plugins.embedders and folder.is_dir():
        needs_torch = (folder / "modules.json").exists() and not any(folder.rglob("*.onnx"))
        provider, model = "sentence-transformers" if needs_torch else "local", name
    return plugins.find(provider), model, query
