"""Keeping other accounts on the machine out of a server, with a token in its address.

The page sends the token in a header. A cookie would also go to every other port of the same host.
"""

import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

_WITHOUT_DATA = ("page", "static", "shared")  # endpoints


def new_token() -> str:
    """A token that cannot be guessed."""
    return secrets.token_hex(24)


def require_token(app: Any, token: str) -> None:
    """Make a Flask application refuse every request for data that lacks the token."""
    import flask

    @app.before_request
    def check_token() -> None:
        request = flask.request
        given = (request.authorization and request.authorization.token) or request.args.get("token", "")
        is_right = secrets.compare_digest(given.encode(errors="replace"), token.encode())
        if not is_right and request.endpoint not in _WITHOUT_DATA:
            flask.abort(
                403, "This page needs its token. Open the address that entitag printed when it started."
            )


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Open an address through a file that only this account can read, since any can read a command line."""
    link = escape(address)
    with tempfile.TemporaryDirectory(prefix="entitag-") as folder:
        (path := Path(folder, "open.html")).write_text(
            f'<!doctype html><title>entitag</title><meta http-equiv="refresh" content="0; url={link}">'
            f'<a href="{link}">Open entitag</a>'
        )
        threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
        yield
