"""Teaching the local model with a judge's ratings."""

from dataclasses import replace

import numpy as np

from entitag._util.arrays import Ints
from entitag.scoring.entries import Entries, Examples, UntaggedSample
from entitag.scoring.matrix import Tags, keep, stack, values_at, with_values
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.judging.consultation import Judged

#: A rated pair teaches a yes from the first blended probability up, and a no below the second.
YES, NO = 0.6, 0.2


def with_ratings(examples: Examples, entries: Entries, rows: Ints, judged: Judged) -> Examples | None:
    """Add rated entries to the examples as partly reviewed ones. None if the ratings teach nothing.

    Such entries train a model. Its calibration and thresholds are still chosen on the curator's tags.

    Args:
        examples: What the curator's tags and decisions say.
        entries: Entries that are none of the examples.
        rows: Their positions in the corpus.
        judged: Their ratings.
    """
    chances = values_at(judged.probabilities, judged.ratings)
    rated: Tags = with_values(judged.ratings, np.ones(len(chances), bool))
    yes, no = keep(rated, chances >= YES), keep(rated, chances < NO)
    taught = np.flatnonzero(np.diff(yes.indptr) + np.diff(no.indptr))
    if not len(taught):
        return None
    own, known, width = examples.entries, examples.known, len(examples.vocabulary)
    added, neither = entries.select(taught), np.zeros(len(taught), bool)
    pairs = KnownPairs(
        stack([known.tags, yes[taught]], width),
        np.append(known.complete, neither),
        stack([known.rejected, no[taught]], width),
        np.append(known.audited, neither),
    )
    return replace(
        examples,
        entries=Entries([*own.texts, *added.texts], own.embedder, [*(own.ids or ()), *(added.ids or ())]),
        untagged=_without(examples.untagged, rows[taught]),
        **vars(pairs),
    )


def _without(sample: UntaggedSample | None, rows: Ints) -> UntaggedSample | None:
    if sample is None or not len(kept := np.flatnonzero(~np.isin(sample.rows, rows))):
        return None
    return UntaggedSample(sample.entries.select(kept), sample.rows[kept], sample.population - len(rows))
