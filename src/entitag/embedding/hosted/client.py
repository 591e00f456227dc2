"""What hosted embedders and judges share: the SDK's client, the key, retries and error messages."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

from entitag.embedding.hosted.retries import RequestFailure, Retrier
from entitag.embedding.hosted.service import Service
from entitag.errors import EntitagError, import_extra


class HostedClient:
    """A base class for whatever calls a hosted service. A subclass gives its `service` and `connect`."""

    hosted = True
    service: ClassVar[Service]
    #: The error to raise if the endpoint or the key cannot work.
    error_class: ClassVar[type[EntitagError]]

    base_url: str
    timeout: float
    _api_key: str | None

    def connect(self, sdk: ModuleType, key: str) -> Any:
        """Build the SDK's client for `base_url`, with `timeout` set and the SDK's own retries off."""
        raise NotImplementedError

    def failure(self, error: Exception) -> RequestFailure:
        """Translate an exception of the SDK into a `RequestFailure`."""
        return RequestFailure.of(error)

    @classmethod
    def needs(cls) -> list[str]:
        """List the packages and environment variables that the user must still install or set."""
        return cls.service.needs()

    @cached_property
    def client(self) -> Any:
        """The SDK's client. Building it checks the extra, the endpoint and the key, and sends nothing."""
        service = self.service
        sdk = import_extra(service.sdk, service.extra) if service.extra else import_module(service.sdk)
        if fault := service.fault(self.base_url, self._key):
            raise self.error_class(fault)
        return self.connect(sdk, self._key)

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return state | {"_api_key": None}  # another process uses its own environment's key

    def _with_retries[Reply](self, request: Callable[[], Reply]) -> Reply:
        """Make a request, and return its result or raise its last `RequestFailure`."""
        _ = self.client  # built first, so that a missing key or extra is not reported as a failed request
        return self._retrier.call(request)

    def _explain(self, failure: RequestFailure, received: str) -> str:
        """Say what went wrong and what to do, without the key. `received` names what has been cached."""
        advice = f"{self.service.title} {self.service.advice(failure, self.base_url)}"
        status = f"HTTP {failure.status}: " if failure.status else ""
        detail = " ".join(failure.detail.replace(self._key, "[key]").split())[:300]
        return f"{advice} {received} received so far are cached. ({status}{detail})"

    @property
    def _key(self) -> str:
        return self.service.key(self.base_url, self._api_key)

    @cached_property
    def _retrier(self) -> Retrier:
        return Retrier(self.failure)
