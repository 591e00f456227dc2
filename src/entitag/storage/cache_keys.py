"""The keys of cached results: digests of their inputs, and of the code that computes them."""

import hashlib
import json
import platform
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE = Path(__file__).parent.parent
LIBRARY_FOLDERS = [Path(folder).absolute() for folder in sys.path]


class Unkeyable(Exception):
    """A result depends on something that no digest can stand for, so it must not be cached."""


def digest(*values: object) -> str:
    """A digest of JSON values, arrays, bytes, and entitag's own dataclasses and estimators.

    Raises:
        Unkeyable: For any other object, such as a user's own method, whose code may change unnoticed.
    """
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(json.dumps(value, default=_as_json).encode() + b"\n")
    return hashed.hexdigest()[:32]


def is_built_in(value: object) -> bool:
    """Whether an object is of one of entitag's own classes, and not of a plugin's or a user's."""
    return type(value).__module__.startswith("entitag.")


def code_digest() -> str:
    """A digest of entitag's own files, and of the versions of Python and of all installed libraries.

    Raises:
        Unkeyable: If any has changed since entitag was imported, so that old and new code may both be in use.
    """
    if _installed_code() != _CODE_AT_IMPORT:
        raise Unkeyable("entitag or a library has changed while this program ran")
    return _CODE_AT_IMPORT


def _installed_code() -> str:
    own = hashlib.sha256()
    for folder, subfolders, files in PACKAGE.walk():
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for file in sorted(name for name in files if not name.startswith(".")):
            own.update(file.encode() + (folder / file).read_bytes())
    # These names hold the versions, and listing them is much quicker than reading each library's metadata.
    libraries = {info.name for folder in LIBRARY_FOLDERS for info in folder.glob("*.*-info")}
    return digest(own.hexdigest(), sorted(libraries), sys.version, platform.machine())


def _as_json(value: Any) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, bytes):
        return value.hex()
    if is_built_in(value) and is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if is_built_in(value) and hasattr(value, "get_params"):
        return [type(value).__name__, value.get_params(deep=False)]
    raise Unkeyable(f"it depends on a {type(value).__name__}")


_CODE_AT_IMPORT = _installed_code()
