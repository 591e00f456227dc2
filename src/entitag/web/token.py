"""Tokens, which keep other people out of a server, even those with an account on the same machine."""

import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

_ENDPOINTS_WITHOUT_DATA = ("page", "static", "shared")


def new_token() -> str:
    """A token that cannot be guessed."""
    return secrets.token_hex(24)


def is_token(sent: str, token: str) -> bool:
    """Whether a client sent the right token. The time that this takes does not show how close a guess was."""
    return secrets.compare_digest(sent.encode(errors="replace"), token.encode(errors="replace"))


def require_token(app: Any, token: str) -> None:
    """Make a Flask application refuse every request for data that lacks the token.

    The page takes the token from its address, and sends it in a header. A cookie would not do, since a
    browser also sends that to every other port of the same host.
    """
    import flask

    @app.before_request
    def check_token() -> None:
        request = flask.request
        sent = (request.authorization and request.authorization.token) or request.args.get("token", "")
        if not is_token(sent, token) and request.endpoint not in _ENDPOINTS_WITHOUT_DATA:
            flask.abort(
                403, "This page needs its token. Open the address that entitag printed when it started."
            )


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Open an address in the browser, by way of a private file that redirects to it.

    The address holds a token, and every account on the machine could read that in the browser's command line.
    """
    link = escape(address)
    with tempfile.TemporaryDirectory(prefix="entitag-") as folder:
        (path := Path(folder, "open.html")).write_text(
            f'<!doctype html><title>entitag</title><meta http-equiv="refresh" content="0; url={link}">'
            f'<a href="{link}">Open entitag</a>'
        )
        threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
        yield
