"""Fitting again in a process of its own, so that neither the review page nor the server waits for it."""

import logging
import os
import pickle
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import cloudpickle

from entitag._util.processes import give_way
from entitag.errors import EntitagError

log = logging.getLogger(__name__)


FIRST_WAIT, LONGEST_WAIT = 1, 300  # seconds before a failed fit is tried again; each failure doubles them
# The child takes over the parent's import path before it imports entitag.
_CHILD = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from entitag.collection.background import serve_parent; serve_parent()"
)


class BackgroundFit[Result]:
    """Runs a function in a child process whenever it is asked to, one run at a time.

    A run that fails, even because its process was killed, is logged and tried again.

    Args:
        name: What the log calls the model.
        fit: The function. It is sent to the child once, so it keeps its state between runs.
        on_result: Called with each result, in the background thread.
        keep_process: Keep the child between runs, which saves time and costs memory.

    Attributes:
        is_running: Whether a run is going on or due.
        failure: Why the last run failed, if it did.
    """

    def __init__(
        self, name: str, fit: Callable[[], Result], on_result: Callable[[Result], None], keep_process: bool
    ) -> None:
        self._name, self._fit, self._on_result, self._keep_process = name, fit, on_result, keep_process
        self._changed, self._is_due, self._is_closed = threading.Condition(), False, False
        self._process: subprocess.Popen[bytes] | None = None
        self.is_running, self.failure = False, ""

    def run(self) -> Result:
        """Fit now and wait for the result. An error is raised, and not tried again."""
        try:
            messages: list[object] = [None] if self._process else [sys.path, self._fit, None]
            with self._changed:
                if self._is_closed:
                    raise EntitagError("The fitting was stopped.")
                process = self._process = self._process or subprocess.Popen(
                    [sys.executable, "-P", "-c", _CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            assert process.stdin is not None
            assert process.stdout is not None
            for message in messages:
                cloudpickle.dump(message, process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as cause:
            self._stop_process()
            raise EntitagError("The fitting process ended early, perhaps for lack of memory.") from cause
        if not self._keep_process:
            self._stop_process()
        if error:
            raise error
        return result

    def request(self) -> None:
        """Fit soon. All requests that arrive during a run are met by one further run."""
        with self._changed:
            was_running, self.is_running, self._is_due = self.is_running, True, True
            self._changed.notify()
        if not was_running:  # the thread starts only now, since a server may fork before, and would lose it
            threading.Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        """Stop, even in the middle of a run. No other process is touched."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
            if self._process:
                self._process.kill()
        if not self.is_running:
            self._stop_process()

    def _work(self) -> None:
        wait = FIRST_WAIT
        while self._take_request():
            try:
                self._on_result(self.run())
                self.failure, wait = "", FIRST_WAIT
            except Exception as error:
                if self._is_closed:
                    continue
                self.failure = str(error) if isinstance(error, EntitagError) else repr(error)
                log.error("%s could not learn, and will try again: %s", self._name, self.failure)
                with self._changed:
                    self._changed.wait_for(lambda: self._is_due or self._is_closed, wait)
                    self._is_due, wait = True, min(2 * wait, LONGEST_WAIT)

    def _take_request(self) -> bool:
        with self._changed:
            self.is_running, self._is_due = self._is_due and not self._is_closed, False
            return self.is_running

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve_parent() -> None:
    """Run in the child: fit for each message from the parent, and end as soon as the parent does."""
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not reach the results
    give_way()
    warnings.simplefilter("ignore")  # they would repeat with every fit
    logging.disable(logging.WARNING)
    fit, requests = pickle.load(sys.stdin.buffer), SimpleQueue[Any]()

    def listen() -> None:
        with suppress(EOFError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        requests.get()
        try:
            reply = cloudpickle.dumps((fit(), None))
        except Exception as error:
            reply = cloudpickle.dumps(
                (None, error if isinstance(error, EntitagError) else RuntimeError(repr(error)))
            )
        results.write(reply)
        results.flush()
