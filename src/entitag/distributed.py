"""Running on a Dask cluster. Needs the `dask` extra."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from entitag.errors import InputError, import_extra
from entitag.tagging.tagger import Tagger
from entitag.tagging.thresholds import check_share

CONNECT_SECONDS = 10


@contextmanager
def cluster_map(address: str) -> Iterator[Callable[..., Iterator[Any]]]:
    """Connect to the Dask cluster at this address, and yield a `map` function that runs on it.

    The function keeps the order of its items, and submits only a few of them ahead of the results.
    """
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, ExitStack() as cleanup:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
            yield partial(_map, client, cleanup)
        except (TimeoutError, distributed.KilledWorker) as error:
            raise InputError(f"The Dask cluster at {address} could not do the work: {error}") from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise InputError(
                f"The Dask cluster at {address} was restarted or shut down. Run again."
            ) from error


def tag_frame(tagger: Tagger, frame: Any, text_column: str = "text", threshold: float | None = None) -> Any:
    """Tag a Dask data frame, lazily. Each worker is sent the model only once.

    Args:
        tagger: A fitted tagger. A hosted embedder takes its key from each worker's own environment.
        frame: A Dask data frame.
        text_column: The column of texts.
        threshold: The lowest probability to list, in place of the threshold that `fit` chose.

    Returns:
        A Dask data frame with a row per suggestion: the entry's index, `entity` and `probability`.
    """
    check_share("threshold", threshold)
    return _by_partition(partial(_tag_partition, threshold=threshold), tagger, frame, text_column)


def on_topic_series(tagger: Tagger, frame: Any, text_column: str = "text") -> Any:
    """Estimate, lazily, the probability that each row of a Dask data frame is on topic.

    This is `Tagger.on_topic`. A row under 0.5 looks unlike the tagged entries.
    """
    return _by_partition(_on_topic_partition, tagger, frame, text_column)


def _by_partition(work: Callable[[Any, Tagger], Any], tagger: Tagger, frame: Any, text_column: str) -> Any:
    dask = import_extra("dask", "dask")
    if text_column not in frame.columns:
        raise InputError(
            f"The frame has no column {text_column!r}, only {', '.join(map(repr, frame.columns))}."
        )
    texts = frame[text_column]
    return texts.map_partitions(work, dask.delayed(tagger, traverse=False), meta=work(texts._meta, tagger))


def _on_topic_partition(texts: Any, tagger: Tagger) -> Any:
    return import_extra("pandas", "dask").Series(tagger.on_topic(texts), texts.index, name="on_topic")


def _tag_partition(texts: Any, tagger: Tagger, threshold: float | None) -> Any:
    found = [(row, tag) for row, tags in enumerate(tagger.rank(texts, threshold)) for tag in tags]
    frame = import_extra("pandas", "dask").DataFrame(
        [tag for _, tag in found], texts.index[[row for row, _ in found]], ["entity", "probability"]
    )
    return frame.astype({"entity": "string", "probability": "float64"})


def _map(client: Any, cleanup: ExitStack, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    # The function and its model are sent as a worker plugin, which reaches each worker once, even one that
    # joins later. If they were sent as data, Dask's memory manager would keep dropping the workers' copies.
    class Holder(import_extra("distributed", "dask").WorkerPlugin):  # type: ignore[misc]
        def __init__(self, work: Callable[[Any], Any]) -> None:
            self.work = work

    def forget() -> None:
        with suppress(Exception):  # the cluster may be gone
            client.sync(
                client.scheduler.unregister_worker_plugin, name=shared, callback_timeout=CONNECT_SECONDS
            )

    client.register_plugin(Holder(work), name=(shared := f"entitag-{uuid4()}"))
    cleanup.callback(forget)
    running: deque[Any] = deque()
    for item in items:
        running.append(client.submit(_call, shared, _Opaque(item), pure=False))
        if len(running) > 2 * sum(client.nthreads().values()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


class _Opaque:
    """Keeps Dask from looking for tasks inside a value."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(plugin: str, item: _Opaque) -> Any:
    return import_extra("distributed", "dask").get_worker().plugins[plugin].work(item.value)
