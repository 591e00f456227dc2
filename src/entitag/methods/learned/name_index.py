"""Matching entries with entities' names by words and vectors, which needs no tagged entry."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, vstack

from entitag._util.arrays import Floats, Ints
from entitag._util.sparse import column_counts, dense_product, row_cells
from entitag.algorithms.kernel import Kernel, Profiles
from entitag.methods.learned.directions import Directions
from entitag.methods.learned.usage import Usage
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import pair_rows, values_at_cells, with_values
from entitag.storable import Shape, model_part

RARITY_POWER = 2  # as in a cosine of TF-IDF rows, where the name and the entry each bring the weight once


@model_part("name-index", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class NameIndex:
    """The words and the vector of each entity's name.

    Attributes:
        words: Each root's share of each name in the root's language, rare roots counting more.
        vectors: The names' centred vectors, of length 1. Each is the mean over the model's languages.
        usage: How the collection's texts use the names. Format 1 lacks this and the directions.
    """

    words: Annotated[csr_array, Shape("roots", "entities")]
    vectors: Annotated[Floats | None, Shape("entities", "dimensions")]
    usage: Usage | None
    directions: Directions | None

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> NameIndex:
        """Index the vocabulary's names, with statistics from the examples and the untagged entries."""
        reader, embedder = kernel.reader, examples.entries.embedder
        readings, words = [entries.read_by(reader) for entries in examples.collection], list[csr_array]()
        frequency = sum(column_counts(reading.name_parts) for reading in readings)
        for own, share in zip(reader.by_language.values(), reader.languages.shares, strict=True):
            own_frequency, frequency = np.split(frequency, [len(own.parts.column)])
            words.append(_shares(own.parts.of_names, own_frequency, share * len(examples.texts)))
        vectors = directions = None
        if embedder is not None and embedder.embeds_any_text:
            translations = (embedder.embed(own.cards) for own in reader.by_language.values())
            vectors = reduce(np.add, translations)
            vectors = vectors - vectors.mean(axis=0)
            lengths = np.sqrt(np.vecdot(vectors, vectors))
            vectors /= np.maximum(lengths, 1e-12)[:, None]  # in place: it can be large
            entries = [kernel.centred_vectors(part) for part in examples.collection if len(part)]
            directions = Directions.fit(
                np.concatenate([part for part in entries if part is not None]), vectors
            )
        usage = Usage.of(vstack([reading.mentions for reading in readings]), len(reader.vocabulary))
        return cls(vstack(words), vectors, usage, directions)

    def coverage(self, profiles: Profiles, weight: float) -> Floats:
        """The share of each name's words that each entry holds, times a weight."""
        parts = profiles.name_parts
        return dense_product(with_values(parts, np.full(parts.nnz, weight, np.float32)), self.words)

    def weighted_coverage(self, by_part: csr_array, rows: Ints, entities: Ints) -> Floats:
        """For each pair, sum the entry's values for the parts of the name, weighted by their shares."""
        shares, (pairs, cells) = self.by_entity, row_cells(self.by_entity, entities)
        found = values_at_cells(by_part, rows[pairs], shares.indices[cells])
        return np.bincount(pairs, found * shares.data[cells], len(rows)).astype(np.float32)

    @cached_property
    def by_entity(self) -> csr_array:
        """The shares of `words`, with a row per entity."""
        return self.words.T.tocsr()

    def cosines(self, profiles: Profiles) -> Floats | None:
        """The cosine of each entry and each name, or None without vectors."""
        if self.vectors is None or profiles.vectors is None:
            return None
        return profiles.multiply(profiles.vectors, self.vectors.T)


def _shares(parts: csr_array, document_frequency: Ints, n_texts: float) -> csr_array:
    """Each part's share of each name in one language, with a row per part."""
    n_texts = max(n_texts, int(document_frequency.max(initial=0)))
    idf = 1 + np.log((1 + n_texts) / (2 + document_frequency))  # names count too
    rarity = idf[parts.indices] ** RARITY_POWER
    shares = rarity / np.bincount(pair_rows(parts), rarity)[pair_rows(parts)]
    return with_values(parts, shares.astype(np.float32)).T.tocsr()
