"""Sending questions to a judge, up to the user's limit, and answering from the cache where possible."""

import logging
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

from entitag.embedding.parallel import run_batches
from entitag.errors import InputError, JudgeError, option
from entitag.judges.cache import RatingCache, Record, digest, entity_key, entry_key
from entitag.judges.judge import Judge, Question, valid_ratings
from entitag.terminal import counted, progress

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger(__name__)

JUDGE_LIMIT = 2000


class Answers(NamedTuple):
    """A judge's answers to a list of questions, and what they cost.

    Attributes:
        ratings: For each question, every rating of its entry by `entity_key`, including cached ones. It is
            None if the question was not sent because the limit was reached.
        n_sent: How many questions were sent. The others were answered from the cache.
        n_tokens: The tokens of the questions sent, as the service reports them or else by estimate.
    """

    ratings: list[dict[str, float | None] | None]
    n_sent: int
    n_tokens: int


@dataclass(frozen=True)
class JudgeRun:
    """A judge together with the limit on the questions that one command may send it.

    The number sent is kept in the cache, so copies of a run share the limit, even in other processes.

    Attributes:
        limit: The most questions to send.
        exact: Reuse only the answer to the very same question, since other examples may have given away the
            tags of a test fold. Otherwise any rating of the same text and entity is reused.
    """

    judge: Judge
    limit: int = JUDGE_LIMIT
    exact: bool = False
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        if not isinstance(self.limit, Integral) or self.limit < 0:
            raise InputError(f"{option('judge_limit')} must be a whole number from 0 up, not {self.limit!r}.")

    @property
    def n_left(self) -> int:
        """How many more questions may be sent."""
        return max(0, self.limit - self._cache.spent(self.id))

    def announce(self, cost: str) -> None:
        """Log what is about to be sent. For a hosted judge it is a warning, which shows by default."""
        log.log(logging.WARNING if self.judge.hosted else logging.INFO, f"{self.judge.name}: {cost}")

    def are_cached(self, texts: Iterable[str]) -> list[bool]:
        """Say for each text whether it has cached ratings. In an `exact` run, the answer is always no."""
        keys = list(map(entry_key, texts))
        found = {} if self.exact else self._cache.read(keys)
        return [key in found for key in keys]

    def ask(self, questions: Sequence[Question], likely: Sequence[Iterable[str]]) -> Answers:
        """Answer the questions from the cache, and send the others in order until the limit is spent.

        Args:
            questions: One for each entry.
            likely: For each entry, the names of the candidates that would be suggested. An entry that an
                earlier run asked about is sent again only if one of these has no rating yet, and then with
                only the unrated candidates.
        """
        keys = list(map(self._key, questions))
        records, wanted = self._cache.read(keys), dict[str, Question]()
        for key, question, names in zip(keys, questions, likely, strict=True):
            run, ratings = records.get(key, Record("", {}))
            new = tuple(entity for entity in question.candidates if entity_key(entity) not in ratings)
            if run != self.id and new and (not ratings or {entity.name for entity in new} & set(names)):
                wanted.setdefault(key, replace(question, candidates=new))
        sent, tokens_before = list(wanted.items())[: self.n_left], self.judge.n_tokens
        if again := [question for key, question in sent if key in records]:
            self.announce(
                f"{counted(len(again), 'more request')}, about "
                f"{sum(map(self.judge.estimate_tokens, again)):,} tokens, for entries that an earlier run "
                "asked about, and that have new candidates or got no reply."
            )
        records |= self._send(sent, records)
        n_tokens = self.judge.n_tokens - tokens_before or sum(self.judge.estimate_tokens(q) for _, q in sent)
        return Answers(
            [records[key].ratings if key in records else None for key in keys], len(sent), n_tokens
        )

    @property
    def _cache(self) -> RatingCache:
        return RatingCache(digest(self.judge.settings()))

    def _key(self, question: Question) -> str:
        if not self.exact:
            return entry_key(question.text)
        examples = [(example.text, example.tags) for example in question.examples]
        return f"question:{digest([question.text, list(map(entity_key, question.candidates)), examples])}"

    def _send(
        self, questions: list[tuple[str, Question]], earlier: Mapping[str, Record]
    ) -> dict[str, Record]:
        judge, records = self.judge, dict[str, Record]()
        batches = [questions[at : at + judge.batch_size] for at in range(0, len(questions), judge.batch_size)]
        done = run_batches(lambda batch: self._send_batch(batch, earlier), batches, judge.concurrency)
        bar: tqdm[None] = progress(None, f"Asking {judge.name}", len(questions), "entry")
        with closing(done), bar:
            for batch in done:
                records |= batch
                bar.update(len(batch))
        return records

    def _send_batch(
        self, batch: list[tuple[str, Question]], earlier: Mapping[str, Record]
    ) -> dict[str, Record]:
        """Ask one batch of questions, and cache the answers with the entries' earlier ratings."""
        cache, questions = self._cache, [question for _, question in batch]
        cache.spend(self.judge.name, self.id, len(batch))
        reply = self.judge.rate(list(questions))
        if not isinstance(reply, Iterable) or len(answers := list(reply)) != len(questions):
            raise JudgeError(f"{self.judge.name} must return one list of ratings for each question.")
        records = {}
        for (key, question), answer in zip(batch, answers, strict=True):
            ratings = dict(earlier[key].ratings) if key in earlier else {}
            if answer is not None:  # a refusal or a malformed reply was paid for too, so it is kept
                given = valid_ratings(answer, question) or [None] * len(question.candidates)
                ratings |= zip(map(entity_key, question.candidates), given, strict=True)
            records[key] = Record(self.id, ratings)
        by_text = {entry_key(question.text): records[key] for key, question in batch}
        known = cache.read(by_text)  # later runs that are not exact can use an exact run's answers
        cache.write({key: record for key, record in by_text.items() if key not in known} | records)
        return records
