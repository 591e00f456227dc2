"""Teaching the local model by distillation: a judge's ratings become pseudo-labels to train on."""

from dataclasses import replace

import numpy as np

from entitag._util.arrays import Ints
from entitag.scoring.entries import Entries, Examples, UntaggedSample
from entitag.scoring.matrix import Tags, keep, stack, values_at, with_values
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.judging.consultation import Judged
from entitag.tagging.pipeline import FitResult, Pipeline

#: A rated pair counts as accepted from this blended probability up, and else as rejected. Most true tags
#: that a cut drops lie among the many unlikely pairs, so a cut at a half would teach too few tags.
PSEUDO_LABEL_THRESHOLD = 0.4


def with_ratings(examples: Examples, entries: Entries, rows: Ints, judged: Judged) -> Examples | None:
    """Add the rated entries that have a likely tag to the examples, as partly reviewed ones.

    They train a model, whose calibration and thresholds are still chosen on the curator's tags. The other
    entries are left out, because a method learns from those on topic, and the relevance stage allows for
    the rest. Returns None if there is nothing to add.

    Args:
        examples: What the curator's tags and decisions say.
        entries: Entries that are not among the examples.
        rows: Their positions in the corpus.
        judged: Their ratings.
    """
    probabilities = values_at(judged.probabilities, judged.ratings)
    rated: Tags = with_values(judged.ratings, np.ones(len(probabilities), bool))
    yes, no = (
        keep(rated, probabilities >= PSEUDO_LABEL_THRESHOLD),
        keep(rated, probabilities < PSEUDO_LABEL_THRESHOLD),
    )
    taught = np.flatnonzero(np.diff(yes.indptr))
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
        untagged=_sample_without(examples.untagged, rows[taught]),
        **vars(pairs),
    )


def with_method_of(taught: FitResult, pipeline: Pipeline) -> Pipeline:
    """Return `pipeline` with the method and calibration of `taught`, but with its own relevance stage."""
    own, thresholds = taught.for_tagged, pipeline.thresholds
    if taught.target_precision is not None and own.thresholds.overall > thresholds.overall:
        thresholds = own.thresholds
    return replace(pipeline, method=own.method, calibration=own.calibration, thresholds=thresholds)


def _sample_without(sample: UntaggedSample | None, rows: Ints) -> UntaggedSample | None:
    if sample is None or not len(kept := np.flatnonzero(~np.isin(sample.rows, rows))):
        return None
    return UntaggedSample(sample.entries.select(kept), sample.rows[kept], sample.population - len(rows))
