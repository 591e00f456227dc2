"""Google's Gemini API."""

import re
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.base import HostedEmbedder
from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.retries import RequestFailure
from entitag.embedding.hosted.service import Service
from entitag.errors import InputError
from entitag.plugins import hookimpl

# Models after 001 ignore task_type, and read the task from the start of the text.
_PREFIXES = {
    "RETRIEVAL_DOCUMENT": "title: none | text: ",
    "RETRIEVAL_QUERY": "task: search result | query: ",
    "SEMANTIC_SIMILARITY": "task: sentence similarity | query: ",
    "CLASSIFICATION": "task: classification | query: ",
    "CLUSTERING": "task: clustering | query: ",
    "QUESTION_ANSWERING": "task: question answering | query: ",
    "FACT_VERIFICATION": "task: fact checking | query: ",
    "CODE_RETRIEVAL_QUERY": "task: code retrieval | query: ",
}


class GeminiClient(HostedClient):
    """Calls the Gemini API through the `google-genai` SDK, with an API key."""

    service = Service(
        title="Gemini",
        sdk="google.genai",
        extra="gemini",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        url_variable="GOOGLE_GEMINI_BASE_URL",
        default_url="https://generativelanguage.googleapis.com",
        max_texts=100,
    )

    def connect(self, sdk: ModuleType, key: str) -> Any:
        options = {"base_url": self.base_url, "timeout": round(self.timeout * 1000)}
        return sdk.Client(api_key=key, vertexai=False, http_options=options)

    def failure(self, error: Exception) -> RequestFailure:
        failure = super().failure(error)
        if delay := re.search(r"'retryDelay': '(\d+\.?\d*)s'", str(getattr(error, "details", ""))):
            failure.wait = float(delay[1])
        return failure


class GeminiEmbedder(GeminiClient, HostedEmbedder):
    """Embeds through the `google-genai` SDK, with an API key."""

    provider = "gemini"
    default_model = "gemini-embedding-2"
    text_limits: ClassVar[dict[str, int]] = {"gemini-embedding-2": 8192, "": 2048}

    def connect(self, sdk: ModuleType, key: str) -> Any:
        if self.input_type and self._reads_prefix and self.input_type not in _PREFIXES:
            raise InputError(f"{self.name}: the input type must be one of {', '.join(_PREFIXES)}.")
        return super().connect(sdk, key)

    def request(self, texts: list[str]) -> list[Any]:
        prefix = _PREFIXES[self.input_type] if self.input_type and self._reads_prefix else ""
        reply = self.client.models.embed_content(
            model=self.model,
            # Plain strings would be packed into one item, and give one vector.
            contents=[{"parts": [{"text": prefix + text}]} for text in texts],
            config={
                "output_dimensionality": self.dimensions,
                "task_type": None if prefix else self.input_type,
            },
        )
        return [embedding.values for embedding in reply.embeddings]

    @property
    def _reads_prefix(self) -> bool:
        return not self.model.endswith("-001")


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [GeminiEmbedder]
