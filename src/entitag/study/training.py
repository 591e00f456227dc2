"""Fitting a method on a whole corpus, with its own scores and threshold and no calibration."""

from collections.abc import Iterable
from typing import NamedTuple

from entitag.arrays import Ints
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.plugins import resolve_embedder
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import Scores
from entitag.scoring.method import Method
from entitag.scoring.registry import get_method
from entitag.tagging.thresholds import choose_thresholds
from entitag.words.languages import language_name


class Trained(NamedTuple):
    """A fitted method. `rows` are its examples' places in the corpus; `held_out` scores them out of fold."""

    method: Method
    examples: Examples
    rows: Ints
    held_out: Scores
    threshold: float


def train(
    corpus: Corpus,
    embedder: str | Embedder,
    method: str | Method,
    *,
    vocabulary: Vocabulary | Iterable[str] | None,
    language: str,
    as_published: bool,
    random_state: int,
    every_row: bool,
) -> Trained:
    """Fit on all tagged entries, and choose the threshold from out-of-fold scores."""
    language = language_name(language)
    fresh = get_method(method, as_published=as_published)
    chosen = resolve_embedder(embedder, language) if fresh.uses_vectors else None
    examples, rows = Examples.from_corpus(corpus, chosen, vocabulary, language, random_state)
    examples = examples.with_trained_embedder()
    scored, scores = fresh.fit_held_out(examples, every_row=every_row)
    complete = examples.complete[scored]
    thresholds = choose_thresholds(
        scores[complete],
        examples.tags[scored][complete],
        cuts=fresh.cuts(scores),
        probabilities=fresh.gives_probabilities,
    )
    return Trained(fresh, examples, rows, scores, thresholds.overall)
