"""Answering all waiting requests in one batch, which takes little longer than answering one of them."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from entitag.errors import EntitagError

MOST_WAITING = 64


class BusyError(EntitagError):
    """Too many requests are waiting."""


class Batcher[Question, Answer]:
    """Answers the questions of concurrent callers in batches.

    A caller that finds no batch in progress answers for all who wait. There is no worker thread, which a
    server that forks after loading the application would lose.
    """

    def __init__(self, answer: Callable[[Sequence[Question]], Sequence[Answer]]) -> None:
        self._answer, self._turn = answer, threading.Condition()
        self._waiting: list[tuple[Question, Future[Answer]]] = []
        self._n_working = 0

    def __call__(self, question: Question) -> Answer:
        own = Future[Answer]()
        with self._turn:
            if len(self._waiting) + self._n_working >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING} requests are waiting already. Try again in a moment.")
            self._waiting.append((question, own))
            self._turn.wait_for(lambda: own.done() or not self._n_working)
            if own.done():
                return own.result()
            batch, self._waiting, self._n_working = self._waiting, [], len(self._waiting)
        try:
            for (_, future), answer in zip(batch, self._answer([asked for asked, _ in batch]), strict=True):
                future.set_result(answer)
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
        with self._turn:
            self._n_working = 0
            self._turn.notify_all()
        return own.result()
