"""Telling a name from the ordinary word that is spelled like it: Pan from a pan, and Ruin from ruined."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats, Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.storable import Shape, model_part
from entitag.words.mentions import Traits, unpack_mentions

LOWER_CASE_RATE = (
    0.03  # the share of a proper name's true mentions that are still spelled like an ordinary word
)
USUALLY_PROPER = 0.5, 0.1  # the prior share of proper names among capitalised names, and among the others
PROPER_RATIO = 3  # a name counts as proper if its capitalised tags outnumber its others by this factor

PerEntity = Annotated[Floats, Shape("entities")]


def is_ordinary(traits: Traits) -> Bools:
    """Whether an entry has the name only in lower case, or only as a stem at the start of a sentence."""
    return (traits["lower"] == 1) | ((traits["exact"] == 0) & (traits["capital"] == 0))


def _count(mentions: csr_array, n_entities: int, weights: Floats | Bools | None = None) -> Floats:
    """Count, for each entity, the entries that spell it as an ordinary word (row 0) or capitalised (1)."""
    _, columns, traits = unpack_mentions(mentions)
    kinds = is_ordinary(traits), traits["capital"] > 0
    counts = [np.bincount(columns, kind if weights is None else kind * weights, n_entities) for kind in kinds]
    return np.array(counts, np.float32)


@model_part("spellings", shares=("entities",))
@dataclass(frozen=True)
class Spellings:
    """Each name's capitalisation where it is a tag, compared with that in the whole collection.

    A proper name is nearly always capitalised where it is a tag, so a mention in lower case is weak evidence.
    Any other name is spelled the same whether or not it is a tag.

    Attributes:
        ordinary_share: The share of the entries naming the entity that spell it as an ordinary word.
        ordinary_tags: The number of the entity's tags on entries that spell it as an ordinary word.
        capital_tags: The number of its tags on entries that capitalise it.
        prior: The log-odds that it is a proper name, before its tags are counted.
    """

    ordinary_share: PerEntity
    ordinary_tags: PerEntity
    capital_tags: PerEntity
    prior: PerEntity

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        mentions: csr_array,
        hits: Floats | Bools,
        untagged_mentions: csr_array,
        counted: Bools | None = None,
    ) -> Spellings:
        """Count the spellings in the training entries' mentions and in those of the untagged entries.

        `hits` says which of the `mentions` are tags, and `counted` which of them to count. Names that the
        vocabulary capitalises get a separate prior from the others.
        """
        capitalised = vocabulary.once(
            "capitalised", lambda: np.array([name[:1].isupper() for name in vocabulary.names], bool)
        )
        untagged = _count(untagged_mentions, len(capitalised))
        ordinary, capital = _count(mentions, len(capitalised), counted) + untagged
        ordinary_tags, capital_tags = _count(mentions, len(capitalised), hits)
        seen, proper = ordinary_tags + capital_tags > 0, capital_tags > PROPER_RATIO * ordinary_tags
        prior = np.zeros(len(capitalised), np.float32)
        for group, usual in zip((capitalised, ~capitalised), USUALLY_PROPER, strict=True):
            prior[group] = logit((proper[group].sum() + usual) / (seen[group].sum() + 1))
        return cls((ordinary + 1) / (ordinary + capital + 2), ordinary_tags, capital_tags, prior)

    def ordinary_weight(self, entities: Ints) -> Floats:
        """Return how likely an ordinary spelling of each entity is to be a tag, relative to any mention."""
        share = self.ordinary_share[entities]
        proper = expit(
            self.prior[entities]
            + self.ordinary_tags[entities] * np.log(LOWER_CASE_RATE / share)
            + self.capital_tags[entities] * np.log((1 - LOWER_CASE_RATE) / (1 - share))
        )
        return proper * np.minimum(1, LOWER_CASE_RATE / share) + 1 - proper
