"""Values as JSON in which every object names its kind, with their arrays as NumPy files beside it.

An array or an object that is met again is written as the number of its first occurrence. A long list of
tuples, of dicts or of plain parts of one class is written column by column, so that the entities of a large
vocabulary take a few passes over flat lists, and not a dozen function calls each.
"""

import math
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from entitag.errors import ModelFileError
from entitag.storable import PARTS, STORABLE, declared_attributes
from entitag.storage.mapping import ArrayReader, write_array
from entitag.storage.stored import ObjectKind
from entitag.storage.validation import holds_plain_data

LONG_LIST = 100
_AS_THEY_ARE = {type(None), bool, int, str}

#: Makes an empty object of a kind and a name, for these encoded attributes. It returns the object, and the
#: dict to put its attributes in.
ObjectMaker = Callable[[ObjectKind, str, dict[str, Any]], tuple[Any, dict[str, Any]]]


class Encoder:
    """Turns values into JSON, and collects their arrays.

    Args:
        shared: Objects that the reader will have too, and that are therefore only referred to.
    """

    def __init__(self, shared: Sequence[object] = ()) -> None:
        self._arrays: dict[int, tuple[int, Any]] = {}
        self._objects = {id(value): number for number, value in enumerate(shared)}
        self._parts = {part.kind: name for name, part in PARTS.items()}
        self._storable = {kind: name for name, kind in STORABLE.items()}

    @property
    def array_bytes(self) -> int:
        """The size of the arrays of all encoded values."""
        return sum(array.nbytes for _, array in self._arrays.values())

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
                return self._list(value)
            case tuple():
                return {"tuple": self._list(list(value))}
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

    def _list(self, items: list[Any]) -> Any:
        if (types := set(map(type, items))) <= _AS_THEY_ARE:
            return items
        if len(items) >= LONG_LIST and len(types) == 1 and (columns := self._by_column(items)):
            return columns
        return [self.encode(item) for item in items]

    def _by_column(self, items: list[Any]) -> dict[str, Any] | None:
        """Encode items of one type column by column, or return None if they cannot be."""
        kind = type(items[0])
        if kind is tuple:
            return {"tuples": self._list([*chain.from_iterable(items)]), "lengths": [*map(len, items)]}
        if kind is dict and set(map(type, keys := [*chain.from_iterable(items)])) <= {str}:
            values = [*chain.from_iterable(map(dict.values, items))]
            return {"dicts": self._list(values), "keys": keys, "lengths": [*map(len, items)]}
        if kind not in self._parts or not holds_plain_data(items[0]):
            return None
        names, rows, ids = declared_attributes(items[0]).keys(), [*map(vars, items)], [*map(id, items)]
        are_new = len(set(ids) - self._objects.keys()) == len(items)
        if not (are_new and all(names <= row.keys() for row in rows)):
            return None
        columns = {name: self._list([row[name] for row in rows]) for name in names}
        self._objects.update({own: number for number, own in enumerate(ids, len(self._objects))})
        return {"parts": self._parts[kind], "columns": columns}


class Decoder:
    """Turns an `Encoder`'s JSON back into values.

    Args:
        read_array: Reads the arrays of the archive.
        make: Makes the objects.
        shared: The objects that the encoder was given.
    """

    def __init__(self, read_array: ArrayReader, make: ObjectMaker, shared: Sequence[object] = ()) -> None:
        self._read_array, self._make = read_array, make
        self._arrays: dict[int, Any] = {}
        self._objects = list(shared)

    def decode(self, value: Any) -> Any:
        """Return the value that this JSON data encodes."""
        match value:
            case None | bool() | int() | float() | str():
                return value
            case list() if set(map(type, value)) <= _AS_THEY_ARE:
                return value
            case list():
                return [self.decode(item) for item in value]
            case {"float": str(text)}:
                return float(text)
            case {"tuple": list() | dict() as items}:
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
            case {"part": str(name), "attributes": {"dict": dict(attributes)}}:
                return self._object("part", name, attributes)
            case {"object": str(name), "attributes": {"dict": dict(attributes)}}:
                return self._object("object", name, attributes)
            case {"tuples": items, "lengths": list(lengths)}:
                return list(map(tuple, in_runs(self.decode(items), lengths)))
            case {"dicts": items, "keys": list(keys), "lengths": list(lengths)}:
                return list(map(dict, in_runs([*zip(keys, self.decode(items), strict=True)], lengths)))
            case {"parts": str(name), "columns": dict(columns)}:
                return self._parts(name, columns)
        raise ValueError(f"{value!r:.60} is no value")

    def _object(self, kind: ObjectKind, name: str, attributes: dict[str, Any]) -> Any:
        made, own = self._make(kind, name, attributes)
        self._objects.append(made)
        own.update({key: self.decode(item) for key, item in attributes.items()})
        return made

    def _parts(self, name: str, columns: dict[str, Any]) -> list[Any]:
        parts = []
        for row in zip(*map(self.decode, columns.values()), strict=True):
            made, own = self._make("part", name, columns)
            own.update(zip(columns, row, strict=True))
            parts.append(made)
        self._objects += parts
        return parts


def in_runs[Item](items: list[Item], lengths: list[int]) -> Iterator[Sequence[Item]]:
    """Cut a flat list into consecutive runs of these lengths."""
    if sum(lengths) != len(items):
        raise ValueError(f"{len(items):,} items do not make runs of {sum(lengths):,} in all")
    remaining = iter(items)
    return (list(islice(remaining, length)) if length else () for length in lengths)
