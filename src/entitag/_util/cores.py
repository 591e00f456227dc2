"""Using all cores, with results that do not depend on how many there are.

BLAS rounds differently for each number of threads. So BLAS is limited to one thread, and the work is split
into pieces of a fixed size, which run in parallel.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread

import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from entitag._util.shared_context import SharedContext
from entitag.terminal import progress

MOST_THREADS = 8  # each holds a block of rows in memory

_WORKER = "entitag-worker"
_controller = cache(ThreadpoolController)


#: Holds BLAS to one thread until the last user, in any thread, is done.
one_blas_thread = SharedContext(lambda: _controller().limit(limits=1, user_api="blas"))


@one_blas_thread()
def in_parallel[Piece, Output](
    work: Callable[[Piece], Output], pieces: Sequence[Piece], label: str
) -> list[Output]:
    """Run `work` on each piece in threads, with a progress bar, and return the results in order.

    Work that already runs in such a thread stays in it.
    """
    if len(pieces) < 2 or current_thread().name.startswith(_WORKER):
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS), _WORKER) as pool:
        return list(progress(pool.map(work, pieces), label, len(pieces)))
