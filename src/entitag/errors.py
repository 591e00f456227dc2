"""The errors that entitag raises on purpose."""

import importlib
from importlib.util import find_spec
from types import ModuleType


class EntitagError(Exception):
    """The base of every error that entitag raises on purpose. Its message is meant for the user."""


class InputError(EntitagError, ValueError):
    """A file, a setting or an argument cannot be used as given."""


class OutputError(EntitagError, OSError):
    """A file cannot be written."""


class EmbeddingError(EntitagError):
    """An embedder could not be set up, or gave no usable vectors."""


class ModelFileError(EntitagError):
    """A model cannot be saved or loaded."""


class MissingExtraError(EntitagError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def install_command(extra: str) -> str:
    """The command that installs one of entitag's extras."""
    return f'pip install "entitag[{extra}]"'


def is_installed(module: str) -> bool:
    """Whether the module could be imported. It is not."""
    try:
        return find_spec(module) is not None
    except ImportError:
        return False


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({error}). Install it with: {install_command(extra)}"
        ) from error
