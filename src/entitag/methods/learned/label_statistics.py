"""How the curators use each entity: how often, on which mentions, and with which words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats, Ints, unit_rows
from entitag._util.row_stack import RowStack
from entitag._util.sparse import compact_csr, dense_product, product_blocks
from entitag.algorithms.kernel import Profiles
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import keep, pair_rows, values_at_cells, with_values
from entitag.storable import Shape, model_part
from entitag.words.mentions import unpack_mentions
from entitag.words.spellings import Spellings

KINDS = 4  # of mention, by prominence and again by spelling
ORDINARY_KINDS = [0, 1]  # the spellings that an ordinary word has too
EARLY_WORDS = 12  # about a title or a first clause
PSEUDO_COUNT = 2  # shrinks a rate toward the broader rate, since most entities have only a few entries
# The prior share of mentions that are tags, and of tags that are mentioned.
USUAL_PRECISION, USUAL_RECALL = 0.8, 0.5
UNNAMED_PSEUDO_TAGS = 0.3  # keeps the log of the rate finite for an entity that was always named
ASSOCIATION_POWER = 4  # a norm of this order approximates the maximum over an entry's terms
ASSOCIATION_DISCOUNT = 0.5  # subtracted from each co-occurrence count, as small counts are often luck
WEAKEST_ASSOCIATION = 0.1  # weaker ones vanish in that norm, and would only fill the matrix

PerEntity = Annotated[Floats, Shape("entities")]


def by_prominence(traits: dict[str, Floats]) -> Ints:
    """Return each mention's kind, from 0 to 3, by whether it is repeated and whether it comes early."""
    return (traits["count"] > 1) + 2 * (traits["first_word"] < EARLY_WORDS)


def by_spelling(traits: dict[str, Floats]) -> Ints:
    """Return each mention's kind: 0 for only a stem, 1 for lower case, 2 for capitalised, 3 for unclear."""
    by_case = np.where(traits["lower"] == 1, 1, np.where(traits["capital"] > 0, 2, 3))
    return by_case * (traits["exact"] != 0)


@model_part("label-statistics", shares=("entities", "terms", "dimensions", "tagged entities"))
@dataclass(frozen=True)
class LabelStatistics:
    """Statistics of each entity over some training entries.

    Attributes:
        n_tags: The number of entries that are tagged with the entity.
        n_mentions: The number of entries that name it.
        precision: The share of the entries naming it that are tagged with it. The two attributes that
            follow break this down by the kind of mention.
        recall: The share of the entries tagged with it that name it.
        unnamed_rate: The share of the entries not naming it that are tagged with it.
        precise_cues: Each term's association with each entity: the precision of the term as a predictor
            of the tag, to the power `ASSOCIATION_POWER`.
        balanced_cues: The association by the geometric mean of precision and recall, to that power.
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
    ) -> LabelStatistics:
        """Count the targets, which are tags as numbers from 0 to 1, ignoring the `left_out` examples."""
        document_frequency, is_kept = training.document_frequency, np.ones(len(training), bool)
        if left_out is not None:  # the profiles are too large to copy
            is_kept[left_out] = False
            document_frequency = document_frequency - training[left_out].document_frequency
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

        spelling_weights = np.ones((n_entities, KINDS), np.float32)
        spellings = Spellings.of(
            examples.vocabulary, training.mentions, hits, examples.untagged_mentions, counted
        )
        spelling_weights[:, ORDINARY_KINDS] = spellings.ordinary_weight(np.arange(n_entities))[:, None]
        tagged, by_entity = np.flatnonzero(n_tags), targets.T.tocsr()
        precise_cues, balanced_cues = _term_associations(
            by_entity, training.present, document_frequency, n_tags
        )
        return cls(
            n_tags=n_tags,
            n_mentions=n_mentions,
            precision=precision,
            precision_by_prominence=precision_by(by_prominence(traits), precision[:, None]),
            precision_by_spelling=precision_by(by_spelling(traits), precision[:, None] * spelling_weights),
            recall=_shrunk(n_hits, n_tags, _shrunk(n_hits.sum(), n_tags.sum(), USUAL_RECALL)),
            unnamed_rate=(n_tags - n_hits + UNNAMED_PSEUDO_TAGS) / (n_entries - n_mentions + 1),
            precise_cues=precise_cues,
            balanced_cues=balanced_cues,
            tags_per_entry=float(n_tags.sum() / max(n_entries, 1)),
            tagged=tagged,
            centroids=None if training.vectors is None else unit_rows(by_entity[tagged] @ training.vectors),
        )

    def association_powers(self, profiles: Profiles, balanced: bool) -> Floats:
        """Sum the powers of the associations of each entry's terms with each tagged entity."""
        return dense_product(profiles.present, self._tagged_associations[balanced])

    @cached_property
    def _tagged_associations(self) -> list[csr_array]:
        """The precise and the balanced associations, with columns for only the tagged entities."""
        places, shape = np.cumsum(self.n_tags > 0) - 1, (self.precise_cues.shape[0], len(self.tagged))
        return [
            compact_csr(associations.data, places[associations.indices], associations.indptr, shape)
            for associations in (self.precise_cues, self.balanced_cues)
        ]

    def centroid_cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each tagged entity's centroid; zero without vectors."""
        if self.centroids is None or profiles.vectors is None:
            return np.zeros((len(profiles), len(self.tagged)), np.float32)
        return profiles.multiply(profiles.vectors, self.centroids.T)


def _shrunk(hits: Floats | np.floating, trials: Floats | np.floating, broader: Floats | float) -> Floats:
    """Return the rate of hits, shrunk toward a broader rate."""
    return (hits + PSEUDO_COUNT * broader) / (trials + PSEUDO_COUNT)


def _term_associations(
    by_entity: csr_array, present: csr_array, document_frequency: Ints, n_tags: Floats
) -> list[csr_array]:
    """Return the precise and the balanced associations, as matrices of terms by entities."""
    precise, balanced = RowStack(), RowStack()
    # Most co-occurrences are too weak to keep, so counting a few entities at a time saves memory.
    for entities in product_blocks(by_entity, present):
        together = by_entity[entities] @ present
        together = keep(together, together.data > 1)
        precision = (together.data - ASSOCIATION_DISCOUNT) / (document_frequency[together.indices] + 1)
        recall = together.data / (n_tags[entities.start + pair_rows(together)] + 1)
        for associations, strength in ((precise, precision), (balanced, np.sqrt(precision * recall))):
            powers = with_values(together, (strength**ASSOCIATION_POWER).astype(np.float32))
            associations.append(keep(powers, strength > WEAKEST_ASSOCIATION))
    return [associations.matrix().T.tocsr() for associations in (precise, balanced)]
