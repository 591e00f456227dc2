"""Memory-mapped arrays in a ZIP archive, so that processes which load the same model share its memory.

`numpy.load` ignores `mmap_mode` for the members of an archive, and `zipfile` neither aligns a member nor
tells where its data starts, so both are done here. With an 81 MB model, four processes that map it take 212
MB less memory in all than four that read it.
"""

import mmap
import os
import struct
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entitag._util.files import StrPath
from entitag.errors import ModelFileError

ALIGNMENT = 64  # NumPy's own, and BLAS is slow without it
LEAST_MAPPED_BYTES = 2**22
_LOCAL_HEADER, _ZIP64_FIELD, _PADDING_ID = 30, 20, 0xD935


class MappedFile(NamedTuple):
    """The identity, size and modification time of a model file at the moment when it was mapped.

    Replacing a mapped file is safe, but writing into it would change the arrays in use.
    """

    path: Path
    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: StrPath) -> MappedFile | None:
        """Describe the file, or return None if it should be read rather than mapped.

        Small files gain nothing from mapping, and Windows cannot replace a file that is mapped.
        """
        stat = Path(path).stat()
        if os.name == "nt" or stat.st_size < LEAST_MAPPED_BYTES:
            return None
        return cls(Path(path).resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns)

    def check(self) -> None:
        """Raise a `ModelFileError` if the file has been written into since it was mapped."""
        with suppress(OSError):
            stat = self.path.stat()
            if stat.st_ino == self.inode and (stat.st_size, stat.st_mtime_ns) != (self.size, self.modified):
                raise ModelFileError(f"{self.path} was overwritten while in use. Load it again.")


def write_array(archive: zipfile.ZipFile, name: str, array: Any) -> None:
    """Add an array to the archive, padded so that its data is aligned in the file."""
    info = zipfile.ZipInfo(name)
    padding = -(archive.start_dir + _LOCAL_HEADER + len(name) + _ZIP64_FIELD + 4) % ALIGNMENT
    info.extra = struct.pack("<HH", _PADDING_ID, padding) + bytes(padding)
    with archive.open(info, "w", force_zip64=True) as member:
        np.save(member, array, allow_pickle=False)


class ArrayReader:
    """Reads arrays from an archive by name. With `mapped`, aligned arrays are mapped and not copied."""

    def __init__(self, archive: zipfile.ZipFile, mapped: bool) -> None:
        assert archive.fp is not None
        self._archive = archive
        self._memory = mmap.mmap(archive.fp.fileno(), 0, access=mmap.ACCESS_COPY) if mapped else None

    def __call__(self, name: str) -> Any:
        info, memory = self._archive.getinfo(name), self._memory
        with self._archive.open(info) as member:
            if memory is not None:
                lengths = struct.unpack_from("<HH", memory, info.header_offset + _LOCAL_HEADER - 4)
                start = info.header_offset + _LOCAL_HEADER + sum(lengths)
                if start % ALIGNMENT == 0 and np.lib.format.read_magic(member) == (1, 0):
                    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(member)
                    whole = memoryview(memory)[start : start + info.file_size]
                    if zlib.crc32(whole) != info.CRC:
                        raise ValueError(f"bad CRC-32 for {name}")
                    numbers = np.frombuffer(whole[member.tell() :], dtype)
                    return numbers.reshape(shape, order="F" if is_fortran else "C")
                member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)
