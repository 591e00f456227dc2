"""A served model, which Annif calls a project. It is loaded again when its file changes."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from entitag._util.files import file_digest, file_state
from entitag.corpus.labels import as_tag, best_first, is_in_language
from entitag.corpus.languages import first_language
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.cache import without_cache
from entitag.errors import EntitagError, ModelFileError
from entitag.serving.batching import Batcher
from entitag.serving.documents import document_text, metadata_fields
from entitag.serving.learning import Learning, origin_of
from entitag.serving.schema import Json
from entitag.serving.snapshots import load_shared
from entitag.tagging.evidence import as_object
from entitag.tagging.suggestion import EntrySuggestions
from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)


class Query(NamedTuple):
    """One request for suggestions.

    Attributes:
        limit: The most suggestions for each text.
        threshold: The lowest probability to list.
        language: The language of the labels, or empty for the project's own.
    """

    texts: list[str]
    limit: int
    threshold: float
    language: str = ""


class Project:
    """Answers queries with the model in a file, whose stem is the project's id.

    With a corpus, the project also learns, and answers from the refitted model while that is up to date.
    Digests of the files decide which model answers. Their sizes and times only show when to check again.
    """

    def __init__(self, path: Path, corpus: Path | None, embedder: str | None) -> None:
        self.id, self._path, self._embedder = path.stem, path, embedder
        self._loading, self._batcher = threading.Lock(), Batcher(self._answer)
        self._states: list[object] = [file_state(path), None]
        self._answer_from(path, self._digest(path))
        self._own_digest = self._loaded_digest
        self.learning = Learning(path, self.tagger, corpus, embedder, self.follow_files) if corpus else None
        if self.learning:
            self._loading.acquire()
            self._take_over(self._file_states())
            self.follow_files()

    @property
    def language(self) -> str:
        """The code of the language that the model reads, or of the first if it reads several."""
        return self.tagger.languages_[0]

    @property
    def label_language(self) -> str:
        """The language of the labels in an answer to a request that names none."""
        tagger, available = self.tagger, self.tagger.vocabulary_.languages
        if not available:
            return self.language
        wanted = tagger.label_language or first_language(tagger.language)
        return tagger.vocabulary_.once(("shown", wanted), lambda: _language_shown(tagger.vocabulary_, wanted))

    @property
    def label_languages(self) -> list[str]:
        """The languages of the vocabulary's labels, or those of the texts if it declares none."""
        return self.tagger.vocabulary_.languages or sorted(self.tagger.languages_)

    def answers_in(self, language: str) -> bool:
        """Whether a request may name this language: any of the labels or of the texts, in any variety."""
        known = [*self.label_languages, *self.tagger.languages_]
        is_tag = as_tag(language) == language.lower()  # and no name such as `finnish`
        return "mul" in known or (is_tag and any(is_in_language(own, language) for own in known))

    def description(self) -> Json:
        """The project as Annif describes one."""
        vocabulary = {
            "vocab_id": self.id,
            "languages": self.label_languages,
            "size": len(self.tagger.vocabulary_),
            "loaded": True,
        }
        return {
            "project_id": self.id,
            "name": self.id,
            "language": self.language,
            "backend": {"backend_id": "entitag"},
            "vocab": vocabulary,
            "vocab_language": self.label_language,
            "is_trained": True,
            "modification_time": self._modified.isoformat(),
            "metadata_fields": metadata_fields(self.tagger.text_inputs_),
        }

    def text_of(self, document: Json) -> str:
        """The text that the model reads for a document, which may have a text, metadata or both."""
        return document_text(document, self.tagger.text_inputs_)

    def suggest(self, query: Query) -> list[list[Json]]:
        """The results for each text, best first."""
        return self._batcher(query) if query.limit and query.texts else [[] for _ in query.texts]

    def learn(self, documents: Sequence[Json]) -> None:
        """Record documents with their subjects, and refit in the background."""
        assert self.learning is not None
        with_texts = [
            document | {"text": str(text)} if (text := self.text_of(document)) else document
            for document in documents
        ]
        self.learning.teach(with_texts, self.tagger.vocabulary_)
        self.follow_files()

    def follow_files(self) -> None:
        """Start to load a changed model, and to learn new decisions. The old model answers meanwhile."""
        if (states := self._file_states()) != self._states and self._loading.acquire(blocking=False):
            threading.Thread(target=self._take_over, args=[states], daemon=True).start()
        if self.learning:
            self.learning.follow_decisions(self._own_digest)

    def _file_states(self) -> list[object]:
        return [file_state(self._path), self.learning and file_state(self.learning.path)]

    def _take_over(self, states: list[object]) -> None:
        """Switch to the refitted model if it was made from the present model file, and else to that file.

        The caller has acquired `_loading`, which this releases.
        """
        try:
            self._states, own = states, self._digest(self._path)
            path = (
                self.learning.path
                if self.learning and origin_of(self.learning.path)[0] == own
                else self._path
            )
            if (digest := own if path == self._path else self._digest(path)) != self._loaded_digest:
                self._answer_from(path, digest)
                log.info("%s now answers from %s.", self.id, path)
            self._own_digest = own
        except EntitagError as error:
            log.warning("%s keeps its model: %s", self.id, error)
        finally:
            self._loading.release()

    def _answer_from(self, path: Path, digest: str) -> None:
        tagger = load_shared(path, self._embedder)
        with without_cache():  # so that a model which cannot answer fails now, and the first request is quick
            tagger.suggest(tagger.vocabulary_.cards[:1], 0, 1)
        self.tagger, self._loaded_digest = tagger, digest
        self._modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)

    @staticmethod
    def _digest(path: Path) -> str:
        try:
            return file_digest(path)
        except OSError as error:
            raise ModelFileError(f"{path} cannot be read: {error.strerror or error}.") from error

    def _answer(self, queries: Sequence[Query]) -> list[list[list[Json]]]:
        """Score the texts of several queries in one call, and return each query's results for each text."""
        tagger, texts = self.tagger, [text for query in queries for text in query.texts]
        threshold, limit = min(q.threshold for q in queries), max(q.limit for q in queries)
        with without_cache():
            found = iter(tagger.suggest(texts, threshold, limit))
        return [
            [_results(tagger, suggestions, query) for suggestions in islice(found, len(query.texts))]
            for query in queries
        ]


