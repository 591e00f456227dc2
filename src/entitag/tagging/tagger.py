"""The tagger: an embedder, a method, a calibration and thresholds, fitted together."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

from entitag.arrays import Floats, Ints
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.errors import EntitagError, InputError
from entitag.files import StrPath
from entitag.methods.registry import get_method
from entitag.scoring.entries import Entries, Examples, Seed
from entitag.scoring.matrix import Scores, best_first, stack, tag_matrix
from entitag.scoring.method import Method
from entitag.scoring.pairs import KnownPairs
from entitag.storable import model_part
from entitag.storage.model_file import read_model, write_model
from entitag.tagging import missing_tags
from entitag.tagging.example_index import ExampleIndex
from entitag.tagging.inputs import TagLists, Texts, as_corpus
from entitag.tagging.pipeline import Pipeline, Recipe
from entitag.tagging.recorded_embedder import RecordedEmbedder
from entitag.tagging.suggestion import Suggestion
from entitag.tagging.thresholds import Thresholds, check_share


@model_part("tagger")
@dataclass(frozen=True)
class SavedTagger:
    """What a model file holds: a tagger's settings, and what it learned."""

    embedder: RecordedEmbedder | None
    method: str | Method
    vocabulary: Vocabulary
    random_state: int | None
    language: str
    per_entity_thresholds: bool
    target_precision: float | None
    pipeline: Pipeline
    example_index: ExampleIndex


class UnfittedError(EntitagError, NotFittedError):
    """A tagger was used before it was fitted."""


