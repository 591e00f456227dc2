"""Values as JSON in which every object names its kind, with their arrays as NumPy files beside it.

An array or an object that is met again is written as the number of its first occurrence.
"""

import math
import zipfile
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from entitag.errors import ModelFileError
from entitag.storable import PARTS, STORABLE, declared_attributes
from entitag.storage.mapping import ArrayReader, write_array
from entitag.storage.stored import Stored


class Encoder:
    """Turns values into JSON, and collects their arrays."""

    def __init__(self) -> None:
        self._arrays: dict[int, tuple[int, Any]] = {}
        self._objects: dict[int, int] = {}
        self._parts = {part.kind: name for name, part in PARTS.items()}
        self._storable = {kind: name for name, kind in STORABLE.items()}

    def encode(self, value: Any) -> Any:
        """Return the value as JSON data, in which each array is replaced by its number."""
        match value:
            case np.generic():
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.encode(item) for item in value]
            case tuple():
                return {"tuple": self.encode(list(value))}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": {key: self.encode(item) for key, item in value.items()}}
            case np.ndarray() if value.dtype.kind in "biuf":
                return {"array": self._arrays.setdefault(id(value), (len(self._arrays), value))[0]}
            case csr_array():
                return {"csr": self.encode([value.data, value.indices, value.indptr, list(value.shape)])}
            case _ if id(value) in self._objects:
                return {"same as": self._objects[id(value)]}
            case _ if type(value) in self._parts:
                names = [name for name in declared_attributes(value) if name in vars(value)]
                return {"part": self._parts[type(value)], "attributes": self._attributes(value, names)}
            case _ if type(value) in self._storable:
                names = [name for name in vars(value) if not name.startswith("_")]
                return {"object": self._storable[type(value)], "attributes": self._attributes(value, names)}
        raise ModelFileError(
            f"A model file cannot hold a {type(value).__name__}. "
            "To save a class of your own, decorate it with entitag.storable.storable."
        )

    def write_arrays(self, archive: zipfile.ZipFile) -> None:
        """Write the arrays of all encoded values to the archive."""
        for number, array in self._arrays.values():
            write_array(archive, f"{number}.npy", array)

    def _attributes(self, value: Any, names: list[str]) -> Any:
        self._objects[id(value)] = len(self._objects)
        return self.encode({name: vars(value)[name] for name in names})


class Decoder:
    """Turns an `Encoder`'s JSON back into values. Objects become `Stored` records, not instances."""

    def __init__(self, read_array: ArrayReader) -> None:
        self._read_array = read_array
        self._arrays: dict[int, Any] = {}
        self._objects: list[Stored] = []

    def decode(self, value: Any) -> Any:
        """Return the value that this JSON data encodes."""
        match value:
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.decode(item) for item in value]
            case {"float": str(text)}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(self.decode(items))
            case {"dict": dict(items)}:
                return {key: self.decode(item) for key, item in items.items()}
            case {"array": int(number)}:
                if number not in self._arrays:
                    self._arrays[number] = self._read_array(f"{number}.npy")
                return self._arrays[number]
            case {"csr": list(parts)}:
                *arrays, shape = self.decode(parts)
                matrix = csr_array(tuple(arrays), shape=tuple(shape))
                matrix.check_format(full_check=True)  # scipy trusts the indices when it multiplies
                return matrix
            case {"same as": int(number)}:
                return self._objects[number]
            case {"part": str(name), "attributes": attributes}:
                return self._filled(Stored("part", name), attributes)
            case {"object": str(name), "attributes": attributes}:
                return self._filled(Stored("object", name), attributes)
        raise ValueError(f"{value!r:.60} is no value")

    def _filled(self, stored: Stored, attributes: Any) -> Stored:
        self._objects.append(stored)
        stored.attributes.update(self.decode(attributes))
        return stored
