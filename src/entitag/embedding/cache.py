"""The vector cache: one diskcache folder per embedder fingerprint. It never evicts and never unpickles."""

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import diskcache
import numpy as np

from entitag._util.arrays import Floats
from entitag._util.files import cache_folder
from entitag.errors import EmbeddingError

# Format 1: each key is a text's SHA-256, and its value is the vector as little-endian float32. Two more keys,
# "name" and "dimensions", hold the embedder's name and the length of the vectors.
FORMAT = "vectors-1"
_STORED = np.dtype("<f4")
LENGTH_TOLERANCE = 1e-4
_SELECT = (
    "SELECT key, value FROM Cache WHERE raw = 1 AND mode = ? AND key IN (SELECT value FROM json_each(?))"
)


_is_used = ContextVar("is_used", default=True)


@contextmanager
def without_cache() -> Iterator[None]:
    """Bypass the vector cache in this thread, so that no vector is read from it or written to it."""
    token = _is_used.set(False)
    try:
        yield
    finally:
        _is_used.reset(token)


class CacheSummary(NamedTuple):
    """What one embedder has in the cache."""

    name: str
    n_vectors: int
    dimensions: int
    n_bytes: int


class VectorCache:
    """The cached vectors of one embedder. Threads and processes can share the cache.

    A damaged vector counts as missing. With `unit_length`, that is any vector whose length is not 1, and
    otherwise any that is not finite.
    """

    def __init__(self, fingerprint: str, unit_length: bool = True) -> None:
        self._unit_length = unit_length
        self.folder = cache_folder().absolute() / FORMAT / fingerprint
        self._is_used = _is_used.get()

    @classmethod
    def all(cls) -> "list[VectorCache]":
        """The cache of every embedder that has been used."""
        return [cls(db.parent.name) for db in sorted(cache_folder().glob(f"{FORMAT}/*/cache.db"))]

    @property
    def dimensions(self) -> int:
        """The length of the cached vectors, or 0 if none has been stored yet."""
        with self._open() as store:
            return store.get("dimensions", 0)

    def read(self, texts: Sequence[str]) -> dict[str, Floats]:
        """Return the cached vectors by text. Texts that are not in the cache are left out."""
        if not self._is_used:
            return {}
        size, by_key = self.dimensions * _STORED.itemsize, {_key(text): text for text in texts}
        with self._open() as store:
            # diskcache reads one key at a time, which takes seconds for the names of a large vocabulary.
            rows = store._sql(_SELECT, (diskcache.core.MODE_RAW, json.dumps(sorted(by_key))))
            found = {by_key[key]: row for key, row in rows if type(row) is bytes and len(row) == size}
        vectors = np.frombuffer(b"".join(found.values()), _STORED).reshape(
            len(found), size // _STORED.itemsize
        )
        with np.errstate(all="ignore"):
            squares = np.vecdot(vectors, vectors)
            is_whole = np.abs(squares - 1) < LENGTH_TOLERANCE if self._unit_length else np.isfinite(squares)
        return dict(compress(zip(found, vectors, strict=True), is_whole))

    def write(self, name: str, texts: Sequence[str], vectors: Floats) -> None:
        """Store a batch of vectors from the embedder called `name`, in one transaction."""
        if not self._is_used:
            return
        with self._open() as store, store.transact(retry=True):
            if store.add("dimensions", vectors.shape[1]):
                store["name"] = name
            elif (known := store["dimensions"]) != vectors.shape[1]:
                raise EmbeddingError(
                    f"{name} gave vectors of {vectors.shape[1]} numbers, but cached ones have {known}. "
                    f"If the model behind that name has changed, run: entitag cache --clear {name}"
                )
            for text, vector in zip(texts, vectors.astype(_STORED), strict=True):
                store[_key(text)] = vector.tobytes()

    def summary(self) -> CacheSummary:
        """Return the embedder's name, and the number, length and size on disk of its cached vectors."""
        try:
            with self._open() as store:
                name, n_vectors = str(store.get("name", "")), max(0, len(store) - 2)
                return CacheSummary(name, n_vectors, self.dimensions, store.volume())
        except EmbeddingError:
            return CacheSummary("damaged", 0, 0, 0)

    def clear(self) -> None:
        """Delete these vectors."""
        with suppress(sqlite3.Error):
            _connect(self.folder).close()  # Windows deletes no file that is open
        _connect.cache_clear()
        shutil.rmtree(self.folder)

    @contextmanager
    def _open(self) -> Iterator[diskcache.Cache]:
        try:
            if not self.folder.is_dir():  # new, or cleared since this process opened it
                _connect.cache_clear()
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield _connect(self.folder)
        except (OSError, sqlite3.Error) as error:
            raise EmbeddingError(
                f"The vector cache in {self.folder} cannot be used: {error}. If it is damaged, delete that "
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


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
