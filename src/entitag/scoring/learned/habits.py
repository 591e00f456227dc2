"""How the curators use each entity: how often, on which mentions, and with which words."""

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, Ints, unit_rows
from entitag.scoring.likeness import Profiles
from entitag.scoring.matrix import from_pairs, keep, pair_rows, values_at, with_values
from entitag.storable import storable
from entitag.words.mentions import unpack_mentions

KINDS = 4
PSEUDO_COUNT = 2  # how far a rate is drawn toward the broader one
CUE_POWER = 4  # a norm of this order stands in for the best of an entry's cues
WEAKEST_CUE = 0.1


def kinds_of_mention(traits: dict[str, Floats]) -> list[Ints]:
    """Ways to sort mentions into `KINDS`: by prominence, and by spelling, which tells Ruin from ruin."""
    prominence = (traits["count"] > 1) + 2 * (traits["first_word"] < 12)
    spelling = np.select([traits["exact"] == 0, traits["lower"] == 1, traits["capital"] > 0], [0, 1, 2], 3)
    return [prominence, spelling]


@storable("habits")
class Habits:
    """Statistics of each entity over some training entries.

    Attributes:
        tagged: The entities that have a tagged entry, in the order of `centroids`.
        rates: Per entity: the logs of its number of tags and of mentions, whether it has no tag, the share
            of its mentions that are tags and of its tags that are mentioned, and the log of its rate unnamed.
        precisions: For each way of sorting mentions, entities by kinds: the share that are tags.
        cues: Terms by entities: learned aliases, by their precision and by their precision and recall.
    """

    def __init__(self, training: Profiles, targets: csr_array) -> None:
        n_entries, n_entities = targets.shape
        rows, columns, traits = unpack_mentions(training.mentions)
        hits = values_at(targets, from_pairs(rows, columns, traits["count"], targets.shape))
        n_named, n_hit = (np.bincount(columns, weights, n_entities) for weights in (None, hits))
        n_tags = np.bincount(targets.indices, targets.data, n_entities)

        precision = _shrunk(n_hit, n_named, _shrunk(n_hit.sum(), n_named.sum(), 0.8))
        recall = _shrunk(n_hit, n_tags, _shrunk(n_hit.sum(), n_tags.sum(), 0.5))
        unnamed = np.log((n_tags - n_hit + 0.3) / (n_entries - n_named + 1))
        rates = [np.log1p(n_tags), np.log1p(n_named), n_tags == 0, precision, recall, unnamed]
        self.rates = np.array(rates, np.float32).T
        self.precisions = []
        for kinds in kinds_of_mention(traits):
            cells = KINDS * columns + kinds
            hit, named = (np.bincount(cells, w, KINDS * n_entities).reshape(-1, KINDS) for w in (hits, None))
            self.precisions.append(_shrunk(hit, named, precision[:, None]).astype(np.float32))

        by_entity = targets.T.tocsr()
        self.cues = _cues(by_entity @ training.present, training.words.indices, n_tags)
        self.tags_per_entry = float(n_tags.sum() / n_entries)
        self.tagged = np.flatnonzero(n_tags)
        vectors = training.vectors
        self.centroids = None if vectors is None else unit_rows(by_entity[self.tagged] @ vectors)

    def cue_strengths(self, profiles: Profiles) -> list[Floats]:
        """For each kind of cue, each entry's strength for each entity, to the power `CUE_POWER`."""
        return [(profiles.present @ cues).toarray() for cues in self.cues]

    def centroid_cosines(self, profiles: Profiles) -> Floats:
        """The cosine of each entry and each tagged entity's centroid; zero without vectors."""
        if self.centroids is None or profiles.vectors is None:
            return np.zeros((len(profiles), len(self.tagged)), np.float32)
        return profiles.vectors @ self.centroids.T


def _shrunk(hits: Floats | Ints, trials: Floats | Ints, broader: Floats | float) -> Floats:
    return (hits + PSEUDO_COUNT * broader) / (trials + PSEUDO_COUNT)


def _cues(together: csr_array, terms: Ints, n_tags: Floats | Ints) -> list[csr_array]:
    together = keep(together, together.data > 1)
    n_holding = np.bincount(terms, minlength=together.shape[1])
    precision = (together.data - 0.5) / (n_holding[together.indices] + 1)
    balance = np.sqrt(precision * together.data / (n_tags[pair_rows(together)] + 1))
    return [
        keep(
            with_values(together, (strength**CUE_POWER).astype(np.float32)), strength > WEAKEST_CUE
        ).T.tocsr()
        for strength in (precision, balance)
    ]
