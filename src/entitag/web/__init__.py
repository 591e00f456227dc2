"""What the review page and the tagging server share: a guarded Flask application, and a server for it."""

import logging
import mimetypes
import re
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entitag.errors import InputError, import_extra

LOOPBACK, LOOPBACK_NAMES = "127.0.0.1", ("127.0.0.1", "localhost", "[::1]")
BODY_BYTES = 20_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(module: str, extra: str, hosts: Sequence[str] | None, origins: Sequence[str] = ()) -> Any:
    """An application that other sites' pages cannot use. Its endpoint `page` must hold no data.

    Args:
        module: The module whose `static` folder it serves. `/shared` has what all pages use.
        extra: The extra that installs Flask.
        hosts: The names that it answers to, since another site's may be pointed at this machine.
        origins: The other sites whose pages may use it after all, spelled as in the header `Origin`.
    """
    flask = import_extra("flask", extra)
    from werkzeug.exceptions import HTTPException

    for kind, extension in [("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")]:
        mimetypes.add_type(kind, extension)  # Windows takes them from its registry, where they can be wrong
    app = flask.Flask(module)
    app.config.update(MAX_CONTENT_LENGTH=BODY_BYTES, MAX_FORM_MEMORY_SIZE=BODY_BYTES)
    app.json.sort_keys = False

    @app.before_request
    def refuse_other_hosts() -> None:
        """Flask's `TRUSTED_HOSTS` cannot hold an IPv6 address."""
        if hosts is not None and re.sub(r":\d+$", "", flask.request.host.lower()) not in hosts:
            flask.abort(400, "This server does not answer to that host name.")

    @app.before_request
    def refuse_other_sites() -> None:
        request = flask.request
        # Behind a proxy the host is not known, so a browser's own word comes first.
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        is_own = (
            site in ("same-origin", "none")
            if site
            else not origin or origin.partition("://")[2] == request.host
        )
        if not (is_own or origin in origins or request.endpoint == "page"):
            flask.abort(403, "Pages of other sites may not use this server.")

    @app.after_request
    def add_headers(response: Any) -> Any:
        response.headers.update(_HEADERS)
        if flask.request.origin in origins:
            response.access_control_allow_origin = flask.request.origin
            response.access_control_allow_headers = ["Authorization", "Content-Type"]
        return response

    @app.errorhandler(HTTPException)
    def as_problem(error: HTTPException) -> Any:
        """An error as RFC 9457 has it. As in Annif, one for too large a request is plain text."""
        if error.code == 413:
            return flask.Response(f"A request may have {BODY_BYTES:,} bytes.", 413, mimetype="text/plain")
        response = error.get_response()
        problem = {
            "type": "about:blank",
            "title": getattr(error, "title", error.name),
            "detail": error.description,
            "status": error.code,
        }
        response.data, response.content_type = flask.json.dumps(problem), "application/problem+json"
        return response

    @app.get("/shared/<name>")
    def shared(name: str) -> Any:
        return flask.send_from_directory(Path(__file__).parent / "static", name)

    return app


def problem(status: int, title: str, detail: str) -> Exception:
    """An HTTP error with a title of its own."""
    from werkzeug.exceptions import default_exceptions

    error: Any = default_exceptions[status](detail)
    error.title = title
    return error


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """A socket on this port, or on any free one for 0."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"{host}, port {port}, cannot be used ({error}). Choose another with --port."
        ) from error


def create_server(app: Any, extra: str, listener: socket.socket, **settings: Any) -> Any:
    """A waitress server, which `run()` starts."""
    waitress = import_extra("waitress", extra)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that waits
    # A body that is a little too large gets the application's own refusal, which names the limit.
    return waitress.create_server(app, sockets=[listener], max_request_body_size=2 * BODY_BYTES, **settings)
