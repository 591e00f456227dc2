"""Refitting in a process of its own, so that the page never waits for it."""

import multiprocessing
import threading
import warnings
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from entitag._util.processes import follow_parent, give_way
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.review.decisions import DecisionFiles
from entitag.review.journal import Journal
from entitag.review_page.pending import Pending
from entitag.review_page.reasons import Cues

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger


class Fitted(NamedTuple):
    """What a fit gives the page."""

    pending: Pending
    cues: Cues


class Learner:
    """Fits a tagger again and again. Its process reads the decisions from their files."""

    def __init__(self, tagger: "Tagger", corpus: Corpus, listed: Vocabulary, files: DecisionFiles) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._started = self._pool.submit(_start, tagger, corpus, listed, files)

    def fit(self) -> Future[Fitted]:
        """Start to learn from all decisions so far."""
        self._started.result()
        return self._pool.submit(_fit)

    def close(self) -> None:
        """Stop, even in the middle of a fit."""
        for process in multiprocessing.active_children():
            process.kill()
        self._pool.shutdown()


_student: "tuple[Tagger, Journal]"


def _start(tagger: "Tagger", corpus: Corpus, listed: Vocabulary, files: DecisionFiles) -> None:
    global _student
    follow_parent()
    give_way()
    tqdm.set_lock(threading.RLock())  # its own lock would outlive a killed process
    warnings.simplefilter("ignore")  # they would repeat with every fit
    _student = tagger, Journal(corpus, listed, files)


def _fit() -> Fitted:
    tagger, journal = _student
    journal.refresh()
    corpus = journal.reviewed()
    return Fitted(Pending.fit(tagger, corpus, journal), Cues.of(corpus, tagger.language))