def _results(tagger: Tagger, suggestions: EntrySuggestions, query: Query) -> list[Json]:
    """Those of one text's suggestions that a query asks for, in the API's form."""
    return [
        {
            "uri": (entity := tagger.vocabulary_.by_name[suggestion.entity]).stable_uri,
            "label": entity.label_in(query.language) if query.language else entity.label,
            "notation": entity.notation or None,
            "score": suggestion.probability,
            "passes_threshold": suggestion.probability >= _threshold(tagger, suggestion.entity),
            "evidence": as_object(suggestion.evidence, suggestions.unlike),
        }
        for suggestion in suggestions[: query.limit]
        if suggestion.probability >= query.threshold and suggestion.probability > 0
    ]


def _threshold(tagger: Tagger, name: str) -> float:
    """The probability from which the model takes this entity for a tag."""
    thresholds, vocabulary = tagger.pipeline_.thresholds, tagger.vocabulary_
    if thresholds.per_entity is None:
        return float(thresholds.overall)
    columns = vocabulary.once("columns", lambda: {own: column for column, own in enumerate(vocabulary.names)})
    return float(thresholds.per_entity[columns[name]])


def _language_shown(vocabulary: Vocabulary, wanted: str) -> str:
    """The language that most of the entities' names are in. A tie goes to the one nearest to `wanted`."""
    uses = Counter(
        tag for entity in vocabulary for tag, text in entity.labels.items() if text == entity.label
    )
    ranked = best_first(((tag, "") for tag in vocabulary.languages), wanted)
    return max((tag for tag, _ in ranked), key=uses.__getitem__)
