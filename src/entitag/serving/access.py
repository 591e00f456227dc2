"""Who may use the server."""

import hmac
from ipaddress import ip_address
from typing import Any

OPEN_ENDPOINTS = ("health", "static", "shared")


def check_token(request: Any, token: str) -> None:
    """The token may come as a bearer's, or as the password of any user, which a URL can carry."""
    from werkzeug.datastructures import WWWAuthenticate
    from werkzeug.exceptions import Unauthorized

    given = request.authorization
    sent = (given.token or given.password or given.username or "") if given else ""
    if not hmac.compare_digest(sent.encode(errors="replace"), token.encode(errors="replace")):
        advice = "Send the token as 'Authorization: Bearer TOKEN', or as the password in the URL."
        raise Unauthorized(advice, www_authenticate=WWWAuthenticate("basic", {"realm": "entitag"}))


def check_local(request: Any) -> None:
    """Refuse a request from another machine, also one that a proxy has passed on."""
    from werkzeug.exceptions import Forbidden

    is_forwarded = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    is_unix_socket = request.remote_addr in (None, "", "localhost")
    if is_forwarded or not (is_unix_socket or ip_address(request.remote_addr).is_loopback):
        raise Forbidden("Without a token, this server answers only its own machine.")
