"""Arrays that stay in their file, so that processes which load the same model share its memory."""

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
    """A mapped file as it was. Replacing it is safe, but writing into it would change the arrays."""

    path: Path
    inode: int
    size: int
    modified: int

    @classmethod
    def of(cls, path: StrPath) -> "MappedFile | None":
        """The file, if it is worth mapping. Windows cannot replace a mapped file, so there none is."""
        stat = Path(path).stat()
        if os.name == "nt" or stat.st_size < LEAST_MAPPED_BYTES:
            return None
        return cls(Path(path).resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns)

    def check(self) -> None:
        """Refuse to go on with arrays that have changed."""
        with suppress(OSError):
            stat = self.path.stat()
            if stat.st_ino == self.inode and (stat.st_size, stat.st_mtime_ns) != (self.size, self.modified):
                raise ModelFileError(f"{self.path} was overwritten while in use. Load it again.")


def write_array(archive: zipfile.ZipFile, name: str, array: Any) -> None:
    """Add an array, padded so that its numbers are aligned in the file."""
    info = zipfile.ZipInfo(name)
    padding = -(archive.start_dir + _LOCAL_HEADER + len(name) + _ZIP64_FIELD + 4) % ALIGNMENT
    info.extra = struct.pack("<HH", _PADDING_ID, padding) + bytes(padding)
    with archive.open(info, "w", force_zip64=True) as member:
        np.save(member, array, allow_pickle=False)


class ArrayReader:
    """Reads an archive's arrays. With `mapped`, it maps those that are aligned."""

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
