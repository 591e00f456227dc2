"""The model file: a ZIP archive of `model.json` and NumPy arrays. Reading one runs no code from it."""

import json
import struct
import zipfile
import zlib
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from entitag._util.files import StrPath
from entitag._util.garbage import no_garbage_collection
from entitag._util.outputs import output_path
from entitag.errors import ModelFileError
from entitag.storable import PARTS, STORABLE, declared_attributes
from entitag.storage.archive import Decoder, Encoder
from entitag.storage.mapping import ArrayReader, MappedFile
from entitag.storage.migration import migrate
from entitag.storage.stored import ObjectKind, Stored
from entitag.storage.validation import InvalidPart, Validator

FORMAT = 3
_INDEX = "model.json"
#: What reading a damaged file may raise.
DAMAGE = (
    zipfile.BadZipFile, struct.error, zlib.error, EOFError, MemoryError,
    AttributeError, LookupError, TypeError, ValueError, RuntimeError,
)  # fmt: skip


@no_garbage_collection()
def write_model(path: StrPath, model: object, force: bool) -> None:
    """Save a model. An existing file is replaced only once the new one is complete."""
    encoder = Encoder()
    index = index_of(model, encoder)
    try:
        Validator().check(model)
    except InvalidPart as error:
        raise ModelFileError(f"This model cannot be saved, because {error}.") from error
    with output_path(path, force) as draft:
        write_archive(draft, index, encoder)


@no_garbage_collection()
def read_model[Model](path: StrPath, kind: type[Model], mapped: bool) -> tuple[Model, MappedFile | None]:
    """Load a model of this class from a file of any format. The classes of its parts must be imported.

    The second result describes the file if its arrays are memory-mapped, and is None otherwise.
    """
    try:
        file = MappedFile.of(path) if mapped else None
        model = read_archive(path, mapped=file is not None)
        Validator().check(model, kind)
    except OSError as error:
        raise ModelFileError(f"{path} cannot be read: {error.strerror or error}.") from error
    except ModelFileError as error:
        raise ModelFileError(f"{path}: {error}") from error
    except DAMAGE as error:
        raise ModelFileError(f"{path} is damaged, or is not an entitag model ({error}).") from error
    return model, file


def index_of(value: object, encoder: Encoder) -> str:
    """The text of `model.json` for a value. The encoder keeps the value's arrays."""
    index = {"format": FORMAT, "entitag": version("entitag"), "model": encoder.encode(value)}
    return json.dumps(index, allow_nan=False)


def write_archive(path: StrPath, index: str, encoder: Encoder) -> None:
    """Write an index, and the arrays of the encoder that made it."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        encoder.write_arrays(archive)


def read_archive(path: StrPath, shared: Sequence[object] = (), mapped: bool = False) -> Any:
    """Read the value in a file without validating it. `shared` are the objects that its encoder was given."""
    with zipfile.ZipFile(path) as archive:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is compressed")  # so what is read is never larger than the file
        index, arrays = json.loads(archive.read(_INDEX)), ArrayReader(archive, mapped)
        if index["format"] > FORMAT:
            raise ModelFileError(
                f"it has model format {index['format']}, from entitag {index['entitag']}. This is "
                f"entitag {version('entitag')}, which reads formats up to {FORMAT}. Upgrade entitag."
            )
        if index["format"] == FORMAT:
            return Decoder(arrays, _empty_instance, shared).decode(index["model"])
        stored = Decoder(arrays, _empty_record).decode(index["model"])
    return _build(migrate(stored, index["format"]), {})


def _build(value: Any, built: dict[Stored, Any]) -> Any:
    """Replace each `Stored` record in the value by an instance of its class."""
    match value:
        case list() | tuple():
            return type(value)(_build(item, built) for item in value)
        case dict():
            return {key: _build(item, built) for key, item in value.items()}
        case Stored():
            if value not in built:
                built[value], attributes = _empty_instance(value.kind, value.name, value.attributes)
                attributes.update(_build(value.attributes, built))
            return built[value]
    return value


def _empty_record(kind: ObjectKind, name: str, _: dict[str, Any]) -> tuple[Stored, dict[str, Any]]:
    stored = Stored(kind, name)
    return stored, stored.attributes


def _empty_instance(kind: ObjectKind, name: str, attributes: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A new instance of the class of this name, and its `__dict__`. No constructor runs."""
    instance: Any
    if kind == "object":
        if name not in STORABLE:
            raise ModelFileError(
                f"it holds a {name!r}. Install the plugin, or import the module, that defines it."
            )
        instance = object.__new__(STORABLE[name])
    elif name in PARTS:
        instance = object.__new__(PARTS[name].kind)
        if not attributes.keys() <= (declared := declared_attributes(instance).keys()):
            raise InvalidPart(f"the {name} has no {min(attributes.keys() - declared)!r}")
    else:
        raise InvalidPart(f"entitag has no part {name!r}")
    return instance, instance.__dict__
