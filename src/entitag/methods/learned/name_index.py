"""What the vocabulary alone says about an entry. It serves entities with no tagged entry too."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array, vstack

from entitag.arrays import Floats, Ints
from entitag.learning.kernel import Kernel, Profiles
from entitag.methods.learned.usage import Usage
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import keep, pair_rows, with_values
from entitag.storable import Shape, model_part
from entitag.words.name_parts import IN_OPENING

RARITY_POWER = 2  # as in a cosine of TF-IDF rows, where the name and the entry each bring the weight once
SPREAD_SAMPLE = 300  # entries, and as many names: enough for one standard deviation


@model_part("name-index", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class NameIndex:
    """The words and the vector of each entity's name.

    Attributes:
        words: Each root's share of each name, rare roots counting more.
        specificity: The sum of each name's parts' rarities.
        vectors: Centred, and of length 1.
        usage: How the collection's texts use the names. Format 1 lacks this and the specificity.
    """

    words: Annotated[csr_array, Shape("roots", "entities")]
    specificity: Annotated[Floats | None, Shape("entities")]
    vectors: Annotated[Floats | None, Shape("entities", "dimensions")]
    usage: Usage | None

    @classmethod
    def fit(cls, examples: Examples, kernel: Kernel) -> "NameIndex":
        """Index the vocabulary's names, as the examples and the untagged entries use them."""
        reader, embedder = kernel.reader, examples.entries.embedder
        readings, parts = [entries.read_by(reader) for entries in examples.collection], reader.parts.of_names
        n_holding = sum(np.bincount(r.name_parts.indices, minlength=parts.shape[1]) for r in readings)
        idf = 1 + np.log((1 + len(examples.texts)) / (2 + n_holding))  # the name counts as one more holder
        rarity = idf[parts.indices] ** RARITY_POWER
        shares = rarity / np.bincount(pair_rows(parts), rarity)[pair_rows(parts)]
        specificity = np.bincount(pair_rows(parts), idf[parts.indices], parts.shape[0]).astype(np.float32)
        vectors, spread = None, 1.0
        if embedder is not None and embedder.embeds_any_text:
            vectors = embedder.embed(reader.vocabulary.cards)
            vectors = vectors - vectors.mean(axis=0)
            vectors /= np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[
                :, None
            ]  # in place: it can be large
            spread = _spread(vectors, kernel.centred_vectors(max(examples.collection, key=len)))
        usage = Usage.of(vstack([reading.mentions for reading in readings]), len(reader.vocabulary), spread)
        return cls(with_values(parts, shares.astype(np.float32)).T.tocsr(), specificity, vectors, usage)

    def coverage(self, profiles: Profiles) -> Floats:
        """The share of each name's words that each entry holds."""
        parts = profiles.name_parts
        return (with_values(parts, np.ones(parts.nnz, np.float32)) @ self.words).toarray()

    def opening_coverage(self, profiles: Profiles, rows: Ints, entities: Ints) -> Floats:
        """The same for some pairs, in the entry's opening alone."""
        opening = keep(profiles.name_parts, profiles.name_parts.data == IN_OPENING)
        return (opening[rows] * self._by_entity[entities]).sum(axis=1) / IN_OPENING

    @cached_property
    def _by_entity(self) -> csr_array:
        return self.words.T.tocsr()

    def cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each name; zero without vectors."""
        if self.vectors is None or profiles.vectors is None:
            return np.zeros((len(profiles), self.words.shape[1]), np.float32)
        return profiles.vectors @ self.vectors.T


def _spread(names: Floats, entries: Floats | None) -> float:
    """The standard deviation of the cosines of entries and names, which differs from embedder to embedder."""
    by_chance = names.shape[1] ** -0.5
    if entries is None or not len(entries):
        return by_chance
    entries, names = (rows[:: 1 + len(rows) // SPREAD_SAMPLE] for rows in (entries, names))
    return max(float((entries @ names.T).std()), by_chance)
