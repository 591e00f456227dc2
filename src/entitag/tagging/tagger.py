"""The tagger: an embedder, a method, a calibration and thresholds, fitted together."""

import warnings
from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from entitag.arrays import Floats, Ints
from entitag.cores import one_blas_thread
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.plugins import resolve_embedder
from entitag.errors import EntitagError, InputError, ModelFileError
from entitag.files import StrPath
from entitag.scoring.entries import Entries, Examples, Seed
from entitag.scoring.matrix import Scores, best_first, is_tag, keep, stack, tag_matrix, with_values
from entitag.scoring.method import Method
from entitag.scoring.registry import get_method
from entitag.tagging import audit
from entitag.tagging.calibration import Calibration
from entitag.tagging.evidence import Witnesses
from entitag.tagging.inputs import TagLists, Texts, as_corpus
from entitag.tagging.model_file import read_model, write_model
from entitag.tagging.recorded_embedder import RecordedEmbedder
from entitag.tagging.suggestion import Suggestion
from entitag.tagging.thresholds import Thresholds, check_share, choose_thresholds
from entitag.words.languages import language_name

_SAVED = (
    "method", "language", "per_entity_thresholds", "target_precision", "random_state",
    "vocabulary_", "method_", "calibration_", "thresholds_", "witnesses_",
)  # fmt: skip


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
        return self.witnesses_.suggestions(entries, tags, "new")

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
        missing = self._passing(audit.absent_tags(examples, held_out), threshold)
        found = self.witnesses_.suggestions(examples.entries, missing, "missing")
        if doubtful:
            accepted = corpus.select(tagged).accepted or [[]] * len(tagged)
            doubts = audit.doubtful_tags(examples, held_out, tag_matrix(accepted, self.vocabulary_.names))
            wrong = self.witnesses_.suggestions(examples.entries, doubts, "doubtful")
            found = [first + second for first, second in zip(found, wrong, strict=True)]
        untagged = np.setdiff1d(np.arange(len(corpus)), tagged)
        found += self.suggest(corpus.select(untagged), threshold)
        return [found[place] for place in np.argsort(np.concatenate([tagged, untagged]))]

    def save(self, path: StrPath) -> None:
        """Write the model to one file, atomically. It holds no pickle, no key and no entry's text."""
        self._check_fitted()
        record = None if self.embedder_ is None else RecordedEmbedder.of(self.embedder_)
        saved = {name: getattr(self, name) for name in _SAVED}
        if isinstance(self.random_state, np.random.RandomState):
            saved["random_state"] = None
        write_model(path, {"embedder": record, **saved})

    @classmethod
    def load(cls, path: StrPath, embedder: str | Embedder | None = None) -> Self:
        """Read a saved model. No code is run from the file.

        Args:
            path: The model file.
            embedder: Needed for a model that was fitted with a hosted embedder (name its provider), with
                precomputed vectors (give the new entries') or with an `Embedder` that is no plugin.
        """
        saved, tagger = read_model(path), cls()
        if not isinstance(saved, dict) or set(saved) != {"embedder", *_SAVED}:
            raise ModelFileError(f"{path} is damaged, or is not an entitag model.")
        record = saved.pop("embedder")
        tagger.__dict__.update(saved, vocabulary=saved["vocabulary_"])
        tagger.embedder_ = None if record is None else record.restore(embedder)
        tagger.embedder = tagger.embedder_ or "none"
        return tagger

    @property
    def classes_(self) -> np.ndarray:
        self._check_fitted()
        return np.array(self.vocabulary_.names, dtype=object)

    @property
    def threshold_(self) -> float:
        self._check_fitted()
        return self.thresholds_.overall

    def __sklearn_is_fitted__(self) -> bool:
        return "thresholds_" in vars(self)

    @one_blas_thread()
    def _fit(self, corpus: Corpus, every_row: bool) -> tuple[Examples, Ints, Scores]:
        """Fit, and give the examples, their positions in the corpus, and their held-out probabilities."""
        check_share("target_precision", self.target_precision)
        method, language = get_method(self.method), language_name(self.language)
        embedder = resolve_embedder(self.embedder, language) if method.uses_vectors else None
        examples, rows = Examples.from_corpus(corpus, embedder, self.vocabulary, language, self.random_state)
        examples = examples.with_trained_embedder()

        held_rows, held_out = method.fit_held_out(examples, every_row=every_row)
        complete = examples.complete[held_rows]
        scores, truth = held_out[complete], examples.tags[held_rows[complete]]
        calibration = Calibration.identity() if method.gives_probabilities else Calibration.fit(scores, truth)
        cuts = method.cuts(scores)
        thresholds = choose_thresholds(
            with_values(scores, calibration(scores.data)),
            truth,
            per_entity=self.per_entity_thresholds,
            target_precision=self.target_precision,
            cuts=None if cuts is None else calibration(cuts),
            probabilities=True,
        )
        if thresholds.overall == np.inf:
            warnings.warn(f"No threshold reaches a precision of {self.target_precision}.", stacklevel=4)
        self.witnesses_ = Witnesses(examples, method)
        self.embedder_, self.vocabulary_, self.method_ = (
            examples.entries.embedder,
            examples.vocabulary,
            method,
        )
        self.calibration_, self.thresholds_ = calibration, thresholds
        return examples, rows, with_values(held_out, calibration(held_out.data))

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("This Tagger is not fitted yet. Call fit, or use Tagger.load.")

    def _entries(self, texts: Texts) -> tuple[Entries, Corpus]:
        self._check_fitted()
        corpus = as_corpus(texts)
        return Entries(corpus.texts, self.embedder_, corpus.ids if corpus is texts else None), corpus

    @one_blas_thread()
    def _probabilities(self, entries: Entries) -> Scores:
        scores = self.method_.score(entries) if len(entries) else stack([], len(self.vocabulary_))
        return with_values(scores, self.calibration_(scores.data))

    def _tags(self, texts: Texts, threshold: float | None) -> tuple[Entries, Scores]:
        check_share("threshold", threshold)
        entries, corpus = self._entries(texts)
        tags = self._passing(self._probabilities(entries), threshold)
        if corpus.rejected is not None:
            tags = keep(tags, ~is_tag(tags, tag_matrix(corpus.rejected, self.vocabulary_.names)))
        return entries, tags

    def _passing(self, scores: Scores, threshold: float | None) -> Scores:
        return (self.thresholds_ if threshold is None else Thresholds(threshold)).passing(scores)
