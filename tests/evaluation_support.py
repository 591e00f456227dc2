"""A small generated corpus, and an embedder and a method that make evaluations of it quick."""

import zlib

import numpy as np

import entitag
from entitag._util.arrays import unit_rows
from entitag.scoring.matrix import from_dense

ANIMALS = ["otter", "heron", "lynx", "badger", "stoat", "wren"]


def field_notes(n_entries=90, names=ANIMALS, seed=0, **columns):
    """Entries that mostly name their tags, and sometimes name something else."""
    random = np.random.default_rng(seed)
    texts, tags = [], []
    for row in range(n_entries):
        own = [names[place] for place in random.permutation(len(names))[: random.integers(1, 3)]]
        named = [name for name in names if random.random() < (0.85 if name in own else 0.08)]
        texts.append(
            f"note {row} of {' and '.join(named)} near the {random.choice(['weir', 'ford', 'marsh'])}"
        )
        tags.append(own)
    return entitag.Corpus([f"n{row}" for row in range(n_entries)], texts, tags, **columns)


class WordCounts(entitag.Embedder):
    """Hashed word counts. It remembers the texts that it was given."""

    def __init__(self, name="words"):
        self.name, self.embedded = name, []

    def embed(self, texts):
        texts = list(texts)
        self.embedded += texts
        vectors = np.zeros((len(texts), 64))
        for row, text in enumerate(texts):
            np.add.at(vectors[row], [zlib.crc32(word.encode()) % 64 for word in text.split()], 1)
        return unit_rows(vectors)


class Naming(entitag.Method):
    """Probability 0.8 where a text holds the name, and else `otherwise`."""

    uses_vectors = False
    gives_probabilities = True

    def __init__(self, otherwise=0.05):
        self.otherwise = otherwise

    def fit(self, examples):
        self.names_ = examples.vocabulary.names
        return self

    def score(self, entries):
        named = np.array([[name in text for name in self.names_] for text in entries.texts])
        return from_dense(np.where(named, 0.8, self.otherwise), np.arange(len(self.names_)), len(self.names_))
