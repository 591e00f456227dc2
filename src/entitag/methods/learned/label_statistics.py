"""How the curators use each entity: how often, on which mentions, and with which words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats, Ints, compact_csr, dense_product, unit_rows
from entitag.algorithms.kernel import Profiles
from entitag.algorithms.spellings import Spellings
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import keep, pair_rows, stack, values_at_cells, with_values
from entitag.storable import Shape, model_part
from entitag.words.mentions import unpack_mentions

KINDS = 4  # of mention, by prominence and again by spelling
ORDINARY_KINDS = [0, 1]  # the spellings that an ordinary word has too
EARLY_WORDS = 12  # about a title or a first clause
PSEUDO_COUNT = 2  # how far a rate is drawn toward the broader one: most entities have only a few entries
# What is taken for the share of mentions that are tags, and of tags that are mentioned, until entries tell.
USUAL_PRECISION, USUAL_RECALL = 0.8, 0.5
UNNAMED_PSEUDO_TAGS = 0.3  # keeps the log of the rate finite for an entity that was always named
CUE_POWER = 4  # a norm of this order stands in for the best of an entry's cues
CUE_DISCOUNT = 0.5  # taken off the entries that a term and a tag share, as small counts are often luck
WEAKEST_CUE = 0.1  # weaker ones vanish in that norm, and would only fill the matrix
TAGS_AT_ONCE = 200_000

PerEntity = Annotated[Floats, Shape("entities")]


def by_prominence(traits: dict[str, Floats]) -> Ints:
    """Each mention's kind, by whether it is repeated and whether it comes early."""
    return (traits["count"] > 1) + 2 * (traits["first_word"] < EARLY_WORDS)


def by_spelling(traits: dict[str, Floats]) -> Ints:
    """Each mention's kind, which tells Ruin from ruin: only a stem, lower case, capitalised, or unclear."""
    by_case = np.where(traits["lower"] == 1, 1, np.where(traits["capital"] > 0, 2, 3))
    return by_case * (traits["exact"] != 0)