class Tagger(BaseEstimator):
    """Learns from tagged entries, and tags others. It follows scikit-learn's conventions.

    Wherever it takes texts, it takes a list, an array, a pandas column or a `Corpus`.

    Args:
        embedder: "provider", "provider:model", an `Embedder`, or "none" for words alone.
        method: A method's name, or a `Method`.
        vocabulary: Names or a `Vocabulary`. Its entities need no tagged entry. The tags are added to it.
        random_state: Seeds everything random in fitting.
        language: Picks the stemmer and, outside English, a multilingual local model.
        per_entity_thresholds: Let each entity have its own threshold, where that clearly helps.
        target_precision: Choose the threshold so that this share of the tags is right, not for the best F1.

    Attributes:
        classes_: The entities' names, in column order.
        vocabulary_: The entities, with their aliases, descriptions, types and URIs.
        method_: The fitted method.
        threshold_: The probability from which an entity is a tag.
    """

    def __init__(
        self,
        embedder: str | Embedder = "local",
        method: str | Method = "learned",
        vocabulary: Vocabulary | Iterable[str] | None = None,
        random_state: Seed = 0,
        *,
        language: str = "english",
        per_entity_thresholds: bool = False,
        target_precision: float | None = None,
    ) -> None:
        self.embedder = embedder
        self.method = method
        self.vocabulary = vocabulary
        self.random_state = random_state
        self.language = language
        self.per_entity_thresholds = per_entity_thresholds
        self.target_precision = target_precision

    def fit(self, texts: Texts, tags: TagLists | None = None, *, ids: Iterable[object] | None = None) -> Self:
        """Learn from all tagged entries, and choose the threshold from out-of-fold scores.

        Args:
            texts: The texts, or a `Corpus`, which brings its tags, ids and review decisions.
            tags: A list of names for each text. Entries with none are left out.
            ids: What the evidence calls each entry. By default, its position.
        """
        by_id = isinstance(self.embedder, Embedder) and not self.embedder.embeds_any_text
        if by_id and ids is None and not isinstance(texts, Corpus):
            raise InputError(f"{self.embedder!r} finds vectors by id, so pass a Corpus, or the ids.")
        self._fit(as_corpus(texts, tags, ids), every_row=False)
        return self

    def predict(self, texts: Texts) -> list[list[str]]:
        """Each entry's tags, best first."""
        return [[name for name, _ in ranked] for ranked in self.rank(texts)]

    def rank(self, texts: Texts, threshold: float | None = None) -> list[list[tuple[str, float]]]:
        """Each entry's tags with their probabilities, best first: `suggest` without the evidence."""
        _, tags = self._tags(texts, threshold)
        entities, columns, values = self.vocabulary_.entities, tags.indices.tolist(), tags.data.tolist()
        return [[(entities[columns[at]].name, values[at]) for at in row] for row in best_first(tags)]

    def predict_proba(self, texts: Texts) -> Floats:
        """A dense array of probabilities, entries by `classes_`. An entity that was no candidate has 0."""
        return self.scores(texts).toarray()

    def scores(self, texts: Texts) -> Scores:
        """The same probabilities as a sparse array."""
        return self._probabilities(self._entries(texts)[0])

    def suggest(self, texts: Texts, threshold: float | None = None) -> list[list[Suggestion]]:
        """Each entry's suggestions with their evidence, best first. None was rejected in review.

        Args:
            texts: The entries.
            threshold: The lowest probability to list, in place of the threshold that `fit` chose.
        """
        entries, tags = self._tags(texts, threshold)
        return self.example_index_.suggestions(entries, tags, "new")

    def fit_suggest(
        self, corpus: Corpus, threshold: float | None = None, doubtful: bool = False
    ) -> list[list[Suggestion]]:
        """Fit on a corpus, and suggest for all of it: tags for untagged entries, missing ones for the rest.

        A tagged entry is judged out of fold, and in the light of the tags that it has.

        Args:
            corpus: The partly tagged collection.
            threshold: The lowest probability to list, in place of the threshold that fitting chose.
            doubtful: Also list existing tags that look wrong.
        """
        check_share("threshold", threshold)
        corpus = as_corpus(corpus)
        examples, tagged, held_out = self._fit(corpus, every_row=True)
        missing = self._passing(missing_tags.absent_tags(examples, held_out), threshold)
        found = self.example_index_.suggestions(examples.entries, missing, "missing")
        if doubtful:
            accepted = [entry.accepted for entry in corpus.select(tagged).known()]
            doubts = missing_tags.doubtful_tags(
                examples, held_out, tag_matrix(accepted, self.vocabulary_.names)
            )
            wrong = self.example_index_.suggestions(examples.entries, doubts, "doubtful")
            found = [first + second for first, second in zip(found, wrong, strict=True)]
        untagged = np.setdiff1d(np.arange(len(corpus)), tagged)
        found += self.suggest(corpus.select(untagged), threshold)
        return [found[place] for place in np.argsort(np.concatenate([tagged, untagged]))]

    def save(self, path: StrPath) -> None:
        """Write the model to one file, atomically. It holds no pickle, no key and no entry's text."""
        self._check_fitted()
        saved = SavedTagger(
            embedder=None if self.embedder_ is None else RecordedEmbedder.of(self.embedder_),
            method=clone(self.method) if isinstance(self.method, Method) else self.method,
            vocabulary=self.vocabulary_,
            random_state=None if isinstance(self.random_state, np.random.RandomState) else self.random_state,
            language=self.language,
            per_entity_thresholds=bool(self.per_entity_thresholds),
            target_precision=self.target_precision,
            pipeline=self.pipeline_,
            example_index=self.example_index_,
        )
        write_model(path, saved)

    @classmethod
    def load(cls, path: StrPath, embedder: str | Embedder | None = None) -> Self:
        """Read a saved model. No code is run from the file.

        Args:
            path: The model file.
            embedder: Needed for a model that was fitted with a hosted embedder (name its provider), with
                precomputed vectors (give the new entries') or with an `Embedder` that is no plugin.
        """
        saved = read_model(path, SavedTagger)
        restored = None if saved.embedder is None else saved.embedder.restore(embedder)
        tagger = cls(
            restored or "none",
            saved.method,
            saved.vocabulary,
            saved.random_state,
            language=saved.language,
            per_entity_thresholds=saved.per_entity_thresholds,
            target_precision=saved.target_precision,
        )
        tagger.embedder_, tagger.vocabulary_ = restored, saved.vocabulary
        tagger.pipeline_, tagger.example_index_ = saved.pipeline, saved.example_index
        return tagger

    @property
    def classes_(self) -> np.ndarray:
        self._check_fitted()
        return np.array(self.vocabulary_.names, dtype=object)

    @property
    def threshold_(self) -> float:
        self._check_fitted()
        return self.pipeline_.thresholds.overall

    def __sklearn_is_fitted__(self) -> bool:
        return "pipeline_" in vars(self)

    def _fit(self, corpus: Corpus, every_row: bool) -> tuple[Examples, Ints, Scores]:
        """Fit, and give the examples, their positions in the corpus, and their held-out probabilities."""
        method = get_method(self.method)
        recipe = Recipe(method, self.per_entity_thresholds, self.target_precision)
        examples, rows = Examples.for_method(
            method.uses_vectors, corpus, self.embedder, self.vocabulary, self.language, self.random_state
        )
        examples.check_enough()
        pipeline, held_out = recipe.fit(examples, every_row=every_row)
        if pipeline.thresholds.overall == np.inf:
            warnings.warn(f"No threshold reaches a precision of {self.target_precision}.", stacklevel=3)
        self.example_index_ = ExampleIndex.of(examples, method)
        self.embedder_, self.vocabulary_ = examples.entries.embedder, examples.vocabulary
        self.pipeline_ = pipeline
        return examples, rows, held_out.scores

    @property
    def method_(self) -> Method:
        self._check_fitted()
        return self.pipeline_.method

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("This Tagger is not fitted yet. Call fit, or use Tagger.load.")

    def _entries(self, texts: Texts) -> tuple[Entries, Corpus]:
        self._check_fitted()
        corpus = as_corpus(texts)
        return Entries(corpus.texts, self.embedder_, corpus.ids if corpus is texts else None), corpus

    def _probabilities(self, entries: Entries) -> Scores:
        return self.pipeline_.score(entries) if len(entries) else stack([], len(self.vocabulary_))

    def _tags(self, texts: Texts, threshold: float | None) -> tuple[Entries, Scores]:
        check_share("threshold", threshold)
        entries, corpus = self._entries(texts)
        tags = self._passing(self._probabilities(entries), threshold)
        if corpus.rejected is not None:
            tags = KnownPairs.of(corpus, self.vocabulary_.names).without_rejected(tags)
        return entries, tags

    def _passing(self, scores: Scores, threshold: float | None) -> Scores:
        return (self.pipeline_.thresholds if threshold is None else Thresholds(threshold)).passing(scores)
