"""The features of a candidate pair. None names the entity, so one classifier serves all entities.

A function's name is the feature's name in model files. Once a release has weighed a feature, neither its
name nor its values may change: add another, and retire the old one.
"""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from entitag._util.arrays import Bools, Floats, row_maxima
from entitag._util.sparse import row_cells
from entitag.algorithms.feature_table import FeatureSet
from entitag.corpus.vocabulary import Entity
from entitag.methods.learned.candidates import Candidates
from entitag.methods.learned.label_statistics import ASSOCIATION_POWER, EARLY_WORDS
from entitag.scoring.matrix import values_at
from entitag.words.mentions import earliness

pair_features = feature = FeatureSet[Candidates]()

#: The groups that new fits of one language leave out; `benchmarks/ablation.py` can put each back. They remain
#: because released models, the prior or a mix of languages use them.
RETIRED = frozenset({"entry", "first pass", "title", "any name", "held parts"})
#: The group that only the local ridge can compute.
NEIGHBOURS = "neighbours"
#: The group that needs a vocabulary with links.
HIERARCHY = "hierarchy"
#: The groups that help only when there are many entities. With few, features of the name identify the entity,
#: so a network can memorise its total number of tags and infer how many the held-out block has.
FOR_MANY_ENTITIES = frozenset(
    {"name form", "usage", "directions", "ambiguity", "opening parts", "shared words"}
)
#: Those of `RETIRED` that a model of several languages and many entities uses. Each language then has few
#: examples of an entity, so more rests on its name.
FOR_A_MIX = frozenset({"entry", "title", "any name", "held parts"})

BASE_FLOOR, BASE_RANGE = 0.003, 0.97  # keep the base probability from 0 and 1, so networks can overrule it
RIDGE_POWER = 1.3  # a low ridge score overstates the chance of a tag
MENTION_WEIGHT = 0.8  # a name match and the ridge score partly rest on the same words
RARE_RATE = 0.002  # rarer names are treated as equally rare, whatever the size of the collection


def base_log_odds(pairs: Candidates) -> Floats:
    """Return the log-odds that the networks correct: a noisy OR of ridge score and name match."""
    by_ridge = np.clip(pairs.ridge_scores, 0, 1) ** RIDGE_POWER
    by_name = MENTION_WEIGHT * mention_precision(pairs)
    return logit(BASE_FLOOR + BASE_RANGE * (1 - (1 - by_ridge) * (1 - by_name)))


@feature("ridge")
def ridge(pairs: Candidates) -> Floats:
    return pairs.ridge_scores


@feature("ridge")
def ridge_gap(pairs: Candidates) -> Floats:
    return pairs.ridge_scores - pairs.best_of_entry(pairs.regression.scores)


@feature("ridge")
def ridge_root(pairs: Candidates) -> Floats:
    """The signed square root of the ridge score, which spreads out the many scores near zero."""
    return np.sign(pairs.ridge_scores) * np.sqrt(np.abs(pairs.ridge_scores))


@feature("centroid")
def centroid_cosine(pairs: Candidates) -> Floats:
    return pairs.of_some(pairs.centroid_cosines, pairs.statistics.tagged)


@feature("centroid")
def centroid_gap(pairs: Candidates) -> Floats:
    return centroid_cosine(pairs) - pairs.best_of_entry(pairs.centroid_cosines)


@feature("name vector")
def name_cosine(pairs: Candidates) -> Floats:
    return pairs.name_cosines


@feature("name vector")
def name_gap(pairs: Candidates) -> Floats:
    return pairs.name_cosines - pairs.best_name_cosines


@feature("name parts")
def name_coverage(pairs: Candidates) -> Floats:
    return pairs.name_coverage


@feature("term associations")
def precise_cue(pairs: Candidates) -> Floats:
    """The strongest association, by precision, between a term of the entry and the entity."""
    powers = pairs.statistics.association_powers(pairs.profiles, balanced=False)
    return pairs.of_some(powers, pairs.statistics.tagged) ** (1 / ASSOCIATION_POWER)


@feature("term associations")
def balanced_cue(pairs: Candidates) -> Floats:
    """The strongest association, by precision and recall, between a term of the entry and the entity."""
    return pairs.of_some(pairs.balanced_associations, pairs.statistics.tagged) ** (1 / ASSOCIATION_POWER)


@feature("entity")
def entity_tags(pairs: Candidates) -> Floats:
    return np.log1p(pairs.statistics.n_tags[pairs.columns])


@feature("entity")
def entity_mentions(pairs: Candidates) -> Floats:
    return np.log1p(pairs.statistics.n_mentions[pairs.columns])


@feature("entity")
def entity_unseen(pairs: Candidates) -> Bools:
    return pairs.statistics.n_tags[pairs.columns] == 0


@feature("entity")
def entity_precision(pairs: Candidates) -> Floats:
    return pairs.statistics.precision[pairs.columns]


@feature("entity")
def entity_recall(pairs: Candidates) -> Floats:
    return pairs.statistics.recall[pairs.columns]


