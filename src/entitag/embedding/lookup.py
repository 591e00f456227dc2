"""Finding embedders by name."""

import inspect
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from entitag.corpus.languages import language_name, named_languages
from entitag.embedding.embedder import Embedder
from entitag.errors import EmbeddingError, InputError
from entitag.plugins import Catalogue


@cache
def installed_embedders() -> Catalogue[type[Embedder]]:
    """Return the embedder class of each provider. The plugins are loaded on first use."""
    return Catalogue("entitag_embedders", _identify)


def get_embedder(spec: str | Embedder, language: str = "english", **options: Any) -> Embedder:
    """Build an embedder. Nothing is loaded or sent until it has a text that is not cached.

    Args:
        spec: "provider", "provider:model", a model's folder, or an `Embedder`, which is returned as it is.
            Options that change the vectors can follow: "openai:text-embedding-3-small?dimensions=256".
        language: The language or languages of the texts, which can change the default model.
        **options: For the provider's class, such as `dimensions`, `base_url` or `api_key`.
    """
    if isinstance(spec, Embedder):
        return spec
    kind, model, query = _parse(spec)
    options = named_options(kind, model, query, options, "embedder")
    first, *others = named_languages(language) or ["en"]
    return kind(model or kind.model_for(language_name("mul" if others else first)), **options)


def named_options(kind: Any, model: str, query: str, options: dict[str, Any], what: str) -> dict[str, Any]:
    """Merge the options after a name's "?" with the keyword `options`, and check that `kind` takes them.

    `kind` is an embedder's or a judge's class, and `what` is the word for it in the error message.
    """
    try:
        for key, value in parse_qsl(query, strict_parsing=True, keep_blank_values=True):
            if key not in kind.name_options:
                raise ValueError(f"a name can set {', '.join(kind.name_options) or 'no option'}, not {key}")
            options = {key: kind.name_options[key](value)} | options
        inspect.signature(kind).bind(model, **options)
    except (TypeError, ValueError) as error:
        raise InputError(f"Wrong option for the {what} {kind.provider}: {error}.") from None
    return options


def resolve_embedder(spec: str | Embedder, language: str = "english") -> Embedder | None:
    """Build an embedder as `get_embedder` does, or return None for the name "none"."""
    return None if isinstance(spec, str) and spec.lower() == "none" else get_embedder(spec, language)


def is_hosted(name: str) -> bool:
    """Say whether the embedder of this name would send texts off the machine, without building it."""
    return name.lower() != "none" and _parse(name)[0].hosted


def _parse(spec: str) -> tuple[type[Embedder], str, str]:
    """Split a name into the embedder's class, the model, and the options after the "?"."""
    if not isinstance(spec, str):
        raise InputError(
            f'An embedder is a name, such as "local" or "none", or an Embedder; not {spec!r:.40}.'
        )
    name, _, query = spec.partition("?")
    provider, _, model = name.partition(":")
    if provider.lower() == "none":
        raise InputError('The embedder "none" gives no vectors. Name another, such as "local".')
    folder = Path(name).expanduser()
    if name and provider.lower() not in installed_embedders().offers and folder.is_dir():
        needs_torch = (folder / "modules.json").exists() and not any(folder.rglob("*.onnx"))
        provider, model = "sentence-transformers" if needs_torch else "local", name
    return _find(provider), model, query


def _find(provider: str) -> type[Embedder]:
    embedders = installed_embedders()
    if provider.lower() in embedders.offers:
        return embedders.offers[provider.lower()]
    if provider in embedders.broken:
        raise EmbeddingError(f"The plugin {provider!r} is broken: {embedders.broken[provider]}")
    raise InputError(
        f"There is no embedder or model folder {provider!r}. Choose {', '.join(embedders.offers)} or none, "
        'optionally with a model, as in "openai:text-embedding-3-small".'
    )


def _identify(offer: Any) -> tuple[str, type[Embedder]]:
    if not (isinstance(offer, type) and issubclass(offer, Embedder)):
        raise TypeError(f"{offer!r} is not a subclass of Embedder")
    return offer.provider, offer
