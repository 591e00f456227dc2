"""The entities that an entry might be about, and the features of each such pair."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from entitag.arrays import Floats, Ints, row_maxima, top_columns
from entitag.scoring.learned.habits import CUE_POWER, Habits, kinds_of_mention
from entitag.scoring.learned.names import Names
from entitag.scoring.learned.ridge import Regression
from entitag.scoring.likeness import Profiles
from entitag.scoring.matrix import Scores, stack
from entitag.words.mentions import unpack_mentions

# Besides every name match, an entry's candidates are so many of its best entities by each measure.
BY_RIDGE, BY_CENTROID, BY_NAME, BY_CUE = 28, 8, 8, 6
BY_RIDGE_PER_TAG = 8  # where entries have many tags


class Candidates(NamedTuple):
    """Pairs with a first guess of their log-odds, and a row of features for each."""

    guesses: Scores
    features: Floats

    @classmethod
    def join(cls, batches: Iterable["Candidates"]) -> "Candidates":
        """The candidates of several batches of entries."""
        guesses, features = zip(*batches, strict=True)
        return cls(stack(guesses, guesses[0].shape[1]), np.concatenate(features))


def propose(
    profiles: Profiles, ridge: Regression, ridge_entities: Ints, habits: Habits, names: Names
) -> Candidates:
    """The candidates of a batch of entries, given their ridge scores for some of the entities."""
    n_entries, n_entities = len(profiles), len(habits.rates)
    everything = np.arange(n_entities)
    centroid, name = habits.centroid_cosines(profiles), names.cosines(profiles)
    coverage, cues = names.coverage(profiles), habits.cue_strengths(profiles)
    named_rows, named_columns, traits = unpack_mentions(profiles.mentions)
    named = named_rows * n_entities + named_columns

    def best(scores: Floats, entities: Ints, count: int) -> Ints:
        top = top_columns(scores, count)
        keys = np.arange(n_entries)[:, None] * n_entities + entities[top]
        return keys[np.take_along_axis(scores, top, axis=1) > 1e-4]

    proposed = [
        named,
        best(ridge.scores, ridge_entities, max(BY_RIDGE, round(BY_RIDGE_PER_TAG * habits.tags_per_entry))),
        best(centroid, habits.tagged, BY_CENTROID),
        best(name + coverage / 2, everything, BY_NAME),
        best(cues[1], everything, BY_CUE),
    ]
    keys = np.sort(np.concatenate(proposed))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    rows, columns = np.divmod(keys, n_entities)

    def at_pairs(scores: Floats, entities: Ints) -> Floats:
        """Each pair's score, or zero if it is not one of these entities."""
        places, values = np.searchsorted(entities, columns), np.zeros(len(keys), np.float32)
        scored = np.append(entities, -1)[places] == columns
        values[scored] = scores[rows[scored], places[scored]]
        return values

    def with_gap(scores: Floats, entities: Ints) -> tuple[Floats, Floats]:
        """Each pair's score, and how far it falls short of the entry's best."""
        values = at_pairs(scores, entities)
        return values, values - scores.max(axis=1, initial=0)[rows]

    kinds = zip(habits.precisions, kinds_of_mention(traits), strict=True)
    precisions = [by_kind[named_columns, kind] for by_kind, kind in kinds]
    by_match = _match_features(named_rows, traits, precisions)
    matched = np.zeros((len(by_match), len(keys)), np.float32)
    matched[:, np.searchsorted(keys, named)] = by_match
    score, gap = with_gap(ridge.scores, ridge_entities)
    features = [
        score,
        gap,
        np.sign(score) * np.sqrt(np.abs(score)),
        *with_gap(centroid, habits.tagged),
        *with_gap(name, everything),
        coverage[rows, columns],
        *(strength[rows, columns] ** (1 / CUE_POWER) for strength in cues),
        *habits.rates[columns].T,
        *matched,
        *(np.sqrt(at_pairs(values, ridge_entities)) for values in ridge.of_pairs),
        *(values[rows] for values in ridge.of_entries),
        np.maximum(ridge.scores, 0).sum(axis=1)[rows],
        np.log1p(np.diff(profiles.words.indptr))[rows],
        np.log1p(np.bincount(named_rows, minlength=n_entries))[rows],
    ]
    # The first guess: the ridge score or, for a name match, how often such a match was a tag.
    guesses = logit(0.003 + 0.97 * (1 - (1 - np.clip(score, 0, 1) ** 1.3) * (1 - 0.8 * matched[0])))
    indptr = np.searchsorted(rows, np.arange(n_entries + 1))
    return Candidates(
        csr_array((guesses, columns, indptr), shape=(n_entries, n_entities)),
        np.array(features, np.float32).T,
    )


def _match_features(rows: Ints, traits: dict[str, Floats], precisions: list[Floats]) -> list[Floats]:
    return [
        np.mean(precisions, axis=0),
        *precisions,
        np.ones(len(rows)),
        np.log(traits["count"]),
        traits["count"] / row_maxima(rows, traits["count"]),
        1 / (1 + traits["first_word"] / 10),
        1 / (1 + traits["first_sentence"]),
        np.log(traits["words"]),
        *(traits[name] for name in ("last_share", "capital", "lower", "exact", "free")),
    ]
