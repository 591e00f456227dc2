"""The base class and the cache."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import diskcache
import numpy as np
import pytest
from fake_providers import vector_of

from entitag import Embedder, EmbeddingError, InputError, PrecomputedVectors
from entitag.embedding.cache import VectorCache
from entitag.embedding.contract import check_embedder


class Toy(Embedder):
    provider = "toy"
    batch_size = 2

    def __init__(self, fail_on=None, size=16):
        super().__init__()
        self.fail_on, self.size, self.given = fail_on, size, []

    def embed_batch(self, texts):
        if self.fail_on in texts:
            raise KeyboardInterrupt
        self.given += texts
        return [vector_of(text, self.size) for text in texts]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_an_interrupted_run_resumes():
    texts = list("abcdefgh")
    with pytest.raises(KeyboardInterrupt):
        Toy(fail_on="e").embed(texts)
    again = Toy()
    np.testing.assert_allclose(again.embed(texts), [vector_of(text) for text in texts], atol=1e-6)
    assert again.given == list("efgh")


def test_odd_texts():
    assert Toy().embed(["", "\n", "half \ud83e", "nul \0"]).shape == (4, 16)
    assert Toy().embed([]).shape == (0, 16)
    with pytest.raises(InputError, match="not one string"):
        Toy().embed("elm")
    with pytest.raises(InputError, match="position 1 is nan"):
        Toy().embed(["elm", float("nan")])


def test_a_planted_pickle_is_not_loaded(tmp_path):
    Toy().embed(["elm"])
    with diskcache.Cache(VectorCache(Toy().fingerprint).folder) as store:
        [key] = [key for key in store if len(key) == 64]
        store[key] = Trap(tmp_path / "ran")
    np.testing.assert_allclose(Toy().embed(["elm"]), [vector_of("elm")], atol=1e-6)
    assert not (tmp_path / "ran").exists()


def test_nothing_is_evicted():
    folder = VectorCache(Toy().fingerprint).folder
    diskcache.Cache(folder, size_limit=1).close()
    texts = [str(n) for n in range(100)]
    Toy().embed(texts)
    assert not Toy().uncached(texts)


def test_the_stored_format():
    Toy().embed(["abc"])
    with closing(sqlite3.connect(VectorCache(Toy().fingerprint).folder / "cache.db")) as db:
        rows = dict(db.execute("SELECT key, value FROM Cache"))
    stored = rows.pop("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
    np.testing.assert_allclose(np.frombuffer(stored, "<f4"), vector_of("abc"), atol=1e-6)
    assert rows == {"name": "toy", "dimensions": 16}


def test_processes_share_a_new_cache(server):
    script = "import entitag; entitag.get_embedder('openai?batch_size=5').embed(map(str, range(200)))"
    workers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert [store.summary().n_vectors for store in VectorCache.all()] == [200]


def test_a_model_that_changed_behind_its_name():
    Toy().embed(["elm"])
    with pytest.raises(EmbeddingError, match="entitag cache --clear toy"):
        Toy(size=8).embed(["oak"])


@pytest.mark.parametrize("damage", [np.nan, 0, 1e30])
def test_a_damaged_vector_is_embedded_again(damage):
    whole = Toy().embed(["elm", "oak"])
    VectorCache(Toy().fingerprint).write("toy", ["elm"], np.full((1, 16), damage, np.float32))
    assert Toy().uncached(["elm", "oak"]) == ["elm"]
    assert np.array_equal(Toy().embed(["elm", "oak"]), whole)


def test_a_damaged_cache_is_named_and_can_be_cleared(cli):
    folder = VectorCache(Toy().fingerprint).folder
    folder.mkdir(parents=True)
    (folder / "cache.db").write_text("not a database" * 100)
    with pytest.raises(EmbeddingError, match=folder.name):
        Toy().embed(["elm"])
    assert cli("cache", "--clear", "damaged", "--yes").exit_code == 0
    assert Toy().embed(["elm"]).shape == (1, 16)


@pytest.mark.parametrize(
    ("embed_batch", "promise"),
    [
        (lambda self, texts: [vector_of(text[:500]) for text in texts], "long text"),
        (lambda self, texts: [vector_of(text) for text in reversed(texts)], "alone"),
        (lambda self, texts: [[1.0, 2.0]] * len(texts), "different"),
    ],
)
def test_the_contract_finds_faults(embed_batch, promise):
    with pytest.raises(AssertionError, match=promise):
        check_embedder(type("Faulty", (Toy,), {"embed_batch": embed_batch})())


def test_precomputed_vectors_are_found_by_id(tmp_path):
    np.savez(tmp_path / "v.npz", ids=[7, 8], vectors=np.float16([[3, 4], [0, 2]]))
    vectors = PrecomputedVectors.read(tmp_path / "v.npz")
    np.testing.assert_allclose(vectors.embed_entries(["8", "7"], ["", ""]), [[0, 1], [0.6, 0.8]])
    with pytest.raises(InputError, match=r"v.npz: 1 of the 2 entries .* '9'"):
        vectors.embed_entries(["7", "9"], ["", ""])
    with pytest.raises(InputError, match="pass a Corpus"):
        vectors.embed(["text"])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"ids": ["a"], "vectors": np.ones((2, 2))}, "1 ids need"),
        ({"ids": ["a", "a"], "vectors": np.ones((2, 2))}, "'a' is repeated"),
        ({"ids": ["a", "b"], "vectors": [[1, 1], [np.nan, 1]]}, "'b' is not finite"),
        ({"vectors": np.ones((2, 2))}, "ids"),
        ({"ids": np.array(["a"], object), "vectors": np.ones((1, 2))}, "dtype=str"),
    ],
)
def test_unusable_vector_files(tmp_path, arrays, message):
    np.savez(tmp_path / "v.npz", **arrays)
    with pytest.raises(InputError, match=rf"v\.npz.*{message}"):
        PrecomputedVectors.read(tmp_path / "v.npz")
