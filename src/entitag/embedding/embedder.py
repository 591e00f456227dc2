"""The base class of embedders, which does the batching, checking and caching for all of them."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlencode

import numpy as np
from numpy.typing import ArrayLike

from entitag._util.arrays import Floats, unit_rows
from entitag._util.lazy_loader import LazyLoader
from entitag.corpus.entry_text import check_shareable
from entitag.embedding.cache import VectorCache
from entitag.embedding.parallel import run_batches
from entitag.errors import EmbeddingError, InputError
from entitag.terminal import progress

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger(__name__)

#: What is embedded in place of a blank text, which providers refuse.
BLANK = "-"


class Embedder(LazyLoader):
    """Turns texts into vectors. A subclass names its `provider` and implements `embed_batch`.

    Building an embedder must be cheap: load models and clients on first use, in a
    `functools.cached_property`. An embedder does not change once it is built.

    Args:
        model: The model's name. The default is the provider's `default_model`.
        **options: Settings that change the vectors. They become part of `name`.
    """

    #: The first part of "provider:model", by which users choose the embedder.
    provider = ""
    #: The model to use when the user names none.
    default_model = ""
    #: The options that a name may carry, as in "provider:model?dimensions=256", and how to read each.
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {}
    #: The "provider:model" that `get_embedder` builds this embedder from. It holds no key and no endpoint.
    name = ""
    #: Whether texts leave this machine.
    hosted = False
    #: Whether any text can be embedded. Precomputed vectors, for instance, exist only for known entries.
    embeds_any_text = True
    #: The most texts that `embed_batch` is given.
    batch_size = 32
    #: How many threads may call `embed_batch` at once.
    concurrency = 1
    #: The most characters that `opening` keeps of a text. None leaves texts whole.
    opening_characters: int | None = None

    def __init__(self, model: str | None = None, **options: object) -> None:
        self.model = model or self.default_model
        query = urlencode({key: value for key, value in sorted(options.items()) if value is not None})
        base = f"{self.provider}:{self.model}".strip(":") or self.name or type(self).__name__
        self.name = f"{base}?{query}" if query else base

    # What a subclass fills in.

    def embed_batch(self, texts: list[str]) -> ArrayLike:
        """Return one vector per text, in order. Each must depend on its text alone. No text is blank."""
        raise NotImplementedError(f"{type(self).__name__} must implement embed_batch.")

    def settings(self) -> dict[str, object]:
        """Return every setting that changes the vectors, as JSON values. Never include an API key."""
        return {"name": self.name}

    def split(self, text: str) -> list[str]:
        """Split a text into pieces that fit the model. `embed` averages their vectors, weighted by length."""
        return [text]

    def opening(self, text: str) -> str:
        """Return the start of a text, up to `opening_characters`. By default, that is the whole text.

        A method that also reads all the words of a text embeds only this part, to save time.
        """
        if self.opening_characters is None or len(text) <= self.opening_characters:
            return text
        return re.sub(r"\s+\S{0,40}\Z", "", text.lstrip()[: self.opening_characters])  # drops a cut word

    def batches(self, texts: list[str]) -> list[list[str]]:
        """Group the texts into batches that `embed_batch` can take."""
        return [texts[start : start + self.batch_size] for start in range(0, len(texts), self.batch_size)]

    @classmethod
    def model_for(cls, language: str) -> str:
        """The default model for texts in this language, such as "german"."""
        return cls.default_model

    @classmethod
    def needs(cls) -> list[str]:
        """List what the user must still install or set, for `entitag embedders` to show."""
        return []

    def trained_on(self, examples: Any) -> Embedder:
        """Return the embedder to use with these training `Examples`: this one, or one fine-tuned on them."""
        return self

    def content(self) -> str | None:
        """Return a digest of the model's files, if it has any, to recognise the model after it has moved."""
        return None

    def count_seen(self, texts: Iterable[str]) -> int:
        """Count the texts that the model was fine-tuned on, which cannot be used to evaluate it."""
        return 0

    # What callers use.

    @cached_property
    def fingerprint(self) -> str:
        """A digest of `settings`. Embedders with the same fingerprint give the same vectors."""
        return hashlib.sha256(json.dumps(self.settings(), sort_keys=True).encode()).hexdigest()[:32]

    def embed(self, texts: Iterable[str]) -> Floats:
        """Return one float32 unit vector per text, as rows. Only texts that are not cached are computed."""
        cache = VectorCache(self.fingerprint)
        pieces = self._pieces(texts)
        vectors, missing = _look_up(pieces, cache)
        if missing:
            log.debug("Embedding %d texts with %s; %d were cached.", len(missing), self.name, len(vectors))
            done = run_batches(
                lambda batch: self._store(batch, cache), self.batches(missing), self.concurrency
            )
            bar: tqdm[None] = progress(None, f"Embedding with {self.name}", len(missing), "text")
            with closing(done), bar:
                for batch in done:
                    vectors.update(batch)
                    bar.update(len(batch))
        width = len(next(iter(vectors.values()))) if vectors else cache.dimensions
        result = np.empty((len(pieces), width), np.float32)
        for row, parts in enumerate(pieces):
            result[row] = pool([vectors[part] for part in parts], [len(part) for part in parts])
        return result

    def embed_entries(self, ids: Sequence[str] | None, texts: Sequence[str]) -> Floats:
        """Return the vectors of corpus entries. This embeds the texts; precomputed vectors use the ids."""
        return self.embed(texts)

    def check_may_read(self, texts: Iterable[str]) -> None:
        """If the embedder is hosted, refuse texts with a column that the user has not named."""
        if self.hosted:
            check_shareable(texts, self.name)

    def covers(self, entry_id: str) -> bool:
        """Whether the entry with this id can be given a vector."""
        return True

    def uncached(self, texts: Iterable[str]) -> list[str]:
        """Return the distinct texts, or pieces of long texts, whose vectors are not in the cache."""
        return _look_up(self._pieces(texts), VectorCache(self.fingerprint))[1]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def _pieces(self, texts: Iterable[str]) -> list[list[str]]:
        """Check the texts, and split each into pieces that fit the model. No piece is blank."""
        if isinstance(texts, str):
            raise InputError("Give a list of texts to embed, not one string.")
        pieces, texts = [], list(texts)
        self.check_may_read(texts)
        for position, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"The text at position {position} is {text!r:.40}, not a string.")
            parts = self.split(text.encode(errors="replace").decode())  # replaces lone surrogates
            pieces.append([part for part in parts if part.strip()] or [BLANK])
        return pieces

    def _store(self, texts: list[str], cache: VectorCache) -> dict[str, Floats]:
        """Embed one batch, write it to the cache, and return the vectors by text."""
        vectors = self._checked(self.embed_batch(texts), len(texts))
        cache.write(self.name, texts, vectors)
        return dict(zip(texts, vectors, strict=True))

    def _checked(self, reply: ArrayLike, n_texts: int) -> Floats:
        """Validate what `embed_batch` returned, and scale its rows to unit length."""
        try:
            vectors = np.asarray(reply, dtype=np.float32)
        except TypeError, ValueError:
            vectors = np.empty((), np.float32)
        if vectors.ndim != 2 and vectors.shape != (0,):
            fault = "something other than rows of numbers of one length"
        elif len(vectors) != n_texts:
            fault = f"{len(vectors)} vectors for {n_texts} texts"
        elif not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            fault = "a vector that is empty, all zeros or not finite"
        else:
            return unit_rows(vectors)
        raise EmbeddingError(
            f"{self.name} gave {fault}. That batch was not cached. Run again to retry it, and if this "
            "repeats, check the model and its endpoint."
        )


def pool(vectors: Sequence[Floats], weights: Sequence[int]) -> Floats:
    """Average the unit vectors of a text's pieces, with these weights, into one unit vector."""
    return vectors[0] if len(vectors) == 1 else unit_rows(np.average(vectors, axis=0, weights=weights))


def _look_up(pieces: list[list[str]], cache: VectorCache) -> tuple[dict[str, Floats], list[str]]:
    """Return the cached vectors of the pieces by text, and the distinct pieces that are not cached."""
    distinct = list(dict.fromkeys(part for parts in pieces for part in parts))
    found = cache.read(distinct)
    return found, [part for part in distinct if part not in found]
