"""A private copy of a large model, which all server processes map, and which nobody writes into."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from entitag._util.files import atomic_path, cache_folder, file_digest
from entitag.errors import ModelFileError
from entitag.storage.mapping import MappedFile
from entitag.tagging.tagger import Tagger


def load_shared(path: Path, embedder: str | None) -> Tagger:
    """Load a model in a way that lets its owner copy a new one over the file at any time."""
    with suppress(OSError):  # without a cache folder, each process reads its own
        if file := MappedFile.of(path):
            name = hashlib.sha256(bytes(file.path)).hexdigest()[:16]
            snapshot = cache_folder() / "served" / f"{name}-{file_digest(path)[:32]}"
            if not snapshot.exists():
                for older in snapshot.parent.glob(f"{name}-*"):
                    older.unlink(missing_ok=True)
                snapshot.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with atomic_path(snapshot) as draft:
                    shutil.copy(path, draft)
            with suppress(ModelFileError):  # reading the file itself gives the error under its own name
                return Tagger.load(snapshot, embedder)
    return Tagger.load(path, embedder, mapped=False)
