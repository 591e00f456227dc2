"""Voyage AI."""

import re
from functools import partial
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.base import HostedEmbedder, in_order
from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.retries import RequestFailure
from entitag.embedding.hosted.service import Service
from entitag.plugins import hookimpl


class VoyageClient(HostedClient):
    """Calls Voyage through the `voyageai` SDK. The client is the function that makes one request."""

    #: The SDK's class for the endpoint. Its `Client` would drop the indices of a reply's vectors.
    resource = "Embedding"
    service = Service(
        title="Voyage",
        sdk="voyageai",
        extra="voyage",
        key_variables=("VOYAGE_API_KEY",),
        url_variable="VOYAGE_BASE_URL",
        default_url="https://api.voyageai.com/v1",
        max_texts=1000,
    )

    def connect(self, sdk: ModuleType, key: str) -> Any:
        # Keys issued by MongoDB have an endpoint of their own, which the SDK knows.
        url = (
            sdk.util.get_default_base_url(key) if self.base_url == self.service.default_url else self.base_url
        )
        return partial(
            getattr(sdk, self.resource).create, api_key=key, base_url=url, request_timeout=self.timeout
        )

    def failure(self, error: Exception) -> RequestFailure:
        # The SDK treats an unknown 5xx status as a success, and then fails to find the reply's `data`.
        if isinstance(error, AttributeError) and str(error) == "data":
            return RequestFailure("a reply without data", status=500)
        return super().failure(error)


class VoyageEmbedder(VoyageClient, HostedEmbedder):
    """Embeds through the `voyageai` SDK."""

    provider = "voyage"
    default_model = "voyage-4"
    text_limits: ClassVar[dict[str, int]] = {"voyage-4": 32_000, "voyage-3": 32_000, "": 4000}

    def request(self, texts: list[str]) -> list[Any]:
        options = {"input_type": self.input_type, "output_dimension": self.dimensions, "truncation": False}
        try:
            reply = self.client(input=texts, model=self.model, **options)
        except Exception as error:
            # The free tier answers 429 both to too many requests and to one that is too large. The limit on
            # tokens per minute in its message tells the two apart.
            failure = self.failure(error)
            if (
                failure.status == 429
                and len(texts) > 1
                and (limit := re.search(r"(\d+)K TPM", failure.detail))
            ):
                failure.too_large = sum(len(text.encode()) for text in texts) > 1000 * int(limit[1])
            raise failure from None
        return in_order(reply.data)


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [VoyageEmbedder]
