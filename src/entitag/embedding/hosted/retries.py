"""Classifying a failed request, whichever SDK raised the error, and retrying it."""

import random
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Self

import tenacity

from entitag.embedding import parallel

#: The most attempts at a request that fails for another reason than a rate limit.
ATTEMPTS = 6
#: The seconds to keep retrying under a rate limit while no request succeeds. Most limits last a minute.
RATE_LIMIT_SECONDS = 70
#: The longest wait, in seconds, to accept. A service that asks for more has a spent quota or an outage.
LONGEST_WAIT = 120

# Connection errors are matched by class name: the SDKs use three HTTP libraries, each of which may be absent.
_LOST = re.compile(r"TransportError|ConnectionError|Timeout|IncompleteRead|URLError")
_TOO_LARGE = re.compile(r"request (is )?too large|batch size|per (submitted batch|request)", re.IGNORECASE)


@dataclass
class RequestFailure(Exception):
    """Why a request failed.

    Attributes:
        detail: The service's or the SDK's own words.
        status: The HTTP status, if there was a reply and it is known.
        wait: The seconds that the service asked to wait.
        lost: Whether the connection failed or timed out.
        spent: Whether the quota or credit is used up.
        too_large: Whether only a smaller request can work.
    """

    detail: str
    status: int | None = None
    wait: float = 0
    lost: bool = False
    spent: bool = False
    too_large: bool = False

    def __str__(self) -> str:
        return self.detail

    @classmethod
    def of(cls, error: Exception) -> Self:
        """Classify an SDK's exception by its HTTP status, since the SDKs' classes miss some cases."""
        if isinstance(error, cls):
            return error
        response = getattr(error, "response", None)
        codes = (
            getattr(e, name, None)
            for e in (error, response)
            for name in ("status_code", "http_status", "code")
        )
        status = next((code for code in codes if isinstance(code, int)), None)
        headers = getattr(error, "headers", None) or getattr(response, "headers", {})
        lost = status is None and any(_LOST.search(kind.__name__) for kind in type(error).__mro__)
        detail = str(getattr(error, "body", None) or error) or type(error).__name__
        too_large = status == 413 or (status in (400, 422, 429) and bool(_TOO_LARGE.search(detail)))
        return cls(detail, status, _asked_wait(headers), lost, status == 402, too_large)

    @property
    def out_of_quota(self) -> bool:
        """Whether the account's quota or credit is used up, for now or for good."""
        return self.spent or (self.status == 429 and self.wait > LONGEST_WAIT)

    @property
    def refuses_key(self) -> bool:
        """Whether the service does not accept the key."""
        return self.status in (401, 403) or (self.status == 400 and "api key" in self.detail.lower())

    @property
    def refuses_model(self) -> bool:
        """Whether the service does not offer the model, or not with these options."""
        words = self.detail.lower()
        return self.status == 404 or (self.status == 400 and "model" in words and "token" not in words)

    @property
    def is_transient(self) -> bool:
        """Whether the failure may be temporary, so that the same request is worth retrying."""
        if self.spent or self.too_large or self.wait > LONGEST_WAIT:
            return False
        return self.lost or self.status in (408, 429) or (self.status or 0) >= 500


class Retrier:
    """Retries the failed requests to one service. Several threads can share one retrier.

    Args:
        read: Turns the error that a request raised into a `RequestFailure`.
    """

    def __init__(self, read: Callable[[Exception], RequestFailure] = RequestFailure.of) -> None:
        self._classify = read
        self._n_replies = 0

    def call[Reply](self, request: Callable[[], Reply]) -> Reply:
        """Call `request`, with retries. Return its result, or raise its last `RequestFailure`."""
        replies_seen, stalled_since, n_faults = self._n_replies, 0.0, 0

        def attempt() -> Reply:
            try:
                return request()
            except Exception as error:
                raise self._classify(error) from None

        def give_up(state: tenacity.RetryCallState) -> bool:
            nonlocal replies_seen, stalled_since, n_faults
            if _failure(state).status != 429:
                n_faults += 1
                return n_faults >= ATTEMPTS
            if replies_seen != self._n_replies:  # another request succeeded, so keep waiting
                replies_seen, stalled_since = self._n_replies, state.idle_for
            return state.idle_for - stalled_since >= RATE_LIMIT_SECONDS

        reply = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, RequestFailure) and error.is_transient
            ),
            stop=give_up,
            wait=_wait,
            sleep=parallel.pause,
            reraise=True,
        )(attempt)
        self._n_replies += 1
        return reply


def _failure(state: tenacity.RetryCallState) -> RequestFailure:
    return state.outcome.exception()  # type: ignore[union-attr, return-value]


def _wait(state: tenacity.RetryCallState) -> float:
    backoff = min(2 ** min(state.attempt_number, 7) / 4, 30) * random.uniform(0.5, 1)
    return max(_failure(state).wait, backoff)


def _asked_wait(headers: Mapping[str, str]) -> float:
    """The seconds that the `Retry-After` headers ask to wait, or 0."""
    lower = {name.lower(): value for name, value in headers.items()}
    with suppress(KeyError, ValueError):
        return max(0, float(lower["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(lower["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(lower["retry-after"]).timestamp() - time.time())
    return 0
