"""The model file: a ZIP archive of `model.json` and NumPy arrays. Reading one runs no code from it."""

import json
import struct
import zipfile
import zlib
from importlib.metadata import version
from typing import Any

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.errors import ModelFileError
from entitag.methods.registry import method_names
from entitag.storable import PARTS, STORABLE, declared_attributes
from entitag.storage.archive import Decoder, Encoder
from entitag.storage.mapping import ArrayReader, MappedFile
from entitag.storage.migration import migrate
from entitag.storage.stored import Stored
from entitag.storage.validation import InvalidPart, Validator

FORMAT = 3
_INDEX = "model.json"
_DAMAGE = (
    zipfile.BadZipFile, struct.error, zlib.error, EOFError, MemoryError,
    AttributeError, LookupError, TypeError, ValueError, RuntimeError,
)  # fmt: skip


def write_model(path: StrPath, model: object, force: bool) -> None:
    """Save a model. An existing file is replaced only once the new one is complete."""
    encoder = Encoder()
    index = {"format": FORMAT, "entitag": version("entitag"), "model": encoder.encode(model)}
    try:
        Validator().check(model)
    except InvalidPart as error:
        raise ModelFileError(f"This model cannot be saved, because {error}.") from error
    with output_path(path, force) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, allow_nan=False))
        encoder.write_arrays(archive)


def read_model[Model](path: StrPath, kind: type[Model], mapped: bool) -> tuple[Model, MappedFile | None]:
    """Load a model of this class from a file of any format.

    The second result describes the file if its arrays are memory-mapped, and is None otherwise.
    """
    method_names()  # loads the plugins, so that their classes are known
    try:
        file = MappedFile.of(path) if mapped else None
        model = _build(_read_stored(path, file is not None), {})
        Validator().check(model, kind)
    except OSError as error:
        raise ModelFileError(f"{path} cannot be read: {error.strerror or error}.") from error
    except ModelFileError as error:
        raise ModelFileError(f"{path}: {error}") from error
    except _DAMAGE as error:
        raise ModelFileError(f"{path} is damaged, or is not an entitag model ({error}).") from error
    return model, file


def _read_stored(path: StrPath, mapped: bool) -> Any:
    with zipfile.ZipFile(path) as archive:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is compressed")  # so what is read is never larger than the file
        index = json.loads(archive.read(_INDEX))
        if index["format"] > FORMAT:
            raise ModelFileError(
                f"it has model format {index['format']}, from entitag {index['entitag']}. This is "
                f"entitag {version('entitag')}, which reads formats up to {FORMAT}. Upgrade entitag."
            )
        stored = Decoder(ArrayReader(archive, mapped)).decode(index["model"])
    return migrate(stored, index["format"])


def _build(value: Any, built: dict[Stored, Any]) -> Any:
    """Replace each `Stored` record in the value by an instance of its class. No constructor runs."""
    match value:
        case list() | tuple():
            return type(value)(_build(item, built) for item in value)
        case dict():
            return {key: _build(item, built) for key, item in value.items()}
        case Stored():
            if value not in built:
                built[value] = _empty_instance(value)
                vars(built[value]).update(_build(value.attributes, built))
            return built[value]
    return value


def _empty_instance(stored: Stored) -> object:
    if stored.kind == "object":
        if stored.name not in STORABLE:
            raise ModelFileError(
                f"it holds a {stored.name!r}. Install the plugin, or import the module, that defines it."
            )
        return object.__new__(STORABLE[stored.name])
    if stored.name not in PARTS:
        raise InvalidPart(f"entitag has no part {stored.name!r}")
    part: object = object.__new__(PARTS[stored.name].kind)
    if unknown := stored.attributes.keys() - declared_attributes(part).keys():
        raise InvalidPart(f"the {stored.name} has no {min(unknown)!r}")
    return part