@feature("entity")
def entity_unnamed_rate(pairs: Candidates) -> Floats:
    return np.log(pairs.statistics.unnamed_rate[pairs.columns])


@feature("mention precision")
def mention_precision(pairs: Candidates) -> Floats:
    """How often a mention of this prominence and spelling was a tag."""
    return (precision_by_prominence(pairs) + precision_by_spelling(pairs)) / 2


@feature("mention precision")
def precision_by_prominence(pairs: Candidates) -> Floats:
    return pairs.precision_by_prominence


@feature("mention precision")
def precision_by_spelling(pairs: Candidates) -> Floats:
    return pairs.precision_by_spelling


@feature("mention count")
def mentioned(pairs: Candidates) -> Floats:
    return pairs.of_mentions(1)


@feature("mention count")
def mention_count(pairs: Candidates) -> Floats:
    return pairs.of_mentions(np.log(pairs.traits["count"]))


@feature("mention count")
def mention_share(pairs: Candidates) -> Floats:
    """The entity's number of mentions, divided by that of the entry's most mentioned entity."""
    counts = pairs.traits["count"]
    return pairs.of_mentions(counts / row_maxima(pairs.mention_rows, counts))


@feature("mention position")
def first_word(pairs: Candidates) -> Floats:
    return pairs.of_mentions(earliness(pairs.traits))


@feature("mention position")
def first_sentence(pairs: Candidates) -> Floats:
    return pairs.of_mentions(1 / (1 + pairs.traits["first_sentence"]))


@feature("mention form")
def name_length(pairs: Candidates) -> Floats:
    return pairs.of_mentions(np.log(pairs.traits["words"]))


@feature("mention position")
def last_position(pairs: Candidates) -> Floats:
    return pairs.of_mentions(pairs.traits["last_share"])


@feature("mention form")
def capitalised(pairs: Candidates) -> Floats:
    return pairs.of_mentions(pairs.traits["capital"])


@feature("mention form")
def lower_case(pairs: Candidates) -> Floats:
    return pairs.of_mentions(pairs.traits["lower"])


@feature("mention form")
def exact_form(pairs: Candidates) -> Floats:
    return pairs.of_mentions(pairs.traits["exact"])


@feature("mention form")
def free_standing(pairs: Candidates) -> Floats:
    """The share of the entity's mentions that are not part of a longer name."""
    return pairs.of_mentions(pairs.traits["free"])


@feature("ambiguity")
def rival_entities(pairs: Candidates) -> Floats:
    """The log of the number of other entities that the same words name."""
    return pairs.of_mentions(np.log1p(pairs.traits["rivals"]))


@feature("title")
def title_share(pairs: Candidates) -> Floats:
    """How much of the first sentence or line the name takes up."""
    return pairs.of_mentions(pairs.traits["title_share"])


@feature("opening parts")
def opening_coverage(pairs: Candidates) -> Floats:
    """The share of the name's words that the opening has, in any order."""
    return pairs.opening_coverage


@feature("any name")
def any_name_coverage(pairs: Candidates) -> Floats:
    """The coverage of the name, where an alias counts as all of it."""
    return np.maximum(pairs.name_coverage, mentioned(pairs))


@feature("any name")
def any_name_in_opening(pairs: Candidates) -> Floats:
    return np.maximum(pairs.opening_coverage, pairs.of_mentions(pairs.traits["first_word"] < EARLY_WORDS))


@feature("name form")
def name_letters(pairs: Candidates) -> Floats:
    return pairs.of_entities(_log_letters)


@feature("name form")
def name_words(pairs: Candidates) -> Floats:
    return pairs.of_entities(_log_words)


@feature("name form")
def name_qualified(pairs: Candidates) -> Floats:
    """Whether the name has a qualifier, as `Mercury (planet)` does. Such names often match falsely."""
    return pairs.of_entities(_is_qualified)


def _log_letters(entity: Entity) -> float:
    return math.log1p(len(entity.name))


def _log_words(entity: Entity) -> float:
    return math.log1p(entity.name.count(" "))


def _is_qualified(entity: Entity) -> bool:
    return entity.name.endswith(")")


@feature("shared words")
def ridge_of_shared_words(pairs: Candidates) -> Floats:
    """The ridge scores of the other entities whose names share this one's words."""
    scores, shares = np.maximum(pairs.ridge_scores, 0), pairs.names.by_entity
    owners, cells = row_cells(shares, pairs.columns)
    words = np.unique(pairs.rows[owners] * shares.shape[1] + shares.indices[cells], return_inverse=True)[1]
    of_words = np.bincount(words, scores[owners])[words]
    return np.sqrt(np.maximum(np.bincount(owners, of_words * shares.data[cells], len(scores)) - scores, 0))


