"""Statistics of how a collection's texts use each name, which need no tags."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats
from entitag.methods.learned.label_statistics import EARLY_WORDS
from entitag.storable import Shape, model_part
from entitag.words.mentions import unpack_mentions

PSEUDO_ENTRIES = 2  # how far a rare name's shares are drawn toward those of all names
FEWEST_TEXTS = 200  # fewer would make every name that occurs at all look common

PerEntity = Annotated[Floats, Shape("entities")]


@model_part("usage", shares=("entities",))
@dataclass(frozen=True)
class Usage:
    """How each name is used. A subject is named early and repeatedly, unlike a word that is merely common.

    Attributes:
        rate: The share of the texts that name the entity.
        repeats: The share of those that name it more than once.
        earliness: The share of them that name it among their first words.
        capitals: The share of them that capitalise it inside a sentence.
    """

    rate: PerEntity
    repeats: PerEntity
    earliness: PerEntity
    capitals: PerEntity

    @classmethod
    def of(cls, mentions: csr_array, n_entities: int) -> Usage:
        """Count these texts' mentions."""
        _, columns, traits = unpack_mentions(mentions)
        n_naming = np.bincount(columns, minlength=n_entities)

        def share(flags: Bools) -> Floats:
            overall = (flags.sum() + 0.5) / (len(flags) + 1)
            counts = np.bincount(columns, flags, n_entities)
            return ((counts + PSEUDO_ENTRIES * overall) / (n_naming + PSEUDO_ENTRIES)).astype(np.float32)

        return cls(
            (n_naming / max(mentions.shape[0], FEWEST_TEXTS)).astype(np.float32),
            share(traits["count"] > 1),
            share(traits["first_word"] < EARLY_WORDS),
            share(traits["capital"] > 0),
        )
