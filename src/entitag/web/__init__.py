"""What the review page and the tagging server share: a guarded Flask application, and a server for it."""

import logging
import mimetypes
import re
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entitag.errors import InputError, import_extra

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(
    module: str,
    extra: str,
    hosts: Sequence[str] | None,
    origins: Sequence[str] = (),
    body_bytes: int = 4_000_000,
) -> Any:
    """Create a Flask application that refuses requests from the pages of other sites.

    The endpoint named `page` is exempt, so that another site can link to it. It must therefore hold no data.

    Args:
        module: The module whose `static` folder it serves. `/shared` has what all pages use.
        extra: The extra that installs Flask.
        hosts: The host names that it answers to, or None for any. This prevents DNS rebinding, in which
            another site points its own name at this machine.
        origins: The other sites whose pages may use it after all, spelled as in the header `Origin`.
        body_bytes: The size of the largest request that it accepts.
    """
    flask = import_extra("flask", extra)
    from werkzeug.exceptions import HTTPException

    for kind, extension in [("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")]:
        mimetypes.add_type(kind, extension)  # Windows takes them from its registry, where they can be wrong
    app = flask.Flask(module)
    app.config.update(MAX_CONTENT_LENGTH=body_bytes, MAX_FORM_MEMORY_SIZE=body_bytes)
    app.json.sort_keys = False

    @app.before_request
    def refuse_other_hosts() -> None:
        # Flask has `TRUSTED_HOSTS` for this, but that cannot hold an IPv6 address.
        if hosts is not None and re.sub(r":\d+$", "", flask.request.host.lower()) not in hosts:
            flask.abort(400, "This server does not answer to that host name.")

    @app.before_request
    def refuse_other_sites() -> None:
        request = flask.request
        # A proxy may change `Host`, so `Origin` is compared with it only if `Sec-Fetch-Site` is absent.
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
    def explain(error: HTTPException) -> Any:
        """Answer an error in the JSON of RFC 9457, or with a plain sentence where a person will read it."""
        response: Any = error.get_response()
        if error.code == 413:  # Annif's API has plain text for this one
            response.data, response.mimetype = f"A request may have {body_bytes:,} bytes.", "text/plain"
        elif flask.request.endpoint == "page":
            response.data, response.mimetype = error.description, "text/plain"
        else:
            details = {
                "type": "about:blank",
                "title": getattr(error, "title", error.name),
                "detail": error.description,
                "status": error.code,
            }
            response.data, response.content_type = flask.json.dumps(details), "application/problem+json"
        return response

    @app.get("/shared/<name>")
    def shared(name: str) -> Any:
        return flask.send_from_directory(Path(__file__).parent / "static", name)

    return app


def problem(status: int, title: str, detail: str) -> Exception:
    """Create an HTTP error whose JSON has this title, in place of the name of its status."""
    from werkzeug.exceptions import default_exceptions

    error: Any = default_exceptions[status](detail)
    error.title = title
    return error


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """Open a listening socket on this port, or on any free one if the port is 0."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"{host}, port {port}, cannot be used ({error}). Choose another with --port."
        ) from error


def create_server(app: Any, extra: str, listener: socket.socket, **settings: Any) -> Any:
    """Create a waitress server for an application of `create_app`. Its `run()` starts it."""
    waitress = import_extra("waitress", extra)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that waits
    # A body that is a little too large gets the application's own refusal, which names the limit.
    body_bytes = 2 * app.config["MAX_CONTENT_LENGTH"]
    return waitress.create_server(app, sockets=[listener], max_request_body_size=body_bytes, **settings)
