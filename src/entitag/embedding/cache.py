"""The vector cache: one diskcache folder per embedder fingerprint. It never evicts and never unpickles."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import compress
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Floats
from entitag._util.disk_cache import DiskCache
from entitag.errors import EmbeddingError

# Format 1: each key is a text's SHA-256, and its value is the vector as little-endian float32. Two more keys,
# "name" and "dimensions", hold the embedder's name and the length of the vectors.
FORMAT = "vectors-1"
_STORED = np.dtype("<f4")
LENGTH_TOLERANCE = 1e-4
_is_used = ContextVar("is_used", default=True)


@contextmanager
def without_cache() -> Iterator[None]:
    """Bypass the caches of vectors, models and vocabularies in this thread: nothing is read or written."""
    token = _is_used.set(False)
    try:
        yield
    finally:
        _is_used.reset(token)


def is_cache_used() -> bool:
    """Whether this thread is outside `without_cache`."""
    return _is_used.get()


class CacheSummary(NamedTuple):
    """What one embedder has in the cache."""

    name: str
    n_vectors: int
    dimensions: int
    n_bytes: int


class VectorCache(DiskCache):
    """The cached vectors of one embedder. Threads and processes can share the cache.

    A damaged vector counts as missing. With `unit_length`, that is any vector whose length is not 1, and
    otherwise any that is not finite.
    """

    format, title, error_class = FORMAT, "vector cache", EmbeddingError

    def __init__(self, fingerprint: str, unit_length: bool = True) -> None:
        super().__init__(fingerprint)
        self._unit_length = unit_length
        self._is_used = _is_used.get()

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
        rows = self._values(by_key).items()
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


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
