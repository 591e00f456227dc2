"""Who may use the server."""

import re
from ipaddress import ip_address
from typing import Any

from entitag.errors import InputError
from entitag.web.token import is_token

OPEN_ENDPOINTS = ("health", "static", "shared")
_HOST = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def as_host(name: str) -> str:
    """Spell a host's name as in the header `Host`, but without a port."""
    if not (found := re.fullmatch(rf"({_HOST})(?::\d+)?", name.lower())):
        raise InputError(f"{name!r} is no host name. Write it as in tags.example.org, in ASCII.")
    return found[1]


def as_origin(address: str) -> str:
    """Spell a site's address as a browser does in the header `Origin`."""
    if not (found := re.fullmatch(rf"((https?)://{_HOST}(?::\d+)?)/?", address.lower())):
        raise InputError(f"{address!r} is no origin. Write it as in https://example.org, with no path.")
    return found[1].removesuffix(_DEFAULT_PORTS[found[2]])


def needs_token(request: Any) -> bool:
    """Whether a request needs the token. Those for no data do not, nor does a browser's CORS preflight."""
    return request.endpoint not in OPEN_ENDPOINTS and request.method != "OPTIONS"


def check_token(request: Any, token: str) -> None:
    """Refuse a request without the token. It may be a bearer token, a password, or a user name alone."""
    from werkzeug.datastructures import WWWAuthenticate
    from werkzeug.exceptions import Unauthorized

    given = request.authorization
    sent = (given.token or given.password or given.username or "") if given else ""
    if not is_token(sent, token):
        advice = (
            "This server needs its token. Reload the page, and give the token as the password."
            if request.endpoint == "page"
            else "Send the token as 'Authorization: Bearer TOKEN', or as the password in the URL."
        )
        raise Unauthorized(advice, www_authenticate=WWWAuthenticate("basic", {"realm": "entitag"}))


def check_local(request: Any) -> None:
    """Refuse a request from another machine, also one that a proxy has passed on."""
    from werkzeug.exceptions import Forbidden

    is_forwarded = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    is_unix_socket = request.remote_addr in (None, "", "localhost")
    if is_forwarded or not (is_unix_socket or ip_address(request.remote_addr).is_loopback):
        raise Forbidden("Without a token, this server answers only its own machine.")
