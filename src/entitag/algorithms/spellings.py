"""Telling a name from the ordinary word that is spelled like it: Pan from a pan, and Ruin from ruined."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats, Ints
from entitag.scoring.entries import Examples
from entitag.storable import Shape, model_part
from entitag.words.mentions import Traits, unpack_mentions

SLIPS = 0.03  # the share of a proper name's true mentions that are still spelled like an ordinary word
USUALLY_PROPER = 0.5, 0.1  # of names that a vocabulary capitalises, and of the others, until tags tell
MOSTLY = 3  # a name counts as proper if its tags have so many times more capitalised mentions than others

PerEntity = Annotated[Floats, Shape("entities")]


def is_ordinary(traits: Traits) -> Bools:
    """Whether an entry has the name only in lower case, or only as a stem at the start of a sentence."""
    return (traits["lower"] == 1) | ((traits["exact"] == 0) & (traits["capital"] == 0))


def _count(mentions: csr_array, n_entities: int, weights: Floats | Bools | None = None) -> Floats:
    """Two rows: for each entity, the entries that spell it as an ordinary word, and with a capital."""
    _, columns, traits = unpack_mentions(mentions)
    kinds = is_ordinary(traits), traits["capital"] > 0
    counts = [np.bincount(columns, kind if weights is None else kind * weights, n_entities) for kind in kinds]
    return np.array(counts, np.float32)


@model_part("spellings", shares=("entities",))
@dataclass(frozen=True)
class Spellings:
    """How each name is spelled where it is a tag, against how the whole collection spells it.

    A proper name is nearly always capitalised where it is a tag. Any other name is spelled there as it is
    anywhere else, so its spelling says nothing.

    Attributes:
        ordinary_share: Of the entries that name the entity, tagged or not, the share in the ordinary
            spelling.
        ordinary_tags: The entity's tags on such entries.
        capital_tags: Its tags on entries that capitalise it.
        prior: The log-odds that it is a proper name, before its tags are counted.
    """

    ordinary_share: PerEntity
    ordinary_tags: PerEntity
    capital_tags: PerEntity
    prior: PerEntity

    @classmethod
    def of(
        cls, examples: Examples, mentions: csr_array, hits: Floats | Bools, counted: Bools | None = None
    ) -> "Spellings":
        """Learn from the examples' `counted` mentions, of which `hits` are tags, and the untagged entries'.

        Names that the vocabulary capitalises have a prior apart from the others.
        """
        titled, untagged = examples.once("spellings", lambda: _without_tags(examples))
        ordinary, capital = _count(mentions, len(titled), counted) + untagged
        ordinary_tags, capital_tags = _count(mentions, len(titled), hits)
        seen, proper = ordinary_tags + capital_tags > 0, capital_tags > MOSTLY * ordinary_tags
        prior = np.zeros(len(titled), np.float32)
        for alike, usual in zip((titled, ~titled), USUALLY_PROPER, strict=True):
            prior[alike] = logit((proper[alike].sum() + usual) / (seen[alike].sum() + 1))
        return cls((ordinary + 1) / (ordinary + capital + 2), ordinary_tags, capital_tags, prior)

    def ordinary_credit(self, entities: Ints, left_out: Ints | Bools | int = 0) -> Floats:
        """The chance that an ordinary spelling is a tag, over that of any mention.

        `left_out` tags do not count.
        """
        share = self.ordinary_share[entities]
        proper = expit(
            self.prior[entities]
            + (self.ordinary_tags[entities] - left_out) * np.log(SLIPS / share)
            + self.capital_tags[entities] * np.log((1 - SLIPS) / (1 - share))
        )
        return proper * np.minimum(1, SLIPS / share) + 1 - proper


def _without_tags(examples: Examples) -> tuple[Bools, Floats]:
    """Which names the vocabulary capitalises, and how the untagged entries spell each."""
    titled = np.array([name[:1].isupper() for name in examples.vocabulary.names], bool)
    if examples.untagged is None:
        return titled, np.zeros((2, len(titled)), np.float32)
    return titled, _count(examples.untagged.entries.read_by(examples.reader).mentions, len(titled))
