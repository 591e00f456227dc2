"""OpenAI's models on Azure."""

import os
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.openai import OpenAIClient, OpenAIEmbedder, without_account_headers
from entitag.embedding.hosted.service import Service
from entitag.plugins import hookimpl


class AzureOpenAIClient(OpenAIClient):
    """Calls Azure OpenAI through the `openai` SDK."""

    service = Service(
        title="Azure OpenAI",
        sdk="openai",
        extra="azure",
        key_variables=("AZURE_OPENAI_API_KEY",),
        url_variable="AZURE_OPENAI_ENDPOINT",
        default_url="",
        max_texts=2048,
    )

    def connect(self, sdk: ModuleType, key: str) -> Any:
        return sdk.AzureOpenAI(
            api_key=key,
            azure_endpoint=self.base_url.removesuffix("/v1").removesuffix("/openai"),
            api_version=os.environ.get("OPENAI_API_VERSION") or "2024-10-21",
            timeout=self.timeout,
            max_retries=0,
            default_headers={**without_account_headers(sdk), "api-key": key},
        )


class AzureOpenAIEmbedder(AzureOpenAIClient, OpenAIEmbedder):
    """Embeds through the `openai` SDK. The model is the name of a deployment."""

    provider = "azure"
    text_limits: ClassVar[dict[str, int]] = {"": 8192}


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [AzureOpenAIEmbedder]
