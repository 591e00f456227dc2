"""One model as a project: it answers, and gives way to a newer file without a failed request."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from entitag.corpus.languages import language_code
from entitag.embedding.cache import without_cache
from entitag.errors import EntitagError
from entitag.serving.batching import Batcher
from entitag.serving.lessons import Lessons
from entitag.serving.snapshots import load_shared
from entitag.tagging.evidence import as_object
from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)

Json = dict[str, Any]


class Query(NamedTuple):
    """Some texts, and which of their suggestions are wanted."""

    texts: list[str]
    limit: int
    threshold: float


class _Version(NamedTuple):
    """A model file at one time. A file that is moved into place has changed then, whenever it was written."""

    changed: int
    path: Path
    size: int


class Project:
    """A model file under its stem. With a corpus, it also learns."""

    def __init__(self, path: Path, corpus: Path | None, embedder: str | None) -> None:
        self.id, self._path, self._embedder = path.stem, path, embedder
        self.lessons = Lessons(corpus, self.id) if corpus else None
        self._loading, self._batcher = threading.Lock(), Batcher(self._answer)
        self._version = self._tried = self._newest()
        self.tagger = self._load(self._version.path)
        if self.lessons:
            self.lessons.check(self.tagger)
            if self.lessons.changed > self._version.changed:
                self._refit()

    @property
    def language(self) -> str:
        """The code of the texts' and labels' language."""
        return language_code(self.tagger.language)

    def description(self) -> Json:
        """The project as Annif describes one."""
        vocabulary = {
            "vocab_id": self.id,
            "languages": [self.language],
            "size": len(self.tagger.vocabulary_),
            "loaded": True,
        }
        return {
            "project_id": self.id,
            "name": self.id,
            "language": self.language,
            "backend": {"backend_id": "entitag"},
            "vocab": vocabulary,
            "vocab_language": self.language,
            "is_trained": True,
            "modification_time": datetime.fromtimestamp(self._version.changed / 1e9, UTC).isoformat(),
            "metadata_fields": [],
        }

    def suggest(self, query: Query) -> list[list[Json]]:
        """The results for each text, best first."""
        return self._batcher(query) if query.limit and query.texts else [[] for _ in query.texts]

    def learn(self, documents: Sequence[Json]) -> None:
        """Store documents with their subjects, and refit in the background."""
        assert self.lessons is not None
        if self.lessons.store(documents):
            self._refit()

    def follow_files(self) -> None:
        """If there is a newer model, start to load it. The old one answers until then."""
        if (newest := self._newest()) != self._tried and self._loading.acquire(blocking=False):
            self._tried = newest
            threading.Thread(target=self._take_over, args=[newest], daemon=True).start()

    def _refit(self) -> None:
        assert self.lessons is not None
        self.lessons.refit_soon(lambda: self._newest().path, self._embedder, self.follow_files)

    def _newest(self) -> _Version:
        versions = [_Version(0, self._path, 0)]
        with suppress(OSError):
            stat = self._path.stat()
            versions.append(_Version(max(stat.st_mtime_ns, stat.st_ctime_ns), self._path, stat.st_size))
        if self.lessons:
            with suppress(OSError):
                stat = self.lessons.model_path.stat()
                versions.append(_Version(stat.st_mtime_ns, self.lessons.model_path, stat.st_size))
        return max(versions)

    def _load(self, path: Path) -> Tagger:
        tagger = load_shared(path, self._embedder)
        with without_cache():  # so that a model which cannot answer fails now, and the first request is quick
            tagger.suggest(tagger.vocabulary_.cards[:1], 0, 1)
        return tagger

    def _take_over(self, version: _Version) -> None:
        try:
            self.tagger, self._version = self._load(version.path), version
            log.info("%s now answers from %s.", self.id, version.path)
        except EntitagError as error:
            log.warning("%s keeps its model: %s", self.id, error)
        finally:
            self._loading.release()

    def _answer(self, queries: Sequence[Query]) -> list[list[list[Json]]]:
        tagger, texts = self.tagger, [text for query in queries for text in query.texts]
        threshold, limit = min(q.threshold for q in queries), max(q.limit for q in queries)
        with without_cache():
            found = iter(tagger.suggest(texts, threshold, limit))
        entities = tagger.vocabulary_.by_name
        return [
            [
                [
                    {
                        "uri": (entity := entities[s.entity]).stable_uri,
                        "label": entity.label,
                        "notation": entity.notation or None,
                        "score": s.probability,
                        "evidence": as_object(s.evidence, own.unlike),
                    }
                    for s in own[: query.limit]
                    if s.probability >= query.threshold and s.probability > 0
                ]
                for own in islice(found, len(query.texts))
            ]
            for query in queries
        ]