@feature("held parts")
def unrivalled_coverage(pairs: Candidates) -> Floats:
    """The name's coverage, where a part counts for less if a longer or more complete name also holds it."""
    owners, columns, shares = pairs.held_parts
    claims = (pairs.name_coverage**2 * np.sqrt(np.bincount(owners, minlength=len(pairs.rows))))[owners]
    distinct, part = np.unique(pairs.rows[owners] * pairs.names.words.shape[0] + columns, return_inverse=True)
    strongest = np.full(len(distinct), np.finfo(np.float32).tiny, claims.dtype)
    np.maximum.at(strongest, part, claims)
    return np.bincount(owners, shares * claims / strongest[part], len(pairs.rows)).astype(np.float32)


@feature("held parts")
def entry_coverage(pairs: Candidates) -> Floats:
    """The root of the share of the entry's parts of names that are parts of this name."""
    n_own = np.bincount(pairs.held_parts.pairs, minlength=len(pairs.rows))
    return np.sqrt(n_own / (1 + np.diff(pairs.profiles.name_parts.indptr))[pairs.rows])


@feature("held parts")
def held_rarity(pairs: Candidates) -> Floats:
    """How much the name's parts in the entry say, by how few other names have them."""
    owners, columns, _ = pairs.held_parts
    n_names = pairs.names.words.indptr[columns + 1] - pairs.names.words.indptr[columns]
    return np.log1p(np.bincount(owners, np.log(pairs.n_entities / n_names), len(pairs.rows)))


@feature("usage")
def usage_rate(pairs: Candidates) -> Floats:
    return np.log(pairs.usage.rate[pairs.columns] + RARE_RATE)


@feature("usage")
def usage_repeats(pairs: Candidates) -> Floats:
    return pairs.usage.repeats[pairs.columns]


@feature("usage")
def usage_earliness(pairs: Candidates) -> Floats:
    return pairs.usage.earliness[pairs.columns]


@feature("usage")
def usage_capitals(pairs: Candidates) -> Floats:
    return pairs.usage.capitals[pairs.columns]


@feature("directions")
def name_spread(pairs: Candidates) -> Floats:
    return np.log(pairs.name_spreads)


@feature("directions")
def name_standing(pairs: Candidates) -> Floats:
    """The cosine of the entry and the name, in standard deviations of that name's cosines."""
    return pairs.name_z_scores


@feature("directions")
def name_standing_gap(pairs: Candidates) -> Floats:
    return pairs.name_z_scores - row_maxima(pairs.rows, pairs.name_z_scores)


@feature("directions")
def whitened_cosine(pairs: Candidates) -> Floats:
    return pairs.whitened_cosines


@feature("directions")
def whitened_gap(pairs: Candidates) -> Floats:
    return pairs.whitened_cosines - row_maxima(pairs.rows, pairs.whitened_cosines)


@feature(HIERARCHY)
def broader_evidence(pairs: Candidates) -> Floats:
    return _from_linked(pairs, pairs.hierarchy.narrower)


@feature(HIERARCHY)
def narrower_evidence(pairs: Candidates) -> Floats:
    return _from_linked(pairs, pairs.hierarchy.broader)


@feature(HIERARCHY)
def related_evidence(pairs: Candidates) -> Floats:
    return _from_linked(pairs, pairs.hierarchy.related)


def _from_linked(pairs: Candidates, links: csr_array) -> Floats:
    """For each pair, sum the base probabilities of the entry's linked candidates, and take the root."""
    probabilities = pairs.as_scores(expit(base_log_odds(pairs)))
    return np.sqrt(values_at((probabilities @ links).sorted_indices(), probabilities))


@feature(NEIGHBOURS)
def broad_vote(pairs: Candidates) -> Floats:
    return np.sqrt(pairs.of_some(pairs.regression.neighbours.broad_votes, pairs.regression.entities))


@feature(NEIGHBOURS)
def sharp_vote(pairs: Candidates) -> Floats:
    return np.sqrt(pairs.of_some(pairs.regression.neighbours.sharp_votes, pairs.regression.entities))


@feature(NEIGHBOURS)
def nearest_likeness(pairs: Candidates) -> Floats:
    """The entry's similarity to its nearest training entry."""
    return pairs.regression.neighbours.similarities.max(axis=1)[pairs.rows]


@feature(NEIGHBOURS)
def mean_likeness(pairs: Candidates) -> Floats:
    """The entry's mean similarity to its neighbours."""
    return pairs.regression.neighbours.similarities.mean(axis=1)[pairs.rows]


@feature(NEIGHBOURS)
def neighbour_coverage(pairs: Candidates) -> Floats:
    return pairs.regression.neighbours.coverage[pairs.rows]


@feature("entry")
def ridge_total(pairs: Candidates) -> Floats:
    return np.maximum(pairs.regression.scores, 0).sum(axis=1)[pairs.rows]


@feature("entry")
def entry_length(pairs: Candidates) -> Floats:
    return np.log1p(np.diff(pairs.profiles.words.indptr))[pairs.rows]


@feature("entry")
def entities_mentioned(pairs: Candidates) -> Floats:
    return np.log1p(np.bincount(pairs.mention_rows, minlength=len(pairs.profiles)))[pairs.rows]
