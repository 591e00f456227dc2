"""A loopback server that speaks each provider's API and enforces its documented limits."""

import base64
import json
import random
import re
import time
import zlib
from typing import NamedTuple

import numpy as np
from loopback import Loopback, Reply

KEY = "secret-test-key"
PROVIDERS = ["openai", "azure", "cohere", "azure-cohere", "voyage", "gemini"]
JUDGES = ["openai:chat", "azure:chat", "gemini:chat", "cohere:chat", "cohere:rerank", "voyage:rerank"]
TOKENS = 100  # what every judge reports for a request
TEXTS_PER_REQUEST = {"openai": 2048, "cohere": 96, "voyage": 1000, "gemini": 100}
# Tokens per text and per request. A byte counts as a token, the most that any tokenizer could make of it.
MODELS = {
    "text-embedding-3-small": (8192, 300_000),
    "text-embedding-3-large": (8192, 300_000),
    "embed-v4.0": (128_000, np.inf),
    "embed-v-4-0": (128_000, np.inf),
    "embed-english-v3.0": (512, np.inf),
    "Cohere-embed-v3-english": (512, np.inf),
    "voyage-4": (32_000, 320_000),
    "voyage-4-large": (32_000, 120_000),
    "gemini-embedding-2": (8192, np.inf),
    "gemini-embedding-001": (2048, np.inf),
}


def vector_of(text, dimensions=16):
    """The vector that the server gives a text."""
    vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=dimensions)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def slow_and_flaky(latency, failing_share):
    """An `interfere` function that delays every request and fails some. Each meets the same faults."""
    dice = random.Random(0)

    def interfere(request):
        roll = dice.random()
        time.sleep(latency)
        if roll < failing_share / 2:
            return request.error(429, headers={"Retry-After": "1"})
        return request.error(503) if roll < failing_share else None

    return interfere


class Request(NamedTuple):
    api: str
    model: str
    texts: list
    dimensions: int | None
    headers: dict
    body: dict

    def error(self, status, message="Something went wrong", headers=None, **fields):
        """An error in this API's own shape."""
        shapes = {"cohere": {"message": message}, "voyage": {"detail": message}}
        body = shapes.get(self.api, {"error": {"code": status, "message": message, **fields}})
        return Reply(body, status, headers)


