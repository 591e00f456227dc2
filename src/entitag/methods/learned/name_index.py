"""What the vocabulary alone says about an entry. It serves entities with no tagged entry too."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, unit_rows
from entitag.embedding.embedder import Embedder
from entitag.learning.kernel import Profiles
from entitag.scoring.matrix import pair_rows, with_values
from entitag.storable import Shape, model_part
from entitag.words.text_reader import TextReader

RARITY_POWER = 2  # as in a cosine of TF-IDF rows, where the name and the entry each bring the weight once


@model_part("name-index", shares=("entities", "dimensions"))
@dataclass(frozen=True)
class NameIndex:
    """The words and the vector of each entity's name.

    Attributes:
        words: Each root's share of each name, rare roots counting more.
        vectors: Centred, and of length 1.
    """

    words: Annotated[csr_array, Shape("roots", "entities")]
    vectors: Annotated[Floats | None, Shape("entities", "dimensions")]

    @classmethod
    def fit(cls, reader: TextReader, training: Profiles, embedder: Embedder | None) -> "NameIndex":
        """Index the names of the reader's vocabulary."""
        parts = reader.parts.of_names
        n_holding = np.bincount(training.name_parts.indices, minlength=parts.shape[1])
        idf = 1 + np.log((1 + len(training)) / (2 + n_holding))  # the name counts as one more holder
        rarity = idf[parts.indices] ** RARITY_POWER
        shares = rarity / np.bincount(pair_rows(parts), rarity)[pair_rows(parts)]
        vectors = None
        if embedder is not None and embedder.embeds_any_text:
            vectors = embedder.embed(reader.vocabulary.cards)
            vectors = unit_rows(vectors - vectors.mean(axis=0))
        return cls(with_values(parts, shares.astype(np.float32)).T.tocsr(), vectors)

    def coverage(self, profiles: Profiles) -> Floats:
        """The share of each name's words that each entry holds."""
        return (profiles.name_parts @ self.words).toarray()

    def cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each name; zero without vectors."""
        if self.vectors is None or profiles.vectors is None:
            return np.zeros((len(profiles), self.words.shape[1]), np.float32)
        return profiles.vectors @ self.vectors.T
