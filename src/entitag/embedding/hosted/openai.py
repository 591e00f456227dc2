"""OpenAI, and servers that speak its API, such as Ollama and vLLM."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.hosted_embedder import HostedEmbedder, in_order
from entitag.embedding.hosted.retries import RequestFailure
from entitag.embedding.hosted.service import Service
from entitag.plugins import hookimpl


class OpenAIEmbedder(HostedEmbedder):
    """Embeds through the `openai` SDK."""

    provider = "openai"
    default_model = "text-embedding-3-small"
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
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {
        name: read for name, read in HostedEmbedder.name_options.items() if name != "input_type"
    }
    text_limits: ClassVar[dict[str, int]] = {"text-embedding-3": 8192, "text-embedding-ada": 8192, "": 2048}
    request_limit = 300_000

    def connect(self, sdk: ModuleType, key: str) -> Any:
        own = self.base_url == self.service.url()
        headers = {} if own else {**without_account_headers(sdk), "Authorization": f"Bearer {key}"}
        return sdk.OpenAI(
            api_key=key, base_url=self.base_url, timeout=self.timeout, max_retries=0, default_headers=headers
        )

    def request(self, texts: list[str]) -> list[Any]:
        size = {"dimensions": self.dimensions} if self.dimensions else {}
        return in_order(self.client.embeddings.create(model=self.model, input=texts, **size).data)

    def failure(self, error: Exception) -> RequestFailure:
        failure = super().failure(error)
        failure.spent |= getattr(error, "code", None) == "insufficient_quota"
        return failure


def without_account_headers(sdk: ModuleType) -> dict[str, Any]:
    """Drops the headers that the SDK takes from the environment, which are for OpenAI's endpoint alone."""
    custom = [
        line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    ]
    return {name: sdk.Omit() for name in ("OpenAI-Organization", "OpenAI-Project", *custom) if name}


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [OpenAIEmbedder]
