"""Tokenizing a text into chunks that fit a model's context window."""

import json
from itertools import pairwise
from typing import Any

from tokenizers import Tokenizer

from entitag.errors import EmbeddingError


class Chunker:
    """Cuts texts into equal chunks of at most `max_tokens`, each between the model's special tokens."""

    def __init__(self, definition: dict[str, Any], max_tokens: int) -> None:
        # Only editing the definition turns off truncation and padding in every release of `tokenizers`.
        tokenizer = Tokenizer.from_str(json.dumps(definition | {"truncation": None, "padding": None}))
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        specials, sample = self._ids(""), self._ids("a")
        n_before = sum(specials[: end + 1] == sample[: end + 1] for end in range(len(specials)))
        self._before, self._after = specials[:n_before], specials[n_before:]
        self._room = max_tokens - len(specials)
        if self._room < 1:
            raise EmbeddingError(f"max_tokens must be at least {len(specials) + 1}, not {max_tokens}.")

    def chunks(self, text: str) -> list[list[int]]:
        """Tokenize the whole text, and split the token ids into chunks of nearly equal length.

        Equal lengths avoid a very short last chunk, and minimise the cost of attention.
        """
        ids = self._ids(text)
        body = ids[len(self._before) : len(ids) - len(self._after)]
        n_chunks = max(1, -(-len(body) // self._room))
        edges = (len(body) * chunk // n_chunks for chunk in range(n_chunks + 1))
        return [self._before + body[start:end] + self._after for start, end in pairwise(edges)]

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)
