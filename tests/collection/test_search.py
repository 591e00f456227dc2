import numpy as np
import pytest
from scipy.sparse import random_array

from entitag import Collection, InputError
from entitag._util.arrays import unit_rows
from entitag.algorithms.similarity import Similarity
from entitag.corpus.tables import write_table

TEXTS = {
    "a": "They travel through time in a brass machine.",
    "b": "Time travel, and more time travel.",
    "c": "She journeyed back into the past, and then to the future.",
    "d": "Knead the dough and bake the bread.",
    "travel": "A loaf needs flour, yeast and a hot oven.",
}


def collection_of(embedder):
    return Collection([{"id": id, "text": text} for id, text in TEXTS.items()], embedder=embedder)


def ids(found):
    return found.to_columns()["id"]


def test_words_phrases_and_ids_are_found():
    collection = collection_of("none")
    assert ids(collection.search("TIME travel")) == ["b", "a"]
    assert ids(collection.search('"time travel"')) == ["b"]
    assert ids(collection.search("travel", limit=2)) == ["travel", "b"]
    assert ids(collection.search("tim")) == ids(collection.search(" ")) == []
    collection.accept("b", "paradox")
    assert collection.search("more").to_pandas().to_dict("records") == [
        {"id": "b", "score": 2.0, "text": TEXTS["b"], "tags": ["paradox"]}
    ]


def test_meaning_finds_entries_that_share_no_word():
    collection = collection_of("local")
    found = collection.search("time travel").to_pandas()
    assert list(found.id[:3]) == ["b", "a", "c"]
    assert found.score.is_monotonic_decreasing
    assert ids(collection.search('"time travel"')) == ["b"]
    assert ids(collection.similar("d", limit=1)) == ["travel"]


def test_similar_entries_follow_an_edit_of_the_file(tmp_path):
    write_table(path := tmp_path / "notes.csv", ["id", "text"], TEXTS.items())
    collection = Collection(path, embedder="none")
    assert ids(collection.similar("a"))[0] == "b"
    write_table(path, ["id", "text"], [("e", "A brass machine to travel through time."), *TEXTS.items()])
    assert ids(collection.similar("a"))[:2] == ["e", "b"]
    with pytest.raises(InputError, match="No entry has the id 'z'"):
        collection.similar("z")
    with pytest.raises(InputError, match="from 1 up"):
        collection.similar("a", limit=0)


def test_the_nearest_of_all_entries_are_mostly_the_exact_ones():
    random = np.random.default_rng(0)
    vectors = unit_rows(
        random.normal(size=(40, 16)).repeat(50, axis=0) + 0.3 * random.normal(size=(2000, 16))
    )
    terms = random_array((2000, 5000), density=0.004, format="csr", dtype=np.float32, rng=random)
    similarity = Similarity(terms, vectors)
    nearest = similarity.nearest(5)
    exact = {row: np.argsort(-similarity.to_all(row))[1:6] for row in range(0, 2000, 20)}
    assert np.mean([np.isin(best, nearest[[row]].indices) for row, best in exact.items()]) > 0.85
    assert not nearest.diagonal().any()
