"""The built-in methods by name."""

from importlib import import_module
from typing import TYPE_CHECKING

from entitag.errors import InputError

if TYPE_CHECKING:
    from entitag.scoring.method import Method

# Each name's public class and settings. Classes load on demand, so that listing the names is quick.
METHODS: dict[str, tuple[str, dict[str, object]]] = {
    "learned": ("Learned", {}),
    "kmeans": ("KMeansRepresentation", {}),
    "gmm-diag": ("GMMRepresentation", {"covariance": "diag"}),
    "gmm-full": ("GMMRepresentation", {"covariance": "full"}),
    "kde": ("KDERepresentation", {}),
    "keyword": ("Keyword", {}),
    "hybrid": ("Hybrid", {}),
    "rerank": ("Rerank", {}),
}


def get_method(method: "str | Method", *, as_published: bool = False) -> "Method":
    """A new, unfitted method from a name or an object; if asked, in the study's form where it has one."""
    from sklearn.base import clone

    from entitag.scoring.method import Method

    if isinstance(method, Method):
        fresh = clone(method)
    elif isinstance(method, str) and method in METHODS:
        class_name, settings = METHODS[method]
        fresh = getattr(import_module("entitag"), class_name)(**settings)
    else:
        raise InputError(f"Unknown method {method!r}. Choose {', '.join(METHODS)}, or pass a Method object.")
    if as_published and "as_published" in fresh.get_params(deep=False):
        fresh.set_params(as_published=True)
    return fresh


def import_methods() -> None:
    """Import every built-in method, so that model files can name their classes."""
    for class_name, _ in METHODS.values():
        getattr(import_module("entitag"), class_name)
