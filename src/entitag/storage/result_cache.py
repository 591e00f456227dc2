"""The cache of results that can be computed again for free: fitted models and parsed vocabularies.

Each result is a file in the format of model files, so nothing is unpickled. A result that is damaged or
cannot be read counts as missing, and one that cannot be written is left out. The files are in
`KIND/SLOT/KEY.NAME`, where a slot stands for one collection or vocabulary with its settings, and the key for
all that the result depends on. A slot holds the results of only one key, so edits and refits do not pile up.
"""

import logging
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from entitag._util.files import atomic_path, cache_folder
from entitag._util.garbage import no_garbage_collection
from entitag.embedding.cache import is_cache_used
from entitag.errors import InputError, ModelFileError
from entitag.storage.archive import Encoder
from entitag.storage.cache_keys import code_digest, digest
from entitag.storage.model_file import DAMAGE, index_of, read_archive, write_archive

log = logging.getLogger(__name__)

#: The subfolders of the cache folder that the size limit applies to. Nothing else is ever evicted.
MODELS, VOCABULARIES = "models", "vocabularies"
LIMIT_VARIABLE, DEFAULT_MEGABYTES = "ENTITAG_MODEL_CACHE_MB", 2000
MOST_OF_FREE_SPACE = 0.25  # for one result, so that the command's own output still has room
_TITLE = "title"


def size_limit() -> int:
    """The most bytes that models and vocabularies may take together. With 0, none is read or written."""
    given = os.environ.get(LIMIT_VARIABLE, "").strip() or str(DEFAULT_MEGABYTES)
    if not given.isdecimal():
        raise InputError(f"{LIMIT_VARIABLE} must be a whole number of megabytes, not {given!r}.")
    return int(given) * 10**6 if is_cache_used() else 0


class Slot(NamedTuple):
    """What the cache holds for one collection or vocabulary, with one choice of settings."""

    last_used: float
    folder: Path
    title: str
    n_bytes: int

    @classmethod
    def all(cls, *kinds: str) -> list[Slot]:
        """The slots of these kinds, the least recently used first."""
        slots = []
        for folder in (folder for kind in kinds for folder in cache_folder().glob(f"{kind}/*/")):
            title = "damaged"
            with suppress(OSError, ValueError):
                title = (folder / _TITLE).read_text(encoding="utf-8")
            with suppress(OSError):  # another process may be changing it
                if n_bytes := sum(file.stat().st_size for file in folder.iterdir() if file.name != _TITLE):
                    slots.append(cls(folder.stat().st_mtime, folder, title, n_bytes))
        return sorted(slots)

    def clear(self) -> None:
        """Delete these results."""
        with suppress(FileNotFoundError):  # another process was quicker
            shutil.rmtree(self.folder)


@dataclass(frozen=True)
class ResultCache:
    """The named results that were computed from one set of inputs. Threads and processes can share them.

    Attributes:
        folder: The slot's folder.
        title: What `entitag cache` calls the slot.
        key: The digest of the inputs and the code.
        shared: Objects among the inputs, which a result may refer to without holding a copy.
    """

    folder: Path
    title: str
    key: str
    shared: Sequence[object] = ()

    @classmethod
    def of(
        cls, kind: str, title: str, settings: object, inputs: Sequence[object], shared: Sequence[object] = ()
    ) -> ResultCache:
        """The results for these inputs. They replace those for other inputs of this title and settings.

        Raises:
            Unkeyable: If the settings, the inputs or the code have no digest.
        """
        slot = digest(title, settings)
        return cls(cache_folder() / kind / slot, title, digest(slot, code_digest(), *inputs), shared)

    @no_garbage_collection()
    def read(self, name: str) -> Any:
        """The result of this name, or None."""
        try:
            result = read_archive(self._path(name), self.shared)
        except (OSError, ModelFileError, *DAMAGE):
            return None
        with suppress(OSError):
            os.utime(self.folder)
        log.debug("Read from the cache: the %s of %s.", name, self.title)
        return result

    @no_garbage_collection()
    def write(self, name: str, result: object) -> None:
        """Keep a result if there is room, and evict the least recently used slots to stay in the limit."""
        try:
            encoder = Encoder(self.shared)
            index = index_of(result, encoder)
            if self._make_room(len(index) + encoder.array_bytes):
                with atomic_path(self._path(name)) as draft:
                    write_archive(draft, index, encoder)
        except (OSError, ModelFileError) as error:
            log.debug("Not cached: the %s of %s: %s", name, self.title, error)

    def _path(self, name: str) -> Path:
        return self.folder / f"{self.key}.{digest(name)[:16]}"

    def _make_room(self, n_bytes: int) -> bool:
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in self.folder.iterdir():
            if self.key not in file.name and file.name != _TITLE:
                file.unlink(missing_ok=True)
        slots = Slot.all(MODELS, VOCABULARIES)
        others = [slot for slot in slots if slot.folder != self.folder]
        room = size_limit() - n_bytes - sum(slot.n_bytes for slot in slots if slot.folder == self.folder)
        if room < 0 or n_bytes > MOST_OF_FREE_SPACE * shutil.disk_usage(self.folder).free:
            return False
        while sum(slot.n_bytes for slot in others) > room:
            others.pop(0).clear()
        (self.folder / _TITLE).write_text(self.title, encoding="utf-8", errors="replace")
        return True
