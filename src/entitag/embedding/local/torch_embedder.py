"""Any sentence-transformers model, on torch, on a GPU where there is one."""

import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from entitag._util.arrays import Floats
from entitag.embedding.embedder import Embedder, pool
from entitag.embedding.local import torch_models
from entitag.embedding.local.base import ModelFilesEmbedder
from entitag.embedding.local.sources import model_source
from entitag.plugins import hookimpl


class SentenceTransformerEmbedder(ModelFilesEmbedder):
    """Embeds on this machine with sentence-transformers. A model's own code is never run.

    Args:
        model: A folder, or a repository on the model hub.
        device: A torch device. The default is a GPU if there is one.
    """

    provider = "sentence-transformers"
    default_model = "sentence-transformers/all-MiniLM-L6-v2"
    batch_size = 512  # the library sorts these by length, so that its own batches need little padding

    def __init__(self, model: str | None = None, *, device: str | None = None) -> None:
        model = model or self.default_model
        # The library's own models are commonly named without their owner.
        if (
            re.fullmatch(r"(all|paraphrase|multi-qa|msmarco|distiluse)-[\w.-]+", model)
            and not Path(model).exists()
        ):
            model = f"sentence-transformers/{model}"
        self.source, self.device = model_source(model), device
        super().__init__(self.source.name)

    @classmethod
    def needs(cls) -> list[str]:
        return torch_models.needs()

    def settings(self) -> dict[str, object]:
        return {"sentence-transformers": self.source.identity}

    def embed_batch(self, texts: list[str]) -> list[Floats]:
        chunked = [self._chunks(text) for text in texts]
        flat = [chunk for chunks in chunked for chunk, _ in chunks]
        vectors = iter(self.encoder.encode(flat, normalize_embeddings=True, show_progress_bar=False))
        return [pool([next(vectors) for _ in chunks], [size for _, size in chunks]) for chunks in chunked]

    @cached_property
    def encoder(self) -> Any:
        """The `SentenceTransformer`, loaded on first use."""
        return torch_models.load("SentenceTransformer", self.source, device=self.device)

    def _chunks(self, text: str) -> list[tuple[str, int]]:
        """Split the text into parts that the model will not truncate, each with its number of tokens."""
        limit = self.encoder.max_seq_length
        if not isinstance(limit, int):  # static models take any length
            return [(text, 1)]
        tokenizer = self.encoder.tokenizer
        prompt = self.encoder.prompts.get(self.encoder.default_prompt_name) or ""
        room = limit - len(tokenizer(prompt)["input_ids"])
        n_tokens = len(tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
        if n_tokens <= room or len(text) < 2:
            return [(text, max(1, n_tokens))]
        n_parts = -(-n_tokens // room)
        edges = {_word_start(text, len(text) * part // n_parts) for part in range(1, n_parts)}
        parts = (text[start:end] for start, end in pairwise(sorted(edges | {0, len(text)})))
        return [chunk for part in parts for chunk in self._chunks(part)]


def _word_start(text: str, near: int) -> int:
    """Choose where to split the text: at the start of the word at `near` if that is close, else at `near`."""
    return text.rfind(" ", max(0, near - 30), near) + 1 or max(1, near)


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [SentenceTransformerEmbedder]