class FakeProviders(Loopback):
    """Set `interfere` to answer a request otherwise, and `tamper` to change the vectors of a reply."""

    def __init__(self, dimensions=16):
        super().__init__()
        self.dimensions = dimensions
        self.key = KEY
        self.requests = []
        self.interfere = lambda request: None
        self.tamper = lambda vectors: vectors

    @property
    def environment(self):
        """The variables that point every provider here."""
        keys = ["OPENAI", "AZURE_OPENAI", "CO", "AZURE_COHERE", "VOYAGE", "GOOGLE"]
        return {f"{name}_API_KEY": KEY for name in keys} | {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "AZURE_OPENAI_ENDPOINT": self.url,
            "CO_API_URL": self.url,
            "AZURE_COHERE_ENDPOINT": f"{self.url}/providers/cohere",
            "VOYAGE_BASE_URL": f"{self.url}/voyage/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }

    @property
    def texts(self):
        """Every text received, in order."""
        return [text for request in self.requests for text in request.texts]

    def answer(self, path, headers, body):
        request = _read(path, {name.lower(): value for name, value in headers.items()}, body)
        self.requests.append(request)
        return (
            self.interfere(request)
            or self._wrong_key(request)
            or self._refusal(request)
            or self._vectors(request)
        )

    def _wrong_key(self, request):
        sent = [request.headers.get(name, "") for name in ("api-key", "x-goog-api-key", "authorization")]
        key = next(filter(None, sent), "").removeprefix("Bearer ")
        if self.key and key != self.key:
            return request.error(401, f"Incorrect API key provided: {key}")
        return None

    def _refusal(self, request):
        if request.model not in MODELS:
            return request.error(404, f"The model {request.model} does not exist")
        per_text, per_request = MODELS[request.model]
        sizes = [len(text.encode()) for text in request.texts]
        if not 0 < len(sizes) <= TEXTS_PER_REQUEST[request.api] or not all(map(str.strip, request.texts)):
            return request.error(400, "Too many texts, or an empty one")
        if max(sizes) > per_text or sum(sizes) > per_request:
            return request.error(400, "Too many tokens")
        if request.api == "cohere" and not request.body.get("input_type"):
            return request.error(400, "input_type is required")
        return None

    def _vectors(self, request):
        size = request.dimensions or self.dimensions
        vectors = self.tamper([3 * vector_of(text, size) for text in request.texts])
        if request.api == "cohere":
            return Reply({"id": "1", "embeddings": {"float": [v.tolist() for v in vectors]}, "texts": []})
        if request.api == "gemini":
            return Reply({"embeddings": [{"values": v.tolist()} for v in vectors]})
        data = [
            {"index": i, "embedding": base64.b64encode(v.tobytes()).decode()} for i, v in enumerate(vectors)
        ]
        return Reply({"data": data[::-1], "model": request.model, "usage": {"total_tokens": 1}})


def _read(path, headers, body):
    if found := re.search(r"/models/(.+):batchEmbedContents$", path):
        items = body["requests"]
        texts = [" ".join(part["text"] for part in item["content"]["parts"]) for item in items]
        return Request("gemini", found[1], texts, items[0].get("outputDimensionality"), headers, body)
    if path.endswith("/v2/embed"):
        return Request("cohere", body["model"], body["texts"], body.get("output_dimension"), headers, body)
    if path.endswith("/voyage/v1/embeddings"):
        return Request("voyage", body["model"], body["input"], body.get("output_dimension"), headers, body)
    deployment = re.search(r"/openai/deployments/(.+)/embeddings\?api-version=", path)
    model = deployment[1] if deployment else body["model"]
    return Request("openai", model, body["input"], body.get("dimensions"), headers, body)


class Asked(NamedTuple):
    """A request to a chat model or a reranker."""

    api: str
    model: str
    entry: str
    cards: list
    similar: list
    headers: dict
    body: dict

    error = Request.error

    def chat(self, text, ending="whole"):
        """A chat reply in this API's own shape. The ending is "whole", "cut off" or "refused"."""
        if self.api == "gemini":
            reason = {"whole": "STOP", "cut off": "MAX_TOKENS"}.get(ending)
            said = {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]}
            blocked = {"promptFeedback": {"blockReason": "SAFETY"}}
            return Reply((said if reason else blocked) | {"usageMetadata": {"totalTokenCount": TOKENS}})
        if self.api == "cohere":
            reason = {"whole": "COMPLETE", "cut off": "MAX_TOKENS", "refused": "ERROR"}[ending]
            parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
            usage = {"billed_units": {"input_tokens": TOKENS - 1, "output_tokens": 1}}
            return Reply({"id": "1", "finish_reason": reason, "message": {"content": parts}, "usage": usage})
        message = {"content": None, "refusal": "No."} if ending == "refused" else {"content": text}
        choice = {"finish_reason": "length" if ending == "cut off" else "stop", "message": message}
        return Reply({"choices": [choice], "usage": {"total_tokens": TOKENS}})


class FakeJudges(FakeProviders):
    """Chat models and rerankers. Set `rating` to rate otherwise than by whether the entry holds the name."""

    def __init__(self):
        super().__init__()
        self.rating = lambda entry, card: 9 * (re.split("[,:]", card)[0].lower() in entry.lower())

    def answer(self, path, headers, body):
        asked = _read_question(path, {name.lower(): value for name, value in headers.items()}, body)
        self.requests.append(asked)
        return self.interfere(asked) or self._wrong_key(asked) or self._ratings(asked)

    def _ratings(self, asked):
        if asked.model not in ("chat", "rerank"):
            return asked.error(404, f"The model {asked.model} does not exist")
        ratings = [self.rating(asked.entry, card) for card in asked.cards]
        if asked.model == "chat":
            return asked.chat(json.dumps({str(number): rating for number, rating in enumerate(ratings, 1)}))
        results = [{"index": at, "relevance_score": rating / 9} for at, rating in enumerate(ratings)]
        results.sort(key=lambda result: -result["relevance_score"])
        voyage = {"data": results, "usage": {"total_tokens": TOKENS}}
        return Reply({"results": results} if asked.api == "cohere" else voyage)


def _read_question(path, headers, body):
    if path.endswith("/rerank"):
        api = "voyage" if "/voyage/" in path else "cohere"
        return Asked(api, body["model"], body["query"], body["documents"], [], headers, body)
    if found := re.search(r"/models/(.+):generateContent$", path):
        api, model, message = "gemini", found[1], body["contents"][0]["parts"][0]["text"]
        schema = body["generationConfig"]["responseJsonSchema"]
    else:
        api = "cohere" if path.endswith("/v2/chat") else "openai"
        model, message, schema = (
            body["model"],
            body["messages"][-1]["content"],
            body["response_format"]["json_schema"],
        )
        schema = schema["schema"] if api == "openai" else schema
    question = json.loads(message)
    assert schema["required"] == list(schema["properties"]) == list(question["candidates"])
    return Asked(
        api, model, question["entry"], [*question["candidates"].values()], question["similar"], headers, body
    )
