"""Changing a setting of the whole process safely from several threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class SharedContext:
    """Enters a context when the first thread needs it, and leaves it when the last thread is done.

    If each thread saved and restored the setting by itself, one could save another's temporary value, and
    restore that for good. Call the object to get a context manager, which also works as a decorator.
    """

    def __init__(self, context: Callable[[], AbstractContextManager[object]]) -> None:
        self._context, self._entered = context, ExitStack()
        self._lock, self._n_users = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._n_users:
                self._entered.enter_context(self._context())
            self._n_users += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_users -= 1
                if not self._n_users:
                    self._entered.close()
