"""The test that every embedder must pass, built in or not."""

import os
import tempfile
from unittest.mock import patch

import cloudpickle
import numpy as np

from entitag._util.arrays import Floats
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import get_embedder

_TEXTS = ["An otter swims upstream.", "Bond prices fell again.", "Salé, 奈良 and Malmö 🦦"]
_LONG = "The heron waits by the river. " * 400
# Batches on torch or a GPU differ in their last digits.
_TOLERANCE = 1e-3


def check_embedder(spec: str | Embedder) -> None:
    """Test an embedder, and raise an `AssertionError` that names the first requirement that it fails.

    The test embeds about 25,000 characters, using temporary caches. A hosted embedder makes real requests.
    """
    embedder = get_embedder(spec)
    texts = [*_TEXTS, _TEXTS[0], "", " \n"]
    vectors = _embed_uncached(embedder, texts)
    _expect(isinstance(vectors, np.ndarray) and vectors.dtype == np.float32, "return a float32 array")
    _expect(vectors.ndim == 2 and len(vectors) == len(texts), "return one row per text, blank or not")
    _expect(_same(np.linalg.norm(vectors, axis=1), np.ones(len(texts))), "return finite rows of length 1")
    _expect(not _same(vectors[0], vectors[1]), "give different texts different vectors")
    _expect(_same(vectors[0], vectors[len(_TEXTS)]), "give equal texts equal vectors")
    alone = np.concatenate([_embed_uncached(embedder, [text]) for text in _TEXTS])
    _expect(_same(alone, vectors[: len(_TEXTS)]), "give a text the same vector alone as among others")
    _expect(len(_embed_uncached(embedder, [])) == 0, "return no rows for no texts")

    one, other = _embed_uncached(embedder, [_LONG + text * 20 for text in _TEXTS[:2]])
    _expect(not np.allclose(one, other, atol=1e-6), "read a long text to its end")

    copy = cloudpickle.loads(cloudpickle.dumps(embedder))
    _expect(copy.fingerprint == embedder.fingerprint, "keep its fingerprint when sent to another process")
    if isinstance(spec, str):
        _expect(get_embedder(embedder.name).fingerprint == embedder.fingerprint, "be rebuilt from its name")


def _embed_uncached(embedder: Embedder, texts: list[str]) -> Floats:
    """Embed the texts with an empty cache, and check that the vectors were cached."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, ENTITAG_CACHE_DIR=folder),
    ):
        vectors = embedder.embed(texts)
        _expect(not embedder.uncached(texts), "cache what it embeds")
        _expect(np.array_equal(embedder.embed(texts), vectors), "return the same vectors from the cache")
        return vectors


def _same(a: Floats, b: Floats) -> bool:
    return a.shape == b.shape and np.allclose(a, b, atol=_TOLERANCE)


def _expect(is_met: bool, requirement: str) -> None:
    if not is_met:
        raise AssertionError(f"An embedder must {requirement}.")
