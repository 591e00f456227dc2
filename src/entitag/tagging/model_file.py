"""The model file: a ZIP archive of `model.json` and NumPy arrays. Reading one runs no code from it."""

import json
import math
import zipfile
import zlib
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from entitag.errors import ModelFileError
from entitag.files import StrPath, atomic_path
from entitag.scoring.registry import import_methods
from entitag.storable import STORABLE

FORMAT = 1
_INDEX = "model.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError)


def write_model(path: StrPath, model: dict[str, Any]) -> None:
    """Save plain values and storable objects. An earlier file stays as it is until the new one is whole."""
    encoder = _Encoder()
    index = {"format": FORMAT, "entitag": version("entitag"), "model": encoder.encode(model)}
    with atomic_path(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, allow_nan=False))
        for number, array in encoder.arrays.values():
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_model(path: StrPath) -> dict[str, Any]:
    """What `write_model` saved."""
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("it is compressed")  # so what is read is never larger than the file
            index = json.loads(archive.read(_INDEX))
            if index["format"] > FORMAT:
                raise ModelFileError(
                    f"{path} has model format {index['format']}, from entitag {index['entitag']}. This is "
                    f"entitag {version('entitag')}, which reads formats up to {FORMAT}. Upgrade entitag."
                )
            return _Decoder(archive).decode(index["model"])
    except OSError as error:
        raise ModelFileError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (*_DAMAGE, MemoryError) as error:
        raise ModelFileError(f"{path} is damaged, or is not an entitag model ({error}).") from error


class _Encoder:
    """Turns values into JSON, in which every object names its kind, and collects their arrays.

    An array or object that is met again is written as the number of its first occurrence.
    """

    def __init__(self) -> None:
        self.arrays: dict[int, tuple[int, Any]] = {}
        self._objects: dict[int, int] = {}
        self._names = {cls: name for name, cls in STORABLE.items()}

    def encode(self, value: Any) -> Any:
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
                return {"array": self.arrays.setdefault(id(value), (len(self.arrays), value))[0]}
            case csr_array():
                return {"csr": self.encode([value.data, value.indices, value.indptr, list(value.shape)])}
            case _ if id(value) in self._objects:
                return {"same as": self._objects[id(value)]}
            case _ if type(value) in self._names:
                self._objects[id(value)] = len(self._objects)
                public = {key: item for key, item in vars(value).items() if not key.startswith("_")}
                return {"object": self._names[type(value)], "attributes": self.encode(public)}
        raise ModelFileError(
            f"A model file cannot hold a {type(value).__name__}. "
            "To save a class of your own, decorate it with entitag.storable.storable."
        )


class _Decoder:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[int, Any] = {}
        self._objects: list[Any] = []

    def decode(self, value: Any) -> Any:
        match value:
            case list():
                return [self.decode(item) for item in value]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": dict(items)}:
                return {key: self.decode(item) for key, item in items.items()}
            case {"array": number}:
                if number not in self._arrays:
                    with self._archive.open(f"{number}.npy") as member:
                        self._arrays[number] = np.lib.format.read_array(member, allow_pickle=False)
                return self._arrays[number]
            case {"csr": parts}:
                *arrays, shape = self.decode(parts)
                matrix = csr_array(tuple(arrays), shape=tuple(shape))
                matrix.check_format(full_check=True)  # scipy trusts the indices when it multiplies
                return matrix
            case {"same as": number}:
                return self._objects[number]
            case {"object": name, "attributes": attributes}:
                if name not in STORABLE:
                    import_methods()
                if name not in STORABLE:
                    raise ModelFileError(
                        f"{self._archive.filename} holds a {name!r}. Import the module that defines it first."
                    )
                built: Any = object.__new__(STORABLE[name])
                self._objects.append(built)
                vars(built).update(self.decode(attributes))
                return built
        return value
