"""Where a model's files come from: a folder, or one revision of a repository on the model hub."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from entitag._util.files import atomic_path, cache_folder
from entitag.errors import EmbeddingError

LONGEST_WAIT = 24 * 60 * 60  # in seconds

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The default models' revisions and files. Other repositories are pinned when they are first used.
_PINNED: dict[str, dict[str, Any]] = {
    ENGLISH: {
        "revision": "751bff37182d3f1213fa05d7196b954e230abad9",
        "files": ["tokenizer.json", "onnx/model_quantized.onnx"],
    },
    MULTILINGUAL: {
        "revision": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "files": ["tokenizer.json", "config.json", "sentence_bert_config.json", "model.safetensors"],
    },
}


class ModelSource(ABC):
    """The files of one model. Passing its `name` to `model_source` finds them again."""

    name: str

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """The files' paths within the model."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """A string that changes whenever the files do, and is the same on every machine."""

    @abstractmethod
    def path(self, file: str) -> Path:
        """Where the file is on this machine."""

    def digest(self, file: str) -> bytes:
        """A file's SHA-256."""
        with self.path(file).open("rb") as content:
            return hashlib.file_digest(content, "sha256").digest()

    def json(self, file: str) -> Any:
        """A JSON file's content, or {} if the model has no such file."""
        return json.loads(self.path(file).read_bytes()) if file in self.files else {}


class Folder(ModelSource):
    """A model in a local folder. Its identity is a digest of its files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.name = str(self.folder)
        if not any((folder / file).is_file() for file in ("tokenizer.json", "config.json", "modules.json")):
            raise EmbeddingError(f"{folder} holds no model: it has neither tokenizer.json nor config.json.")

    @cached_property
    def files(self) -> list[str]:
        found = (
            path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*") if path.is_file()
        )
        return sorted(file for file in found if "/." not in f"/{file}")

    @cached_property
    def identity(self) -> str:
        digest = hashlib.sha256()
        for file in self.files:
            digest.update(file.encode() + self.digest(file))
        return digest.hexdigest()

    def path(self, file: str) -> Path:
        return self.folder / file


def hub_client() -> Any:
    """Import Hugging Face's client, and shorten a timeout that is too long for it to connect with.

    Mirrors of the hub can come with an `HF_HUB_ETAG_TIMEOUT` of decades, which overflows the system's wait.
    """
    import huggingface_hub
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    return huggingface_hub


class Repository(ModelSource):
    """A model on the hub: "owner/name", or "owner/name@revision". Files are fetched once, when needed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.repository, _, self._asked = name.partition("@")

    @property
    def files(self) -> list[str]:
        return self._pin["files"]

    @property
    def revision(self) -> str:
        """The commit that the files come from."""
        return self._pin["revision"]

    @property
    def identity(self) -> str:
        return f"{self.repository}@{self.revision}"

    def path(self, file: str) -> Path:
        with self._hub() as hub:
            return Path(hub.hf_hub_download(self.repository, file, revision=self.revision))

    @cached_property
    def _pin(self) -> dict[str, Any]:
        """The revision and its list of files, which are recorded on first use and then stay fixed."""
        if (pinned := _PINNED.get(self.repository)) and self._asked in ("", pinned["revision"]):
            return pinned
        record = cache_folder() / "revisions-1" / f"{quote(self.name, safe='')}.json"
        if not record.exists():
            try:
                with self._hub() as hub:
                    info = hub.model_info(self.repository, revision=self._asked or None, timeout=30)
            except EmbeddingError:
                return self._downloaded()
            pin = {"revision": info.sha, "files": [file.rfilename for file in info.siblings]}
            with atomic_path(record) as draft:
                draft.write_text(json.dumps(pin))
        return json.loads(record.read_bytes())

    def _downloaded(self) -> dict[str, Any]:
        """Find the revision and files in the hub's local cache. They may be partial, so are not pinned."""
        with self._hub() as hub:
            folder = Path(
                hub.snapshot_download(self.repository, revision=self._asked or None, local_files_only=True)
            )
        return {"revision": folder.name, "files": Folder(folder).files}

    @contextmanager
    def _hub(self) -> Iterator[Any]:
        client = hub_client()
        try:
            yield client
        except Exception as error:  # the client also lets through the errors of its HTTP library
            raise EmbeddingError(
                f"Could not get the model {self.name} from huggingface.co ({type(error).__name__}). Check "
                "its name and the connection. Without one, download the model elsewhere and name its folder "
                'as the embedder, or work from words alone with the embedder "none".'
            ) from error


def model_source(model: str) -> ModelSource:
    """Resolve a model's name to a folder or a hub repository. A local path is never sent to the hub."""
    path = Path(model).expanduser()
    if model in _PINNED:
        return Repository(model)
    if path.is_dir():
        return Folder(path)
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?", model) and not Path(path.parts[0]).exists():
        return Repository(model)
    raise EmbeddingError(f'There is no folder {model}. A model on the hub is named as in "{ENGLISH}".')
