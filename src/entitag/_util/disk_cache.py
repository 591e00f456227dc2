"""A folder of cached values that were costly to get. It never evicts and never unpickles."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

import diskcache

from entitag._util.files import cache_folder
from entitag.errors import EntitagError

_SELECT = (
    "SELECT key, value FROM Cache WHERE raw = 1 AND mode = ? AND key IN (SELECT value FROM json_each(?))"
)


class DiskCache:
    """The cached values of one embedder or judge, by its fingerprint. Threads and processes can share it."""

    #: The subfolder, which names the format of the values.
    format: ClassVar[str]
    #: What messages call the cache, and the error that they come in.
    title: ClassVar[str]
    error_class: ClassVar[type[EntitagError]]

    def __init__(self, fingerprint: str) -> None:
        self.folder = cache_folder().absolute() / self.format / fingerprint

    @classmethod
    def all(cls) -> list[Self]:
        """Every cache of this kind that has been used."""
        return [cls(db.parent.name) for db in sorted(cache_folder().glob(f"{cls.format}/*/cache.db"))]

    def created(self) -> int:
        """When this was first asked since the cache was last cleared, in nanoseconds."""
        with self._open():
            with suppress(FileExistsError):
                (self.folder / "created").touch(exist_ok=False)
            return (self.folder / "created").stat().st_mtime_ns

    def clear(self) -> None:
        """Delete these values."""
        with suppress(sqlite3.Error):
            _connect(self.folder).close()  # Windows deletes no file that is open
        _connect.cache_clear()
        shutil.rmtree(self.folder)

    def _values(self, keys: Iterable[str]) -> dict[str, Any]:
        """The values of those keys that are in the cache."""
        with self._open() as store:
            # diskcache reads one key at a time, which takes seconds for the names of a large vocabulary.
            return dict(store._sql(_SELECT, (diskcache.core.MODE_RAW, json.dumps(sorted(keys)))))

    @contextmanager
    def _open(self) -> Iterator[diskcache.Cache]:
        try:
            if not self.folder.is_dir():  # new, or cleared since this process opened it
                _connect.cache_clear()
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield _connect(self.folder)
        except (OSError, sqlite3.Error) as error:
            raise self.error_class(
                f"The {self.title} in {self.folder} cannot be used: {error}. If it is damaged, delete that "
                "folder. To keep the cache elsewhere, set ENTITAG_CACHE_DIR."
            ) from error


class _PlainDisk(diskcache.Disk):
    """Reads only plain values. Unpickling would let whoever can write to the cache run code."""

    def get(self, key: Any, raw: bool) -> Any:
        return super().get(key, raw) if raw else None

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return super().fetch(mode, filename, value, read) if mode == diskcache.core.MODE_RAW else None


@lru_cache(maxsize=16)
def _connect(folder: Path) -> diskcache.Cache:
    return diskcache.Cache(
        folder, disk=_PlainDisk, eviction_policy="none", cull_limit=0, disk_min_file_size=2**30
    )
