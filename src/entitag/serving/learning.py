"""Keeping a served model up to date with its collection's decisions, among them what `learn` is sent."""

import hashlib
import logging
import threading
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from entitag._util.files import atomic_path, file_digest
from entitag.collection.background import BackgroundFit
from entitag.collection.collection import Collection
from entitag.collection.source import CorpusSource
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError, import_extra
from entitag.review.decisions import Decision, standing
from entitag.review.log import log_path
from entitag.review.taught import document_decisions, migrate_learned_file
from entitag.serving.training_check import check_fitted_on
from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)


class Learning:
    """Records the documents that a project is taught, and has its model fitted again when decisions change.

    The user's corpus and model file are never changed. The refitted model is a file of its own, whose ZIP
    comment holds the digests of the original model and of the decisions that it was made from.

    Args:
        model: The original model's file.
        tagger: That model.
        corpus: What it was fitted on. Any other corpus is refused.
        embedder: The model's provider, if it is hosted.
        on_fitted: Called when there is a new model.

    Attributes:
        path: The file of the refitted model.
    """

    def __init__(
        self, model: Path, tagger: Tagger, corpus: Path, embedder: str | None, on_fitted: Callable[[], None]
    ) -> None:
        self.path = learned_model_path(model, corpus)
        collection = open_collection(tagger, corpus)
        self._log, self._lock = collection.source.log, threading.Lock()
        self._log.check_usable()
        migrate_learned_file(collection.journal, self.path.with_suffix(".jsonl"))
        refit = partial(refit_model, model, corpus, embedder)
        self._fitting = BackgroundFit(model.stem, refit, lambda _: on_fitted(), keep_process=False)
        self._seen: tuple[object, ...] = ()

    def teach(self, documents: Sequence[dict[str, Any]], vocabulary: Vocabulary) -> None:
        """Record documents in Annif's form as one step, and return once they are on the disk."""
        with self._lock:
            self._log.append(document_decisions(documents, vocabulary))

    def follow_decisions(self, model_digest: str) -> None:
        """Start a refit if the decisions or the original model have changed since the last one."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            self._log.refresh()
            seen = model_digest, id(self._log.lines), len(self._log.lines), self.path.exists()
            if seen != self._seen:
                self._seen = seen
                if _needs_fitting(self.path, model_digest, self._log.lines):
                    self._fitting.request()
        except InputError as error:
            if self._seen != (str(error),):
                log.error("The decisions cannot be read: %s", error)
            self._seen = (str(error),)
        finally:
            self._lock.release()


def learned_model_path(model: Path, corpus: Path) -> Path:
    """Where the refitted model is kept: beside the corpus, under the project's id."""
    return log_path(corpus).with_name(f"{model.stem}.learned.entitag")


def origin_of(learned: Path) -> tuple[str, str]:
    """The digests of the model and the decisions that a refitted model was made from, or empty strings."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(learned) as archive:
        model, _, decisions = archive.comment.decode(errors="replace").partition(" ")
        return model, decisions
    return "", ""


def open_collection(tagger: Tagger, corpus: Path) -> Collection:
    """The collection that a model was fitted on, with that model's settings and entities."""
    settings = tagger.get_params(deep=False)
    source = CorpusSource(corpus, **{name: settings.pop(name) for name in ("vocabulary", "label_language")})
    source.default_context(tagger.text_inputs_.context_columns)
    collection = Collection(source, **settings)
    check_fitted_on(tagger, collection.journal, corpus)
    return collection


def refit_model(model: Path, corpus: Path, embedder: str | None) -> None:
    """Fit a model with this one's settings on the corpus and its decisions, unless another worker has."""
    learned = learned_model_path(model, corpus)
    with import_extra("filelock", "serve").FileLock(learned.with_name(f".{learned.name}.lock")):
        model_digest = file_digest(model)
        collection = open_collection(Tagger.load(model, embedder, mapped=False), corpus)
        lines = list(collection.source.log.lines)
        if _needs_fitting(learned, model_digest, lines):
            with atomic_path(learned) as draft:
                collection.fit().save(draft)
                with zipfile.ZipFile(draft, "a") as archive:
                    archive.comment = f"{model_digest} {_digest(lines)}".encode()


def _needs_fitting(learned: Path, model_digest: str, lines: Sequence[Decision]) -> bool:
    made_from, decisions = origin_of(learned)
    return _digest(lines) != (decisions if made_from == model_digest else _digest([]))


def _digest(lines: Sequence[Decision]) -> str:
    """A digest of those standing decisions that change what a model learns."""
    steps = {
        d.step for d in standing(lines) if d.verdict != "skip" and d.via not in ("bulk", "export", "sample")
    }
    return hashlib.sha256(" ".join(sorted(steps)).encode(errors="replace")).hexdigest()
