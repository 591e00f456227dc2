"""The errors that entitag raises on purpose, and helpers that word their messages."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from types import ModuleType

# The command-line flag of each Python argument whose name differs from it.
_FLAGS = {
    "text_columns": "text_column",
    "context_columns": "context_column",
    "show_columns": "show_column",
    "n_folds": "folds",
    "random_state": "seed",
}
_names_flags = False


class EntitagError(Exception):
    """The base of every error that entitag raises on purpose. Its message is meant for the user."""


class InputError(EntitagError, ValueError):
    """A file, a setting or an argument cannot be used as given."""


class OutputError(EntitagError, OSError):
    """A file cannot be written."""


class EmbeddingError(EntitagError):
    """An embedder could not be set up, or gave no usable vectors."""


class JudgeError(EntitagError):
    """A judge could not be set up, or its service refuses every request."""


class ModelFileError(EntitagError):
    """A model cannot be saved or loaded."""


class MissingExtraError(EntitagError, ImportError):
    """A feature needs an optional dependency that is not installed."""


@contextmanager
def naming_flags() -> Iterator[None]:
    """Make messages name command-line flags instead of Python arguments, within this context."""
    global _names_flags
    before, _names_flags = _names_flags, True
    try:
        yield
    finally:
        _names_flags = before


def option(name: str, *values: str | bool) -> str:
    """Write a setting as its user would type it: `tag_separator='|'`, or `--tag-separator '|'`."""
    if not _names_flags:
        return (
            f"{name}={list(values) if len(values) > 1 else values[0]!r}" if values else f"the argument {name}"
        )
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    return " ".join(flag if value is True else f"{flag} {value!r}" for value in values or [True])


def for_user(in_python: str, on_command_line: str) -> str:
    """Choose the wording for Python or for the command line, whichever is in use."""
    return on_command_line if _names_flags else in_python


def install_command(extra: str) -> str:
    """Return the command that installs one of entitag's extras."""
    return f'pip install "entitag[{extra}]"'


def is_installed(module: str) -> bool:
    """Whether the module is installed, found without importing it."""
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
