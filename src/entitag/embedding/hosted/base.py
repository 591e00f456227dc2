"""The base class of hosted embedders: request limits and long texts."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from entitag._util.arrays import Floats
from entitag.embedding.cache import VectorCache
from entitag.embedding.embedder import Embedder
from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.retries import RequestFailure
from entitag.errors import EmbeddingError, InputError

# Room in each text for special tokens and a task prefix.
_SPARE_TOKENS = 48


class _TooLargeError(EmbeddingError):
    """Several texts were too much for one request."""


@dataclass
class _RequestLimits:
    texts: int
    size: int


class HostedEmbedder(HostedClient, Embedder):
    """An embedder behind an HTTP API. A subclass gives its `service`, limits, `connect` and `request`.

    Limits on tokens are applied to UTF-8 bytes. No token is shorter than a byte, so they hold with any
    tokenizer, and none has to be downloaded.

    Args:
        model: The model's name, or on Azure the deployment's.
        dimensions: The length of the vectors, where the model offers a choice.
        input_type: The task that the vectors are for, in the provider's words.
        max_tokens: The model's limit for one text. Longer texts are sent in pieces.
        base_url: The endpoint. The default is the environment's, or else the provider's own.
        api_key: The key. The default is the environment's, but only for the environment's endpoint.
        batch_size: The most texts in a request. The provider's own limit still holds.
        concurrency: The most requests at once.
        timeout: The seconds to wait for a reply.
    """

    error_class = EmbeddingError
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {
        "dimensions": int, "input_type": str, "max_tokens": int, "batch_size": int, "concurrency": int,
    }  # fmt: skip

    #: The most tokens in a text, by substring of the model's name. The first match counts; "" matches all.
    text_limits: ClassVar[dict[str, int]] = {"": 512}
    #: The most tokens in a request.
    request_limit = 120_000
    #: The input type to use when the user names none.
    default_input_type: str | None = None

    def __init__(
        self,
        model: str | None = None,
        *,
        dimensions: int | None = None,
        input_type: str | None = None,
        max_tokens: int | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        batch_size: int = 128,
        concurrency: int = 8,
        timeout: float = 120,
    ) -> None:
        super().__init__(model, dimensions=dimensions, input_type=input_type, max_tokens=max_tokens)
        self.dimensions, self.input_type = dimensions, input_type or self.default_input_type
        limits = (limit for part, limit in self.text_limits.items() if part in self.model.lower())
        self.max_tokens = next(limits) if max_tokens is None else max_tokens
        self.base_url, self._api_key = self.service.url(base_url), api_key
        self.batch_size = min(batch_size, self.service.max_texts)
        self.concurrency, self.timeout = concurrency, timeout
        if min(batch_size, concurrency, 1 if dimensions is None else dimensions) < 1 or self.max_tokens < 64:
            raise InputError(
                f"{self.name}: dimensions, batch_size and concurrency must be 1 or more, and max_tokens 64."
            )
        if input_type and "input_type" not in self.name_options:
            raise InputError(f"{self.service.title} has no input types.")

    # What a subclass fills in.

    def request(self, texts: list[str]) -> ArrayLike:
        """Make one request with `client`, and return the vectors in the order of the texts."""
        raise NotImplementedError

    # What all subclasses share.

    def settings(self) -> dict[str, object]:
        names = ("provider", "base_url", "model", "dimensions", "input_type", "max_tokens")
        return {name: getattr(self, name) for name in names}

    def split(self, text: str) -> list[str]:
        room, data = self.max_tokens - _SPARE_TOKENS, text.encode()
        if len(data) <= room:
            return [text]
        # Each piece ends after a space if it can, and otherwise between two characters.
        piece = rb"(?s).{1,%d}\Z|.{%d,%d}(?<=\s)|.{1,%d}(?![\x80-\xbf])" % (room, room // 2, room, room)
        return [found.decode() for found in re.findall(piece, data)]

    def batches(self, texts: list[str]) -> list[list[str]]:
        batches: list[list[str]] = []
        room = 0
        for text in texts:
            size = _size([text])
            if size > room or len(batches[-1]) >= self._limits.texts:
                batches.append([])
                room = self._limits.size
            batches[-1].append(text)
            room -= size
        return batches

    def embed_batch(self, texts: list[str]) -> ArrayLike:
        try:
            return self._with_retries(lambda: self.request(texts))
        except RequestFailure as failure:
            error = _TooLargeError if failure.too_large and len(texts) > 1 else EmbeddingError
            explanation = self._explain(failure, "Vectors")
        # Raised outside `except`, so that no traceback holds the SDK's error, which can quote the key.
        raise error(f"{self.name}: {explanation}")

    @cached_property
    def _limits(self) -> _RequestLimits:
        return _RequestLimits(self.batch_size, self.request_limit)

    def _store(self, texts: list[str], cache: VectorCache) -> dict[str, Floats]:
        """Embed and cache the texts. If a request is too large, shrink it and all later requests."""
        vectors: dict[str, Floats] = {}
        while left := texts[len(vectors) :]:
            batch, limits = self.batches(left)[0], self._limits
            try:
                vectors |= super()._store(batch, cache)
            except _TooLargeError:
                limits.texts = min(limits.texts, len(batch) // 2)
                limits.size = min(limits.size, _size(batch) * 2 // 3)
        return vectors

    def _checked(self, reply: ArrayLike, n_texts: int) -> Floats:
        vectors = super()._checked(reply, n_texts)
        if self.dimensions not in (None, vectors.shape[1]):
            raise EmbeddingError(f"{self.name} gave {vectors.shape[1]} dimensions. Leave that option out.")
        return vectors


def in_order(items: Iterable[Any]) -> list[Any]:
    """Return the vectors of a reply's items, sorted by `index`. An item without one keeps its position."""
    placed = [
        (at if getattr(item, "index", None) is None else item.index, item) for at, item in enumerate(items)
    ]
    placed.sort(key=lambda pair: pair[0])
    if [index for index, _ in placed] != list(range(len(placed))):
        raise ValueError("its indices repeat or have a gap")
    return [item.embedding for _, item in placed]


def _size(texts: list[str]) -> int:
    """An upper bound on the number of tokens in the texts."""
    return sum(len(text.encode()) + _SPARE_TOKENS for text in texts)
