"""Making an embedder, a judge, a method or a file format available by name, without packaging it."""

from collections.abc import Callable
from typing import Any

from entitag.corpus.formats.interface import Format
from entitag.corpus.formats.records import installed_formats
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import installed_embedders
from entitag.errors import InputError
from entitag.judges.judge import Judge
from entitag.judges.lookup import installed_judges
from entitag.methods.registry import installed_methods
from entitag.plugins import Catalogue
from entitag.scoring.method import Method

_CATALOGUES: dict[type, Callable[[], Catalogue[Any]]] = {
    Embedder: installed_embedders,
    Judge: installed_judges,
    Method: installed_methods,
    Format: installed_formats,
}


def register[Offer](offer: Offer) -> Offer:
    """Make an embedder, judge, method or format available by name in this process, as a plugin would.

    Registering a name again replaces the earlier offer, so a notebook cell can be run again. The names of
    built-in and installed ones cannot be taken.

    Args:
        offer: A subclass of `Embedder`, `Judge`, `Method` or `Format`, or a `Judge` or `Method` object.

    Returns:
        The offer, so that `register` also works as a class decorator.
    """
    kind = offer if isinstance(offer, type) else type(offer)
    for base, catalogue in _CATALOGUES.items():
        if issubclass(kind, base):
            try:
                catalogue().register(offer)
            except (AttributeError, TypeError, ValueError) as error:
                raise InputError(f"{kind.__name__} cannot be registered: {error}.") from error
            return offer
    raise InputError(f"register takes a subclass of Embedder, Judge, Method or Format, not {offer!r:.60}.")
