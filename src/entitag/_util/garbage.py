"""Keeping Python's garbage collector from slowing down bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from entitag._util.shared_context import SharedContext


@contextmanager
def _paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


#: Pauses garbage collection during work that builds millions of small objects and no reference cycles.
no_garbage_collection = SharedContext(_paused)
