"""Where a hosted service is, and which key may be sent there."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from entitag.embedding.hosted.retries import LONGEST_WAIT, RequestFailure
from entitag.errors import install_command, is_installed


@dataclass(frozen=True)
class Service:
    """A hosted provider's SDK, endpoint, environment variables and limits.

    Attributes:
        title: The service's name in messages.
        sdk: The module to import.
        key_variables: The environment variables that can hold the key, in order.
        url_variable: The environment variable that can name the endpoint.
        default_url: The endpoint if that variable is not set. It is empty if the user must name one.
        max_texts: The most texts in one request.
        extra: The extra of entitag that installs the SDK. A plugin depends on its SDK instead.
        key_optional: Whether endpoints other than the default may need no key.
    """

    title: str
    sdk: str
    key_variables: tuple[str, ...]
    url_variable: str
    default_url: str
    max_texts: int
    extra: str = ""
    key_optional: bool = False

    def url(self, given: str | None = None) -> str:
        """The endpoint: the one given, the environment's, or the default."""
        return (given or os.environ.get(self.url_variable) or self.default_url).strip().rstrip("/")

    def key_variable(self) -> str:
        """The name of the first key variable that is set, or else of the one that the user should set."""
        return next((v for v in self.key_variables if os.environ.get(v, "").strip()), self.key_variables[0])

    def key(self, url: str, given: str | None = None) -> str:
        """The key for this endpoint. A key in the environment goes only to the environment's endpoint."""
        key = (given or (os.environ.get(self.key_variable(), "") if url == self.url() else "")).strip()
        return key or ("no-key" if self.key_optional and url != self.default_url else "")

    def fault(self, url: str, key: str) -> str:
        """Say why an endpoint or a key cannot work, or return "" if they may."""
        if not url.lower().startswith(("http://", "https://")):
            return f"{self.title} needs an endpoint: set {self.url_variable} to its https:// URL."
        if not key and url != self.url():
            return (
                f"{self.title} needs api_key= with this base_url. A key in {self.key_variable()} goes only "
                f"to the endpoint that {self.url_variable} names."
            )
        if not key:
            return f"{self.title} needs a key: set {' or '.join(self.key_variables)}."
        if not (key.isascii() and key.isprintable()):
            return f"The {self.title} key has a stray character. Check {self.key_variable()}."
        return ""

    def needs(self) -> list[str]:
        """List the packages and environment variables that the user must still install or set."""
        wanted = {
            install_command(self.extra) if self.extra else self.sdk: is_installed(self.sdk),
            self.url_variable: self.url(),
            " or ".join(self.key_variables): self.key(self.url()),
        }
        return [need for need, met in wanted.items() if not met]

    def advice(self, failure: RequestFailure, url: str) -> str:
        """Say what went wrong and what to do about it, in words that follow the service's title."""
        host = urlsplit(url).netloc.rpartition("@")[2]
        status, words = failure.status or 200, failure.detail.lower()
        if failure.too_large:
            return "finds even one text too large. Lower the option max_tokens."
        if failure.out_of_quota:
            return "says that the quota or credit is used up. Add credit, or wait until it is renewed."
        if status == 429:
            return "keeps refusing requests as too many. Check the plan's rate limit and quota."
        if status == 403 and "model" in words:
            return "does not let this key use this model. Check its name, and the project's permissions."
        if failure.refuses_key:
            return f"refused the key. Check {self.key_variable()}, or the api_key that you passed."
        if failure.refuses_model:
            return (
                f"at {host} does not offer this model. Check its name and options, and {self.url_variable}."
            )
        if failure.lost:
            return f"cannot be reached at {host}. Check the connection and {self.url_variable}."
        if failure.wait > LONGEST_WAIT:
            return f"is unavailable, and asks to wait {failure.wait / 60:.0f} minutes. Try again then."
        if failure.is_transient:
            return "keeps failing. Try again later."
        if status >= 400:
            return "refused the request. If a text is too long for it, lower the option max_tokens."
        return f"at {host} sent a malformed reply. Check that {self.url_variable} names its API."
