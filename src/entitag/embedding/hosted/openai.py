"""OpenAI, and servers that speak its API, such as Ollama and vLLM."""

import os
from collections.abc import Callable
from functools import cached_property
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from entitag._util.arrays import unit_rows
from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.base import HostedEmbedder, in_order
from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.retries import RequestFailure
from entitag.embedding.hosted.service import Service
from entitag.errors import EmbeddingError
from entitag.plugins import hookimpl

#: No model's context window is shorter than this many bytes.
SHORTEST_WINDOW = 126
#: Two vectors with a higher cosine are taken to be of the same text.
SAME_COSINE = 0.99999
_ENDING = " Volcanic zebras juggle plum jam."


class OpenAIClient(HostedClient):
    """Calls OpenAI, or a compatible server, through the `openai` SDK."""

    service = Service(
        title="OpenAI",
        sdk="openai",
        extra="openai",
        key_variables=("OPENAI_API_KEY",),
        url_variable="OPENAI_BASE_URL",
        default_url="https://api.openai.com/v1",
        max_texts=2048,
        key_optional=True,
    )

    def connect(self, sdk: ModuleType, key: str) -> Any:
        own = self.base_url == self.service.url()
        headers = {} if own else {**without_account_headers(sdk), "Authorization": f"Bearer {key}"}
        return sdk.OpenAI(
            api_key=key, base_url=self.base_url, timeout=self.timeout, max_retries=0, default_headers=headers
        )

    def failure(self, error: Exception) -> RequestFailure:
        failure = super().failure(error)
        failure.spent |= getattr(error, "code", None) == "insufficient_quota"
        return failure


class OpenAIEmbedder(OpenAIClient, HostedEmbedder):
    """Embeds through the `openai` SDK."""

    provider = "openai"
    default_model = "text-embedding-3-small"
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {
        name: read for name, read in HostedEmbedder.name_options.items() if name != "input_type"
    }
    # OpenAI's own models, and then models with short context windows that other servers commonly run.
    text_limits: ClassVar[dict[str, int]] = {
        "text-embedding-3": 8192, "text-embedding-ada": 8192,
        "paraphrase-multilingual": 128, "minilm": 256, "arctic-embed2": 2048,
        **dict.fromkeys(["mxbai-embed", "arctic-embed", "granite-embedding", "nomic-embed-text-v2"], 512),
        **dict.fromkeys(["bge-small", "bge-base", "bge-large", "e5-small", "e5-base", "e5-large"], 512),
        "": 2048,
    }  # fmt: skip
    request_limit = 300_000

    def request(self, texts: list[str]) -> list[Any]:
        size = {"dimensions": self.dimensions} if self.dimensions else {}
        return in_order(self.client.embeddings.create(model=self.model, input=texts, **size).data)

    def embed_batch(self, texts: list[str]) -> ArrayLike:
        vectors: Any = super().embed_batch(texts)
        sizes = [len(text.encode()) for text in texts]
        is_openai_model = self.provider == "azure" or self.model.startswith("text-embedding-")
        if not is_openai_model and len(vectors) == len(texts) and max(sizes) > max(self._uncut_lengths):
            longest = sizes.index(max(sizes))
            self._check_not_cut(texts[longest], vectors[longest])
        return vectors

    def _check_not_cut(self, text: str, vector: ArrayLike) -> None:
        """Raise an error if the server truncated the text, as Ollama does without saying so.

        The text is embedded again with more words at its end. If the vector stays the same, they were cut.
        """
        longer: Any = super().embed_batch([text + _ENDING])
        if np.vecdot(*unit_rows(np.array([vector, longer[0]]))) > SAME_COSINE:
            raise EmbeddingError(
                f"{self.name}: the server cuts a text of {len(text.encode()):,} bytes short. Name the "
                f'right window, as in "openai:{self.model}?max_tokens=256".'
            )
        self._uncut_lengths.add(len(text.encode()))

    @cached_property
    def _uncut_lengths(self) -> set[int]:
        """The lengths, in bytes, of texts that the server is known not to truncate."""
        return {SHORTEST_WINDOW}


def without_account_headers(sdk: ModuleType) -> dict[str, Any]:
    """Return overrides that omit the headers which the SDK takes from the environment.

    Those headers identify an OpenAI account, and must not reach another endpoint.
    """
    custom = [
        line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    ]
    return {name: sdk.Omit() for name in ("OpenAI-Organization", "OpenAI-Project", *custom) if name}


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [OpenAIEmbedder]
