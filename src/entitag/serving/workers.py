"""Several processes that answer on one socket."""

import multiprocessing
import socket
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from entitag import web
from entitag._util.processes import follow_parent
from entitag.serving.batching import MOST_WAITING

MOST_CONNECTIONS = 500


def serve(
    make_app: Callable[[], Any], listener: socket.socket, n_workers: int, when_ready: Callable[[], None]
) -> None:
    """Answer requests in `n_workers` processes until interrupted.

    This process is one of them. It makes its application before it starts the others, so that a bad model
    or option is reported only once.
    """
    app, context, readiness = make_app(), multiprocessing.get_context("spawn"), []
    for _ in range(n_workers - 1):
        receiver, sender = context.Pipe(duplex=False)
        context.Process(target=_work, args=(make_app, listener, sender), daemon=True).start()
        sender.close()
        readiness.append(receiver)
    for receiver in readiness:  # a worker closes its end when it is ready, or when it dies
        with suppress(EOFError):
            receiver.recv()
    server = _server(app, listener)
    when_ready()
    server.run()


def _work(make_app: Callable[[], Any], listener: socket.socket, ready: Connection) -> None:
    follow_parent()
    server = _server(make_app(), listener)
    ready.close()
    server.run()


def _server(app: Any, listener: socket.socket) -> Any:
    """Create a server with more threads than there may be waiting requests, so that a 503 comes at once."""
    settings = {"threads": MOST_WAITING + 8, "connection_limit": MOST_CONNECTIONS}
    return web.create_server(app, "serve", listener, clear_untrusted_proxy_headers=False, **settings)
