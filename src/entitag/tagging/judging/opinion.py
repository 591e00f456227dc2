"""A judge's second opinion on a whole corpus, as a `Tagger` uses it."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from entitag._util.arrays import Ints
from entitag.corpus.corpus import Corpus
from entitag.judges.run import JudgeRun
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import from_pairs, pair_rows
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.calibration import Correction
from entitag.tagging.judging.consultation import Consultation, Judged, stable_sample
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.judging.questions import sent_text
from entitag.tagging.judging.teaching import with_method_of, with_ratings
from entitag.tagging.pipeline import FitResult, Pipeline, Trainer

log = logging.getLogger(__name__)

#: The entries to rate are chosen from a pool of this many, or of ten times the limit if that is more. The
#: pool is bounded because the model must score each of its entries an extra time.
SMALLEST_POOL, POOL_PER_RATED = 20_000, 10


@dataclass(frozen=True)
class SecondOpinion:
    """A judge's ratings of the untagged and partly reviewed entries, and the model refitted with them.

    Attributes:
        judged: The ratings, with a row for each entry of the corpus. Decided pairs are left out.
        pipeline: The model for the entries that are not rated.
        judgement: The summary for the user.
    """

    judged: Judged
    pipeline: Pipeline
    judgement: Judgement

    @classmethod
    def of(
        cls, run: JudgeRun, trainer: Trainer, fitted: FitResult, corpus: Corpus, example_rows: Ints
    ) -> SecondOpinion | None:
        """Have the judge rate a corpus, and refit the model. Return None if no entry is untagged."""
        examples, pipeline = fitted.examples, fitted.for_untagged
        if not len(rows := _open_rows(run, fitted, corpus, example_rows)):
            log.warning(f"{run.judge.name} was not asked, since no entry is untagged.")
            return None
        consultation = Consultation(run, fitted, run.limit)
        entries = Entries.of(corpus, rows, examples.entries.embedder)
        known = KnownPairs.of(corpus.select(rows).without_automatic(), examples.vocabulary.names)
        judged = consultation.rate(entries, known.without_stated(pipeline.score(entries)))
        judged = Judged(*map(known.without_stated, judged))
        untagged = np.flatnonzero(~np.isin(rows, example_rows))
        if taught := with_ratings(
            examples, entries.select(untagged), rows[untagged], judged.select(untagged)
        ):
            refitted = trainer.fit(taught)
            # Where some entries seemed off topic, the ratings may have shown them to be about new subjects.
            has_topic = pipeline.relevance is not None and pipeline.relevance.topic is not None
            pipeline = refitted.for_untagged if has_topic else with_method_of(refitted, pipeline)
        if trainer.target_precision is not None:
            thresholds = pipeline.thresholds.raised_to(trainer.target_precision, judged.probabilities)
            pipeline = replace(pipeline, thresholds=thresholds)
        shape, judgement = (len(corpus), len(examples.vocabulary)), consultation.judgement
        whole = (from_pairs(rows[pair_rows(part)], part.indices, part.data, shape) for part in judged)
        log.log(logging.WARNING if judgement.needs_attention else logging.INFO, str(judgement))
        return cls(Judged(*whole), pipeline, judgement)

    def corrected_as(self, pipeline: Pipeline) -> Judged:
        """Return `judged`, with the probabilities corrected as spot checks have corrected `pipeline`."""
        ratings, probabilities = self.judged
        if pipeline.correction is None or pipeline.correction is self.pipeline.correction:
            return self.judged
        earlier = self.pipeline.correction or Correction(1.0, 0.0)
        return Judged(ratings, earlier.inverse().followed_by(pipeline.correction)(probabilities))


def _open_rows(run: JudgeRun, fitted: FitResult, corpus: Corpus, example_rows: Ints) -> Ints:
    """Return the positions of the untagged and partly reviewed entries, or of a sample if they are many."""
    closed = [*example_rows[fitted.examples.complete], *corpus.crowded()]
    rows = np.setdiff1d(np.arange(len(corpus)), closed)
    if (embedder := fitted.examples.entries.embedder) is not None:
        rows = rows[np.array([embedder.covers(corpus.ids[row]) for row in rows], bool)]
    texts = [sent_text(corpus.texts[row]) for row in rows]
    size = max(SMALLEST_POOL, POOL_PER_RATED * run.limit)
    return np.sort(rows[stable_sample(texts, np.array(run.are_cached(texts), bool), size)])
