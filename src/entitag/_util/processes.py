"""What a helper process does first."""

import multiprocessing
import os
import signal
import threading

NICENESS = 10


def follow_parent() -> None:
    """End with the parent, however that ends, and leave Ctrl+C to it."""

    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def give_way() -> None:
    """Let the processes that answer requests go first."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
