"""Cohere, on its own service and on Azure."""

from dataclasses import replace
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.base import HostedEmbedder
from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.service import Service
from entitag.plugins import hookimpl


class CohereClient(HostedClient):
    """Calls Cohere through the `cohere` SDK."""

    service = Service(
        title="Cohere",
        sdk="cohere",
        extra="cohere",
        key_variables=("CO_API_KEY", "COHERE_API_KEY"),
        url_variable="CO_API_URL",
        default_url="https://api.cohere.com",
        max_texts=96,
    )

    def connect(self, sdk: ModuleType, key: str) -> Any:
        return sdk.ClientV2(api_key=key, base_url=self.base_url, timeout=self.timeout, max_retries=0)


class CohereEmbedder(CohereClient, HostedEmbedder):
    """Embeds through the `cohere` SDK."""

    provider = "cohere"
    default_model = "embed-v4.0"
    text_limits: ClassVar[dict[str, int]] = {
        "embed-v4": 128_000,
        "embed-v-4": 128_000,
        "embed-v5": 128_000,
        "": 512,
    }
    request_limit = 300_000
    default_input_type = "search_document"

    def request(self, texts: list[str]) -> Any:
        size = {"output_dimension": self.dimensions} if self.dimensions else {}
        return self.client.embed(
            model=self.model,
            texts=texts,
            input_type=self.input_type,
            embedding_types=["float"],
            truncate="NONE",
            **size,
        ).embeddings.float_


class AzureCohereEmbedder(CohereEmbedder):
    """Embeds with Cohere on Azure. The model is the name of a deployment.

    The endpoint has the form https://RESOURCE.services.ai.azure.com/providers/cohere.
    """

    provider = "azure-cohere"
    default_model = "embed-v-4-0"
    service = replace(
        CohereEmbedder.service,
        title="Cohere on Azure",
        key_variables=("AZURE_COHERE_API_KEY",),
        url_variable="AZURE_COHERE_ENDPOINT",
        default_url="",
    )


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [CohereEmbedder, AzureCohereEmbedder]