@model_part("label-statistics", shares=("entities", "terms", "dimensions", "tagged entities"))
@dataclass(frozen=True)
class LabelStatistics:
    """Statistics of each entity over some training entries.

    Attributes:
        n_tags: The entries that carry it.
        n_mentions: The entries that name it.
        precision: The share of those that name it which carry it; also for each kind of mention.
        recall: The share of those that carry it which name it.
        unnamed_rate: The share of those that do not name it which carry it.
        precise_cues: Learned aliases, by how often an entry with the term carries the entity.
        balanced_cues: The same, weighed with how many of the entity's entries have the term.
        tagged: The entities that have a tagged entry, in the order of `centroids`.
    """

    n_tags: PerEntity
    n_mentions: PerEntity
    precision: PerEntity
    precision_by_prominence: Annotated[Floats, Shape("entities", "kinds")]
    precision_by_spelling: Annotated[Floats, Shape("entities", "kinds")]
    recall: PerEntity
    unnamed_rate: PerEntity
    precise_cues: Annotated[csr_array, Shape("terms", "entities")]
    balanced_cues: Annotated[csr_array, Shape("terms", "entities")]
    tags_per_entry: float
    tagged: Annotated[Ints, Shape("tagged entities", below="entities")]
    centroids: Annotated[Floats | None, Shape("tagged entities", "dimensions")]

    @classmethod
    def fit(
        cls, examples: Examples, training: Profiles, targets: csr_array, left_out: Ints | None = None
    ) -> "LabelStatistics":
        """Count the examples' tags, which are numbers from 0 to 1, as if some were not there."""
        n_holding, is_kept = training.n_holding, np.ones(len(training), bool)
        if left_out is not None:  # the profiles are too large to copy
            is_kept[left_out] = False
            n_holding = n_holding - training[left_out].n_holding
            targets = keep(targets, is_kept.repeat(np.diff(targets.indptr)))
        n_entries, n_entities = int(is_kept.sum()), targets.shape[1]
        rows, columns, traits = unpack_mentions(training.mentions)
        hits, counted = values_at_cells(targets, rows, columns), is_kept[rows]

        def count(cells: Ints, weights: Floats | Bools, n_cells: int = n_entities) -> Floats:
            return np.bincount(cells, weights, n_cells).astype(np.float32)

        n_tags, n_mentions = count(targets.indices, targets.data), count(columns, counted)
        n_hits = count(columns, hits)
        precision = _shrunk(n_hits, n_mentions, _shrunk(n_hits.sum(), n_mentions.sum(), USUAL_PRECISION))

        def precision_by(kinds: Ints, broader: Floats) -> Floats:
            cells = KINDS * columns + kinds
            right, named = (count(cells, w, KINDS * n_entities).reshape(-1, KINDS) for w in (hits, counted))
            return _shrunk(right, named, broader)

        credits = np.ones((n_entities, KINDS), np.float32)
        spellings = Spellings.of(examples, training.mentions, hits, counted)
        credits[:, ORDINARY_KINDS] = spellings.ordinary_credit(np.arange(n_entities))[:, None]
        tagged, by_entity = np.flatnonzero(n_tags), targets.T.tocsr()
        precise_cues, balanced_cues = _cues(by_entity, training.present, n_holding, n_tags)
        return cls(
            n_tags=n_tags,
            n_mentions=n_mentions,
            precision=precision,
            precision_by_prominence=precision_by(by_prominence(traits), precision[:, None]),
            precision_by_spelling=precision_by(by_spelling(traits), precision[:, None] * credits),
            recall=_shrunk(n_hits, n_tags, _shrunk(n_hits.sum(), n_tags.sum(), USUAL_RECALL)),
            unnamed_rate=(n_tags - n_hits + UNNAMED_PSEUDO_TAGS) / (n_entries - n_mentions + 1),
            precise_cues=precise_cues,
            balanced_cues=balanced_cues,
            tags_per_entry=float(n_tags.sum() / max(n_entries, 1)),
            tagged=tagged,
            centroids=None if training.vectors is None else unit_rows(by_entity[tagged] @ training.vectors),
        )

    def cue_powers(self, profiles: Profiles, balanced: bool) -> Floats:
        """The strength of each entry's cues for each tagged entity, to the power `CUE_POWER`."""
        return dense_product(profiles.present, self._tagged_cues[balanced])

    @cached_property
    def _tagged_cues(self) -> list[csr_array]:
        """The precise and the balanced cues, with columns for only the tagged entities."""
        places, shape = np.cumsum(self.n_tags > 0) - 1, (self.precise_cues.shape[0], len(self.tagged))
        return [
            compact_csr(cues.data, places[cues.indices], cues.indptr, shape)
            for cues in (self.precise_cues, self.balanced_cues)
        ]

    def centroid_cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each tagged entity's centroid; zero without vectors."""
        if self.centroids is None or profiles.vectors is None:
            return np.zeros((len(profiles), len(self.tagged)), np.float32)
        return profiles.vectors @ self.centroids.T


def _shrunk(hits: Floats, trials: Floats, broader: Floats | float) -> Floats:
    return (hits + PSEUDO_COUNT * broader) / (trials + PSEUDO_COUNT)


def _cues(by_entity: csr_array, present: csr_array, n_holding: Ints, n_tags: Floats) -> list[csr_array]:
    """Both kinds of cue to the power `CUE_POWER`, from the entries that each entity and term share."""
    precise, balanced = list[csr_array](), list[csr_array]()
    # Most shared terms are no cue, so only those of some entities are held at a time.
    ends = np.searchsorted(by_entity.indptr, np.arange(TAGS_AT_ONCE, by_entity.nnz, TAGS_AT_ONCE))
    for start, end in pairwise([0, *ends.tolist(), len(n_tags)]):
        together = by_entity[start:end] @ present
        together = keep(together, together.data > 1)
        precision = (together.data - CUE_DISCOUNT) / (n_holding[together.indices] + 1)
        recall = together.data / (n_tags[start + pair_rows(together)] + 1)
        for cues, strength in ((precise, precision), (balanced, np.sqrt(precision * recall))):
            powers = with_values(together, (strength**CUE_POWER).astype(np.float32))
            cues.append(keep(powers, strength > WEAKEST_CUE))
    return [stack(cues, present.shape[1]).T.tocsr() for cues in (precise, balanced)]
