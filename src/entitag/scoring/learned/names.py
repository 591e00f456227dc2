"""What the vocabulary alone says about an entry. It serves entities with no tagged entry too."""

import re

import numpy as np

from entitag.arrays import Floats, unit_rows
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.scoring.likeness import Profiles
from entitag.scoring.matrix import pair_rows, with_values
from entitag.storable import storable
from entitag.words.reader import Reader


def name_texts(vocabulary: Vocabulary) -> list[str]:
    """What is embedded for each entity: its names and its description."""
    return [
        ", ".join([re.sub("[-_]", " ", entity.name), *entity.aliases])
        + (f": {entity.description}" if entity.description else "")
        for entity in vocabulary
    ]


@storable("names")
class Names:
    """The words and the vector of each entity's name."""

    def __init__(self, reader: Reader, training: Profiles, embedder: Embedder | None) -> None:
        parts = reader.parts_of_names
        n_holding = np.bincount(training.name_parts.indices, minlength=parts.shape[1])
        rarity = (1 + np.log((1 + len(training)) / (2 + n_holding)))[parts.indices] ** 2
        shares = rarity / np.bincount(pair_rows(parts), rarity)[pair_rows(parts)]
        self.words = with_values(parts, shares.astype(np.float32)).T.tocsr()
        self.vectors = None
        if embedder is not None and embedder.embeds_any_text:
            vectors = embedder.embed(name_texts(reader.vocabulary))
            self.vectors = unit_rows(vectors - vectors.mean(axis=0))

    def coverage(self, profiles: Profiles) -> Floats:
        """The share of each name's words that each entry holds, rare words counting more."""
        return (profiles.name_parts @ self.words).toarray()

    def cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each name; zero without vectors."""
        if self.vectors is None or profiles.vectors is None:
            return np.zeros((len(profiles), self.words.shape[1]), np.float32)
        return profiles.vectors @ self.vectors.T
