"""Running batches of work on a pool of threads, which stops promptly when one batch fails."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextvars import ContextVar

_stop: ContextVar[threading.Event] = ContextVar("stop")


def run_batches[Batch, Output](
    work: Callable[[Batch], Output], batches: Sequence[Batch], threads: int
) -> Generator[Output]:
    """Run `work` on the batches in threads, and yield each result when it is ready.

    After a failure, the batches that are running finish, and no more start.
    """
    # The first batch runs alone, so that the model is loaded once, and a wrong key costs only one request.
    yield from map(work, batches[:1])
    stop = threading.Event()

    def work_unless_stopped(batch: Batch) -> list[Output]:
        try:
            return [] if stop.is_set() else [work(batch)]
        except CancelledError:
            return []
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(threads, initializer=_stop.set, initargs=(stop,)) as pool:
        try:
            for done in as_completed([pool.submit(work_unless_stopped, batch) for batch in batches[1:]]):
                yield from done.result()
        finally:
            stop.set()


def pause(seconds: float) -> None:
    """Sleep inside `run_batches`, and raise `CancelledError` as soon as the run fails or is interrupted."""
    if _stop.get(threading.Event()).wait(seconds):
        raise CancelledError
