"""What `learn` is sent: it is kept beside the corpus, and a process of its own fits the model again."""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sklearn.base import clone

from entitag._util.files import append_lines, atomic_path, check_writable
from entitag._util.processes import give_way
from entitag.collection.source import CorpusSource
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import EntitagError
from entitag.review.decided_names import with_decided_names
from entitag.review.decisions import log_path
from entitag.review.identity import text_digest
from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)

_REFIT = "import sys; from entitag.serving.lessons import refit; refit(*sys.argv[1:])"


class Lessons:
    """The documents that one project was taught.

    Attributes:
        path: The documents, as JSON Lines in Annif's form.
        model_path: The model that has learned them. The owner's corpus and model are never changed.
    """

    def __init__(self, corpus: Path, project: str) -> None:
        self._corpus, self._project = corpus, project
        self.path, self.model_path = (
            log_path(corpus).with_name(f"{project}.learned.{end}") for end in ("jsonl", "entitag")
        )
        self._lock, self._is_due, self._is_fitting = threading.Lock(), False, False

    @property
    def changed(self) -> int:
        """When the last document was stored, in nanoseconds."""
        return self.path.stat().st_mtime_ns if self.path.exists() else 0

    def check(self, tagger: Tagger) -> None:
        """Refuse a corpus that cannot be read, or beside which nothing can be stored."""
        check_writable(self.path)
        self._read_corpus(tagger)

    def store(self, documents: Sequence[dict[str, Any]]) -> int:
        """Put the documents that have a text and subjects on the disk, and return their number."""
        kept = [
            {name: d[name] for name in ("text", "subjects")}
            for d in documents
            if {"text", "subjects"} <= d.keys()
        ]
        with self._lock:
            append_lines(self.path, (json.dumps(document) + "\n" for document in kept))
        return len(kept)

    def refit_soon(self, model: Callable[[], Path], embedder: str | None, then: Callable[[], None]) -> None:
        """Fit again in the background. What arrives meanwhile waits for one further fit."""

        def work() -> None:
            while self._take_turn():
                arguments = [str(self._corpus), self._project, str(model()), embedder or ""]
                done = subprocess.run(
                    [sys.executable, "-P", "-c", _REFIT, *arguments], capture_output=True, text=True
                )
                if done.returncode:
                    log.error(
                        "%s could not learn: %s", self._project, done.stderr.strip().rpartition("\n")[2]
                    )
                elif self.model_path.stat().st_mtime_ns < self.changed:  # a slower fit may have replaced it
                    self._is_due = True
                then()

        with self._lock:
            was_fitting, self._is_due, self._is_fitting = self._is_fitting, True, True
        if not was_fitting:
            threading.Thread(target=work, daemon=True).start()

    def fit(self, model: Path, embedder: str | None) -> None:
        """Fit a model with this one's settings. Its file is as old as the last document that it knows."""
        changed, tagger = self.changed, Tagger.load(model, embedder, mapped=False)
        corpus, vocabulary = self._read_corpus(tagger)
        taught = self._taught(vocabulary)
        replaced = set(map(text_digest, taught.texts))
        kept = corpus.select(
            row for row, text in enumerate(corpus.texts) if text_digest(text) not in replaced
        )
        with atomic_path(self.model_path) as draft:
            clone(tagger).set_params(vocabulary=vocabulary).fit(Corpus.joined([kept, taught])).save(draft)
            os.utime(draft, ns=(changed, changed))

    def _take_turn(self) -> bool:
        with self._lock:
            self._is_fitting, self._is_due = self._is_due, False
            return self._is_fitting

    def _read_corpus(self, tagger: Tagger) -> tuple[Corpus, Vocabulary]:
        source = CorpusSource.at(self._corpus)
        vocabulary = with_decided_names(tagger.vocabulary_, source.decisions)
        return source.read_with(vocabulary, require_tags=False), vocabulary

    def _taught(self, vocabulary: Vocabulary) -> Corpus:
        """The latest subjects of each text. As in Annif, a URI that is not in the vocabulary is ignored."""
        name_of, latest = {entity.stable_uri: entity.name for entity in vocabulary}, dict[str, Any]()
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                with suppress(ValueError):  # a line that a crash cut short was never confirmed
                    document = json.loads(line)
                    uris = dict.fromkeys(subject["uri"] for subject in document["subjects"])
                    if (tags := [name_of[uri] for uri in uris if uri in name_of]) or not uris:
                        latest[text_digest(document["text"])] = (f"learned:{number}", document["text"], tags)
        ids, texts, tag_lists = ([row[at] for row in latest.values()] for at in range(3))
        return Corpus(ids, texts, tag_lists, complete=[True] * len(ids))


def refit(corpus: str, project: str, model: str, embedder: str) -> None:
    """What the fitting process runs."""
    give_way()
    try:
        Lessons(Path(corpus), project).fit(Path(model), embedder or None)
    except EntitagError as error:
        sys.exit(str(error))
