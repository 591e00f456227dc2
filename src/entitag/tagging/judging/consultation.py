"""Consulting a judge about one fitted model: learning its weight, and having it rate the doubtful entries."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Ints
from entitag.algorithms.kernel import Kernel
from entitag.judges.cache import entity_key, entry_key
from entitag.judges.run import JudgeRun
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import Scores, from_pairs, is_tag, keep, pair_rows, values_at, with_values
from entitag.tagging.judging.blend import RatingBlend, fixed_blend
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.judging.questions import candidates_of, questions_about, sent_text
from entitag.tagging.pipeline import FitResult

#: The judge's weight is learned from tagged entries, which take WEIGHING_SHARE of the limit. ENOUGH_TO_WEIGH
#: of them suffice for the blend's three parameters, and more than MOST_TO_WEIGH hardly change those.
ENOUGH_TO_WEIGH, MOST_TO_WEIGH, WEIGHING_SHARE = 30, 200, 0.2
#: With fewer tagged entries than this, the judge is not weighed, and the fixed blend is used.
FEWEST_TO_WEIGH = 20


class Judged(NamedTuple):
    """A judge's ratings of some entries' candidates, and the probabilities that follow from them.

    Attributes:
        ratings: From 0 to 1. The row of an entry that was not rated is empty.
        probabilities: For a rated entry, the blend where there is a rating, and elsewhere the model's own.
    """

    ratings: Scores
    probabilities: Scores

    @property
    def is_rated(self) -> Bools:
        """Whether each entry was rated."""
        return np.diff(self.ratings.indptr) > 0

    def select(self, rows: Ints) -> Judged:
        """Return the ratings and probabilities of the entries at these positions."""
        return Judged(self.ratings[rows], self.probabilities[rows])

    def in_place_of(self, scores: Scores) -> Scores:
        """Return the model's `scores`, with each rated entry's row replaced by its blended probabilities."""
        return _merged(keep(scores, ~self.is_rated[pair_rows(scores)]), self.probabilities)


def n_to_weigh(n_tagged: int, limit: int) -> int:
    """Return how many tagged entries to have rated in order to learn the judge's weight."""
    wanted = max(min(ENOUGH_TO_WEIGH, (limit + 1) // 2), min(int(WEIGHING_SHARE * limit), MOST_TO_WEIGH))
    return min(wanted, n_tagged) if n_tagged >= FEWEST_TO_WEIGH else 0


def stable_sample(texts: Sequence[str], is_cached: Bools, size: int) -> Ints:
    """Return the positions of all cached texts, and of random other texts until there are `size` in all.

    The order comes from the texts' hashes, so a rerun draws the same sample and finds it in the cache.
    """
    order = np.lexsort((np.array([entry_key(text) for text in texts], bytes), ~is_cached))
    return order[: max(size, int(is_cached.sum()))]


class Consultation:
    """Has a judge rate the candidates of one fitted model, and blends the ratings into its probabilities.

    The constructor already sends questions: it learns the judge's weight from tagged entries, whose tags
    are hidden from both the model and the judge.

    Args:
        run: The judge, and the limit of the whole command.
        fitted: The model. Only its examples are shown to the judge.
        limit: The most entries to use for this model, counting those whose ratings are cached.

    Attributes:
        blend: How ratings change probabilities, or None if the judge was not found to help.
        room: How many more entries may be rated.
        judgement: What has been asked so far, and what came of it.
    """

    def __init__(self, run: JudgeRun, fitted: FitResult, limit: int) -> None:
        self._run, self._fitted, self._asked = run, fitted, set[str]()
        n_tagged = int(fitted.examples.complete.sum())
        self.judgement = Judgement(run.judge.name, unchecked=n_tagged < FEWEST_TO_WEIGH)
        size = n_to_weigh(n_tagged, limit)
        self.room = limit - size
        self.blend = (
            fixed_blend(run.judge.gives_probabilities) if self.judgement.unchecked else self._fit_blend(size)
        )
        self.judgement.weight = self.blend.judge_weight if self.blend else 0.0

    def rate(self, entries: Entries, scores: Scores, size: int | None = None) -> Judged:
        """Have the judge rate entries: first those with cached ratings, then the model's least certain.

        Args:
            entries: Untagged or partly reviewed entries.
            scores: The model's probabilities for them.
            size: The most entries to rate. By default, all that the limit has room for.
        """
        if self.blend is None:
            nothing = keep(scores, np.zeros(scores.nnz, bool))
            return Judged(nothing, nothing)
        size = self.room if size is None else min(size, self.room)
        texts = list(map(sent_text, entries.texts))
        is_cached = np.array(self._run.are_cached(texts), bool)
        uncertainty = np.bincount(pair_rows(scores), scores.data * (1 - scores.data), len(entries))
        order = [row for row in np.lexsort((-uncertainty, ~is_cached)).tolist() if texts[row].strip()]
        chosen = set(list(dict.fromkeys(texts[row] for row in order))[:size])  # copies share one question
        self.room -= len(chosen)
        rows = np.array([row for row in order if is_cached[row] or texts[row] in chosen], int)
        found = self._ratings(entries.select(rows), self._candidates(scores[rows]))
        ratings = from_pairs(rows[pair_rows(found)], found.indices, found.data, scores.shape)
        blended = with_values(ratings, self.blend(values_at(scores, ratings), ratings.data))
        is_rated, has_rating = np.diff(ratings.indptr) > 0, with_values(ratings, np.ones(ratings.nnz, bool))
        own = keep(scores, is_rated[pair_rows(scores)] & ~is_tag(scores, has_rating))
        self.judgement.n_rated += int(is_rated.sum())
        return Judged(ratings, _merged(own, blended))

    def _fit_blend(self, size: int) -> RatingBlend | None:
        """Have `size` tagged entries rated, and fit the blend. Return None if the judge does not help."""
        examples, (held, scores) = self._fitted.examples, self._fitted.held_out
        texts = {
            at: sent_text(examples.entries.texts[held[at]]) for at in np.flatnonzero(examples.complete[held])
        }
        usable = {at: text for at, text in texts.items() if text.strip()}
        is_cached = np.array(self._run.are_cached(usable.values()), bool)
        chosen = np.array(list(usable), int)[stable_sample(list(usable.values()), is_cached, size)]
        rows, scores = held[chosen], scores[chosen]
        candidates = self._candidates(scores)
        # An entity that only the entry itself has brought into the vocabulary would give its tag away.
        candidates = keep(candidates, examples.is_knowable(candidates, rows))
        ratings = self._ratings(examples.entries.select(rows), candidates)
        ratings = keep(ratings, examples.is_knowable(ratings, rows))
        self.judgement.n_weighed = int(np.count_nonzero(np.diff(ratings.indptr)))
        return RatingBlend.fit(values_at(scores, ratings), ratings.data, is_tag(ratings, examples.tags[rows]))

    def _candidates(self, scores: Scores) -> Scores:
        return candidates_of(scores, self._fitted.for_tagged.thresholds.overall, self._fitted.examples)

    def _ratings(self, entries: Entries, candidates: Scores) -> Scores:
        """Ask about the entries in order, and return the ratings, including cached ones of other entities."""
        examples, pipeline, judgement = self._fitted.examples, self._fitted.for_tagged, self.judgement
        rows = np.flatnonzero(np.diff(candidates.indptr))
        kernel = None
        if self._run.judge.reads_examples:
            kernel = Kernel.of(examples, pipeline.method.uses_vectors, pipeline.method.embeds_openings)
        questions = questions_about(entries.select(rows), candidates[rows], examples, kernel)
        tags, names = pipeline.thresholds.passing(candidates[rows]), examples.vocabulary.names
        likely = [
            [] if question.text in self._asked else [names[column] for column in tags.indices[start:end]]
            for question, start, end in zip(questions, tags.indptr, tags.indptr[1:], strict=False)
        ]
        answers = self._run.ask(questions, likely)
        self._asked.update(question.text for question in questions)
        cells = [
            (row, self._columns[key], rating)
            for row, ratings in zip(rows.tolist(), answers.ratings, strict=True)
            for key, rating in (ratings or {}).items()
            if rating is not None and key in self._columns
        ]
        at, columns, values = np.array(cells, float).reshape(-1, 3).T
        n_unasked = answers.ratings.count(None)
        judgement.n_sent += answers.n_sent
        judgement.n_tokens += answers.n_tokens
        judgement.n_unasked += n_unasked
        judgement.n_failed += len(rows) - n_unasked - len(np.unique(at))
        return from_pairs(at.astype(int), columns.astype(int), values, candidates.shape)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {entity_key(entity): column for column, entity in enumerate(self._fitted.examples.vocabulary)}


def _merged(first: Scores, second: Scores) -> Scores:
    """Merge two sparse matrices that store no pair in common."""
    rows = np.append(pair_rows(first), pair_rows(second))
    values = np.append(first.data, second.data.astype(first.dtype))
    return from_pairs(rows, np.append(first.indices, second.indices), values, first.shape)
