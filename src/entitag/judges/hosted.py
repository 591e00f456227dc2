"""The base class of judges behind an HTTP API: one request for each entry, and what a failure means."""

import threading
from typing import NamedTuple

from entitag.embedding.hosted.client import HostedClient
from entitag.embedding.hosted.retries import RequestFailure
from entitag.errors import InputError, JudgeError
from entitag.judges.judge import BYTES_PER_TOKEN, Judge, Question, Ratings

#: The run stops after this many failed requests in a row, since the service must then be at fault.
MOST_FAILURES = 10

_counts_lock = threading.Lock()


class Rated(NamedTuple):
    """A service's answer to one question.

    Attributes:
        ratings: One for each candidate, or None for a reply that was refused, cut off or malformed.
        n_tokens: The tokens that the service reports for the request, or 0.
    """

    ratings: Ratings | None
    n_tokens: int = 0


class HostedJudge(HostedClient, Judge):
    """A judge behind an HTTP API. A subclass gives its `service`, `connect` and `request`.

    Args:
        model: The model's name, or on Azure the deployment's.
        max_tokens: About how much of an entry's text is sent. The default is 2,000 tokens.
        base_url: The endpoint. The default is the environment's, or else the provider's own.
        api_key: The key. The default is the environment's, but only for the environment's endpoint.
        concurrency: The most requests at once.
        timeout: The seconds to wait for a reply.
        **options: A subclass's settings that change the ratings.
    """

    error_class = JudgeError
    name_options = dict.fromkeys(["max_tokens", "concurrency", "timeout"], int)
    batch_size = 1
    _n_answered = _n_failed_in_a_row = 0

    def __init__(
        self,
        model: str | None = None,
        *,
        max_tokens: int | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        concurrency: int = 16,
        timeout: float = 120,
        **options: object,
    ) -> None:
        super().__init__(model, max_tokens=max_tokens, **options)
        if unknown := options.keys() - self.name_options.keys():
            raise InputError(f"The judge {self.provider} has no option {min(unknown)!r}.")
        if not self.model:
            raise InputError(f'Name the model that is to judge, as in "{self.provider}:MODEL".')
        self.max_tokens = 2000 if max_tokens is None else max_tokens
        self.base_url, self._api_key = self.service.url(base_url), api_key
        self.concurrency, self.timeout = concurrency, timeout
        if min(self.max_tokens, concurrency) < 1 or timeout <= 0:
            raise InputError(f"{self.name}: max_tokens, concurrency and timeout must be above 0.")

    def request(self, question: Question) -> Rated:
        """Make one request with `client`, and return the question's ratings and the tokens used."""
        raise NotImplementedError

    def rate(self, questions: list[Question]) -> list[Ratings | None]:
        return list(map(self._rate, questions))

    def settings(self) -> dict[str, object]:
        return {"name": self.name, "base_url": self.base_url}

    def opening(self, text: str, n_tokens: int | None = None) -> str:
        """Cut a text to about `n_tokens` tokens, or by default to about `max_tokens`."""
        size = BYTES_PER_TOKEN * (n_tokens or self.max_tokens)
        return text[:size].encode(errors="replace")[:size].decode(errors="ignore")

    def _rate(self, question: Question) -> Ratings | None:
        unrated = [None] * len(question.candidates)
        try:
            ratings, n_tokens = self._with_retries(lambda: self.request(question))
        except RequestFailure as failure:
            if not self._ends_run(failure):
                # A content filter or a limit on length would refuse the same entry again.
                return unrated if failure.status in (400, 413, 422) else None
            explanation = self._explain(failure, "Ratings")
        else:
            with _counts_lock:
                self.n_tokens += n_tokens if isinstance(n_tokens, int) else 0
                self._n_answered, self._n_failed_in_a_row = self._n_answered + 1, 0
            return unrated if ratings is None else ratings
        # Raised outside `except`, so that no traceback holds the SDK's error, which can quote the key.
        raise JudgeError(f"{self.name}: {explanation}")

    def _ends_run(self, failure: RequestFailure) -> bool:
        """Count a failure that retries did not cure, and say whether other entries would fail too."""
        with _counts_lock:
            self._n_failed_in_a_row += 1
        is_misconfigured = not self._n_answered and (failure.refuses_model or failure.lost)
        is_denied = failure.refuses_key or failure.out_of_quota or failure.status == 429
        return is_misconfigured or is_denied or self._n_failed_in_a_row >= MOST_FAILURES
