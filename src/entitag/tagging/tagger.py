"""The tagger: an embedder, a method, a calibration and thresholds, fitted together."""

import logging
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

from entitag._util.arrays import Floats, Ints
from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.corpus.naming import EntityNames, with_one_spelling
from entitag.corpus.relabelling import Relabelled
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.embedding.embedder import Embedder
from entitag.errors import EntitagError, InputError
from entitag.judges.judge import Judge
from entitag.judges.lookup import judge_run
from entitag.judges.run import JUDGE_LIMIT, JudgeRun
from entitag.methods.registry import get_method, method_names
from entitag.scoring.entries import Entries, Seed, UntaggedSample
from entitag.scoring.matrix import Scores, best_first, tag_matrix
from entitag.scoring.method import Method
from entitag.scoring.pairs import KnownPairs
from entitag.storage.mapping import MappedFile
from entitag.storage.model_file import read_model, write_model
from entitag.tagging.checks import CheckedSuggestions
from entitag.tagging.fit_cache import FitCache
from entitag.tagging.fitting import Fitting, assess, best, check_choice, judge_ratings
from entitag.tagging.inputs import TagListing, TagLists, Texts, as_corpus, indicator_names, warn_if_unnamed
from entitag.tagging.judging.consultation import Judged
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.judging.notice import announce_fit
from entitag.tagging.outlook import Outlook
from entitag.tagging.pipeline import Assessment, Trainer
from entitag.tagging.recorded_embedder import RecordedEmbedder
from entitag.tagging.saved_tagger import SavedTagger
from entitag.tagging.scored_pairs import ScoredPairs
from entitag.tagging.scorers import scorer
from entitag.tagging.suggestion import EntrySuggestions, SuggestionTable, with_kinds
from entitag.tagging.text_inputs import TextInputs
from entitag.tagging.thresholds import Thresholds

log = logging.getLogger(__name__)

UNCHECKED = (
    "No entry is tagged, so the probabilities come from the names alone. They are unchecked until you have "
    "reviewed some entries."
)


class UnfittedError(EntitagError, NotFittedError):
    """A tagger was used before it was fitted."""


