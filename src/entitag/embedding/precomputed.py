"""Vectors that were made elsewhere, found by their entries' ids."""

import hashlib
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from entitag._util.arrays import Floats, unit_rows
from entitag._util.files import StrPath
from entitag.embedding.embedder import Embedder
from entitag.errors import InputError


class PrecomputedVectors(Embedder):
    """An embedder that looks up given vectors by entry id. Entries that a job does not need may be absent.

    Args:
        ids: The entries' ids. Numbers are read as their digits.
        vectors: A row per id. Rows are scaled to length 1.
        source: The name of these vectors in tables and messages.
    """

    provider = "vectors"
    embeds_any_text = False

    def __init__(self, ids: Iterable[object], vectors: ArrayLike, source: str = "precomputed") -> None:
        super().__init__(source)
        names = [name.decode() if isinstance(name, bytes) else str(name) for name in ids]
        rows = np.asarray(vectors)
        if rows.ndim != 2 or rows.dtype.kind not in "fiu" or len(rows) != len(names) or not rows.size:
            raise InputError(
                f"{source}: {len(names):,} ids need as many rows of numbers, "
                f"but the vectors are {rows.dtype} of shape {rows.shape}."
            )
        self._row_of = {name: row for row, name in enumerate(names)}
        if len(self._row_of) < len(names):
            raise InputError(f"{source}: the id {Counter(names).most_common(1)[0][0]!r} is repeated.")
        if len(bad := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
            raise InputError(f"{source}: the vector of the id {names[bad[0]]!r} is not finite.")
        self._vectors = unit_rows(rows)

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Read an `.npz` file with the arrays `ids` and `vectors`."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                ids, vectors = arrays["ids"].ravel().tolist(), arrays["vectors"]
        except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{path}: cannot read vectors: {error}. Save them with "
                "numpy.savez(path, ids=numpy.array(ids, dtype=str), vectors=vectors)."
            ) from error
        return cls(ids, vectors, Path(path).name)

    def settings(self) -> dict[str, object]:
        digest = hashlib.sha256(np.ascontiguousarray(self._vectors).data).hexdigest()
        return {"ids": list(self._row_of), "vectors": digest}

    def embed(self, texts: Iterable[str]) -> Floats:
        raise InputError(f"{self.model}: precomputed vectors are found by id, so pass a Corpus, not texts.")

    def covers(self, entry_id: str) -> bool:
        return entry_id in self._row_of

    def embed_entries(self, ids: Sequence[str] | None, texts: Sequence[str]) -> Floats:
        if ids is None:
            return self.embed(texts)
        if missing := [name for name in ids if name not in self._row_of]:
            raise InputError(
                f"{self.model}: {len(missing):,} of the {len(ids):,} entries needed have no vector, such as "
                f"the id {missing[0]!r}. The vectors' ids look like {next(iter(self._row_of))!r}."
            )
        return self._vectors[[self._row_of[name] for name in ids]]