class Tagger(BaseEstimator):
    """Learns from tagged entries, and tags others. It follows scikit-learn's conventions.

    Wherever it takes texts, it takes a list, an array, a column, a data frame or a `Corpus`.

    Args:
        embedder: "provider", "provider:model", an `Embedder`, or "none" for words alone.
        method: A method's name, or a `Method`.
        vocabulary: Names or a `Vocabulary`. Its entities need no tagged entry. The tags are added to it.
        random_state: Seeds everything random in fitting.
        language: The language of the texts, such as "german" or "de"; several, as in "fi,sv,en"; or "auto" to
            detect them. It picks the rules for words and, outside English, a multilingual local model.
        label_language: Name the entities by their labels in this language, if the vocabulary has several. A
            fitted or loaded tagger follows a change of it at once.
        per_entity_thresholds: Let each entity have its own threshold, where that clearly helps.
        target_precision: Choose the threshold so that this share of the tags is right, not for the best F1.
        judge: "provider:model" or a `Judge`, to rate entries while fitting. Its ratings teach the model, and
            are blended into the probabilities of `fit_suggest`. The fitted model never calls it.
        judge_limit: The most entries to send to the judge in one fit.

    Attributes:
        classes_: The entity of each column of `predict_proba`. After `fit` on a matrix of 0 and 1, these are
            that matrix's columns, in its order.
        vocabulary_: The entities, with their aliases, descriptions, types and URIs.
        method_: The fitted method.
        languages_: The tags of the languages that were named or found, such as `["fi", "sv"]`.
        outlook_: What to expect for the untagged entries that `fit` was given; None without any, or after
            `load`.
        unchecked_: Whether no entry was tagged, so that nothing has checked the probabilities.
        judgement_: What the judge was asked and what came of it, or None.
        indicator_names_: The columns of the matrix that `fit` was given as tags, if it was.
        text_inputs_: Which parts of an entry the model reads.
        threshold_: The probability from which an entity is a tag.
    """

    indicator_names_: list[str] | None
    _vocabulary: Vocabulary
    judgement_: Judgement | None
    outlook_: Outlook | None
    _file: MappedFile | None = None
    _judged: Judged | None = None

    def __init__(
        self,
        embedder: str | Embedder = "local",
        method: str | Method = "learned",
        vocabulary: Vocabulary | Iterable[str] | None = None,
        random_state: Seed = 0,
        *,
        language: str = "auto",
        label_language: str | None = None,
        per_entity_thresholds: bool = False,
        target_precision: float | None = None,
        judge: str | Judge | JudgeRun | None = None,
        judge_limit: int = JUDGE_LIMIT,
    ) -> None:
        self.embedder = embedder
        self.method = method
        self.vocabulary = vocabulary
        self.random_state = random_state
        self.language = language
        self.label_language = label_language
        self.per_entity_thresholds = per_entity_thresholds
        self.target_precision = target_precision
        self.judge = judge
        self.judge_limit = judge_limit

    def fit(
        self,
        texts: Texts,
        tags: TagLists | None = None,
        *,
        ids: Iterable[object] | None = None,
        checks: CheckedSuggestions | None = None,
        cache_as: str | None = None,
    ) -> Self:
        """Learn from all that is known, and choose the threshold from out-of-fold scores.

        Pass the untagged entries too. They are never negative examples, but they show how words are used,
        and how much of the collection is about nothing in the vocabulary.

        Args:
            texts: The texts, or a `Corpus` or data frame, which brings its tags, ids and review decisions.
            tags: A list of names for each text. Untagged entries have none. With a vocabulary, it can be left
                out. A matrix of 0 and 1 has a column for each entity of the vocabulary, unless it is a data
                frame, and `predict` and `predict_proba` then give the same columns.
            ids: What the evidence calls each entry. By default, its position.
            checks: The answers of spot checks, which correct the probabilities.
            cache_as: A name for the collection. With one, a large model is kept in the cache, and is read
                from there for as long as nothing that it depends on changes. A `Collection` gives its path.
        """
        by_id = isinstance(self.embedder, Embedder) and not self.embedder.embeds_any_text
        if by_id and ids is None and not isinstance(texts, Corpus) and not hasattr(texts, "columns"):
            raise InputError(f"{self.embedder!r} finds vectors by id, so pass a Corpus, or the ids.")
        listed = as_vocabulary(self.vocabulary)
        warn_if_unnamed(tags, listed.names)
        self._fit(self._relabelled(as_corpus(texts, tags, ids, listed)), checks, cache_as, every_row=False)
        if (names := indicator_names(tags, listed.names)) is not None:
            self.indicator_names_ = list(map(Relabelled.of(listed, self.label_language).name, names))
        return self

    def predict(self, texts: Texts) -> list[list[str]]:
        """Each entry's tags, best first. After `fit` on a matrix of 0 and 1, such a matrix."""
        tags = TagListing([name for name, _ in ranked] for ranked in self.rank(texts))
        if self.indicator_names_ is None:
            return tags
        return self._by_class(tag_matrix(tags, self.vocabulary_.names)).toarray().astype(int)

    def score(self, texts: Texts, tags: TagLists | None = None) -> float:
        """The Tag F1 on those of these entries that are tagged. `entitag.scorer` gives other metrics."""
        self._check_fitted()
        return scorer("tag_f1")(self, texts, tags)

    def rank(
        self, texts: Texts, threshold: float | None = None, limit: int | None = None
    ) -> list[list[tuple[str, float]]]:
        """Each entry's tags with their probabilities, best first: `suggest` without the evidence."""
        tags, _ = self._tags(*self._entries(texts), threshold, limit)
        entities, columns, values = self.vocabulary_.entities, tags.indices.tolist(), tags.data.tolist()
        return [[(entities[columns[at]].name, values[at]) for at in row] for row in best_first(tags)]

    def predict_proba(self, texts: Texts) -> Floats:
        """A dense array of probabilities, entries by `classes_`. An entity that was no candidate has 0."""
        return self.scores(texts).toarray()

    def scores(self, texts: Texts) -> Scores:
        """The probabilities of `predict_proba` as a sparse array."""
        return self._by_class(self._assess(self._entries(texts)[0]).scores)

    def on_topic(self, texts: Texts) -> Floats:
        """Each entry's chance of being about anything in the vocabulary.

        Under 0.5, it looks unlike the tagged ones.
        """
        return self._assess(self._entries(texts)[0]).on_topic

    def languages_of(self, texts: Texts) -> list[str]:
        """The one of `languages_` that each entry is read in."""
        entries, _ = self._entries(texts)
        return list(map(self.example_index_.kernel.reader.languages.assign, entries.texts))

    def suggest(
        self, texts: Texts, threshold: float | None = None, limit: int | None = None
    ) -> SuggestionTable:
        """Each entry's suggestions with their evidence, best first. None was rejected in review.

        If the entries bring tags, a suggestion for a tagged entry has the kind `existing` or `missing`.

        Args:
            texts: The entries.
            threshold: The lowest probability to list, in place of the threshold that `fit` chose.
            limit: The most suggestions for one entry.
        """
        entries, corpus = self._entries(texts)
        tags, on_topic = self._tags(entries, corpus, threshold, limit)
        found, left_out = (
            self.example_index_.suggestions(entries, tags, "new", self.vocabulary_),
            self.vocabulary_.left_out,
        )
        found = [with_kinds(own, known, left_out) for own, known in zip(found, corpus.known(), strict=True)]
        return SuggestionTable(
            map(EntrySuggestions, found, on_topic.tolist(), corpus.texts, corpus.tags, strict=True)
        )

    def fit_suggest(
        self,
        corpus: Texts,
        threshold: float | None = None,
        doubtful: bool = False,
        limit: int | None = None,
        *,
        checks: CheckedSuggestions | None = None,
        cache_as: str | None = None,
    ) -> SuggestionTable:
        """Fit on a corpus, and suggest for all of it: tags for untagged entries, missing ones for the rest.

        A tagged entry is scored out of fold, and in the light of the tags that it has. An entry that is
        marked complete gets no further tag.

        Args:
            corpus: The partly tagged collection.
            threshold: The lowest probability to list, in place of the threshold that fitting chose.
            doubtful: Also list existing tags that look wrong.
            limit: The most new or missing tags for one entry.
            checks: As for `fit`.
            cache_as: As for `fit`. The suggestions are kept too.
        """
        check_choice(threshold, limit)
        fitting = self._fit(self._training_corpus(corpus), checks, cache_as, every_row=True)
        return fitting.suggestions(threshold, doubtful, limit)

    def fit_candidates(
        self,
        corpus: Corpus,
        threshold: float | None = None,
        doubtful: bool = False,
        limit: int | None = None,
        *,
        checks: CheckedSuggestions | None = None,
        cache_as: str | None = None,
    ) -> list[ScoredPairs]:
        """Fit and suggest as `fit_suggest` does, but return sparse matrices and look for no evidence."""
        check_choice(threshold, limit)
        fitting = self._fit(self._training_corpus(corpus), checks, cache_as, every_row=True)
        return fitting.candidates(threshold, doubtful, limit)

    def judge_ratings(self, rows: Ints, pairs: Scores) -> Floats:
        """The judge's rating of each pair that `fit_candidates` gave for these rows; NaN for none."""
        return judge_ratings(self._judged, rows, pairs)

    def fit_sample(
        self, corpus: Corpus, *, checks: CheckedSuggestions | None = None
    ) -> UntaggedSample | None:
        """Fit as `fit_suggest` does, and return the sample of untagged entries that was learned from."""
        return self._fit(self._training_corpus(corpus), checks, None, every_row=True).examples.untagged

    def _training_corpus(self, corpus: Texts) -> Corpus:
        return self._relabelled(with_one_spelling(as_corpus(corpus), as_vocabulary(self.vocabulary)))

    def _relabelled(self, corpus: Corpus) -> Corpus:
        listed = as_vocabulary(self.vocabulary)
        return Relabelled.of(listed, self.label_language).corpus(corpus, listed)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model to one file, atomically. It holds no pickle, no key and no entry's text.

        A file that is not entitag's own untouched output is replaced only with `force`.
        """
        self._check_fitted()
        saved = SavedTagger(
            embedder=None if self.embedder_ is None else RecordedEmbedder.of(self.embedder_),
            method=clone(self.method) if isinstance(self.method, Method) else self.method,
            vocabulary=self._vocabulary,
            random_state=None if isinstance(self.random_state, np.random.RandomState) else self.random_state,
            language=self.language if isinstance(self.language, str) else ",".join(self.languages_),
            label_language=self.label_language,
            per_entity_thresholds=bool(self.per_entity_thresholds),
            target_precision=self.target_precision,
            pipeline=self.pipeline_,
            example_index=self.example_index_,
            indicator_names=self.indicator_names_,
            text_inputs=self.text_inputs_,
        )
        write_model(path, saved, force)

    @classmethod
    def load(cls, path: StrPath, embedder: str | Embedder | None = None, *, mapped: bool = True) -> Self:
        """Read a saved model. No code is run from the file.

        Args:
            path: The model file.
            embedder: Needed for a model that was fitted with a hosted embedder (name its provider), with
                precomputed vectors (give the new entries') or with an `Embedder` that is no plugin.
            mapped: Leave a large model's arrays in the file, where processes share them. The file may then be
                replaced, as `save` does, but not written into.
        """
        method_names()  # loads the methods and plugins, so that their classes are known
        saved, file = read_model(path, SavedTagger, mapped)
        restored = None if saved.embedder is None else saved.embedder.restore(embedder)
        tagger = cls(
            restored or "none",
            saved.method,
            saved.vocabulary,
            saved.random_state,
            language=saved.language,
            label_language=saved.label_language,
            per_entity_thresholds=saved.per_entity_thresholds,
            target_precision=saved.target_precision,
        )
        tagger.embedder_, tagger._vocabulary = restored, saved.vocabulary
        tagger.pipeline_, tagger.example_index_ = saved.pipeline, saved.example_index
        tagger.outlook_, tagger.indicator_names_ = None, saved.indicator_names
        tagger.text_inputs_, tagger._file, tagger.judgement_ = saved.text_inputs, file, None
        return tagger

    @property
    def classes_(self) -> np.ndarray:
        self._check_fitted()
        if self.indicator_names_ is None:
            return np.array(self.vocabulary_.names, dtype=object)
        names = map(EntityNames.of(self._vocabulary), self.indicator_names_)
        return np.array(
            [*map(Relabelled.of(self._vocabulary, self.label_language).name, names)], dtype=object
        )

    @property
    def vocabulary_(self) -> Vocabulary:
        if not self.__sklearn_is_fitted__():
            self._check_fitted()
        return Relabelled.of(self._vocabulary, self.label_language).vocabulary

    @property
    def languages_(self) -> list[str]:
        self._check_fitted()
        return list(self.example_index_.kernel.reader.languages.tags)

    @property
    def unchecked_(self) -> bool:
        self._check_fitted()
        return not self.example_index_.by_entity.nnz

    @property
    def threshold_(self) -> float:
        self._check_fitted()
        return self.pipeline_.thresholds.overall

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "pipeline_" in vars(self)

    def _fit(
        self, corpus: Corpus, checks: CheckedSuggestions | None, cache_as: str | None, every_row: bool
    ) -> Fitting:
        """Fit, and return the fit, which can go on to suggest for the corpus.

        All warnings and notes arise here, outside what is cached, so a cached fit gives them too.
        """
        method = get_method(self.method)
        trainer = Trainer(method, self.per_entity_thresholds, self.target_precision)
        listed = Relabelled.of(as_vocabulary(self.vocabulary), self.label_language).vocabulary
        run = None if self.judge is None else judge_run(self.judge, self.judge_limit)
        if run:
            announce_fit(run, corpus, listed)
        examples, rows = trainer.examples(corpus, self.embedder, listed, self.language, self.random_state)
        name = examples.entries.embedder.name if examples.entries.embedder else "words alone"
        log.info(
            "Fitting %s on %d entries and %d entities, with %s.",
            method.name,
            len(examples),
            len(examples.vocabulary),
            name,
        )
        # A judge may rate more entries in each run, and without a fixed seed each fit is meant to differ.
        is_repeatable = run is None and isinstance(self.random_state, Integral)
        cache = FitCache()
        if cache_as is not None and is_repeatable:
            cache = FitCache.of(cache_as, corpus, trainer, examples, checks)
        fitting = Fitting(corpus, trainer, examples, rows, checks, run, every_row, cache)
        model, pipeline = fitting.model, fitting.model.pipeline
        if pipeline.thresholds.overall == np.inf:
            warnings.warn(f"No threshold reaches a precision of {self.target_precision}.", stacklevel=3)
        if not examples.tags.nnz:
            warnings.warn(UNCHECKED, stacklevel=3)
        log.info("Chose the threshold %.3f.", pipeline.thresholds.overall)
        self.indicator_names_ = self._file = None
        self.judgement_, self._judged = model.judgement, model.judged
        self.text_inputs_, self.example_index_ = TextInputs.of(corpus.texts), model.example_index
        self.embedder_, self._vocabulary = examples.entries.embedder, examples.vocabulary
        self.pipeline_, self.outlook_ = pipeline, model.outlook
        return fitting

    @property
    def method_(self) -> Method:
        self._check_fitted()
        return self.pipeline_.method

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("This Tagger is not fitted yet. Call fit, or use Tagger.load.")
        if self._file:
            self._file.check()

    def _entries(self, texts: Texts) -> tuple[Entries, Corpus]:
        """The entries to score, and the same as a corpus whose tags are spelled as in the model."""
        self._check_fitted()
        corpus = as_corpus(texts, context_columns=self.text_inputs_.context_columns)
        ids = corpus.ids if corpus is texts or hasattr(texts, "columns") else None
        if any(corpus.tags) or any(corpus.rejected or ()):
            corpus = with_one_spelling(corpus, self.vocabulary_)
        corpus = replace(corpus, texts=self.text_inputs_.as_fitted(corpus.texts))
        return Entries(corpus.texts, self.embedder_, ids), corpus

    def _by_class(self, by_entity: Scores) -> Scores:
        """Rearrange a matrix with a column per entity of the vocabulary into the columns of `classes_`."""
        if self.indicator_names_ is None:
            return by_entity
        selection = tag_matrix([[name] for name in self.classes_], self.vocabulary_.names)
        return (by_entity @ selection.T.tocsr()).sorted_indices()

    def _assess(self, entries: Entries) -> Assessment:
        return assess(self.pipeline_, entries, len(self.vocabulary_))

    def _tags(
        self, entries: Entries, corpus: Corpus, threshold: float | None, limit: int | None
    ) -> Assessment:
        check_choice(threshold, limit)
        scores, on_topic = self._assess(entries)
        if corpus.rejected is not None:
            scores = KnownPairs.of(corpus, self.vocabulary_.names).without_rejected(scores)
        thresholds = self.pipeline_.thresholds if threshold is None else Thresholds(threshold)
        return Assessment(best(thresholds.passing(scores), limit), on_topic)
