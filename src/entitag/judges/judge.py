"""The base class of judges, and the questions that they are asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

from entitag._util.lazy_loader import LazyLoader
from entitag.corpus.vocabulary import Entity

BYTES_PER_TOKEN = 4

#: A judge's answer to one question: for each candidate, a number from 0 to 1 or None.
Ratings = Sequence[float | None]


class Example(NamedTuple):
    """A tagged entry that is similar to the one in question, and shows how the curator tags."""

    id: str
    text: str
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """One entry, with the candidate entities that a judge is to rate for it.

    Attributes:
        id: The entry's id.
        text: Its text.
        candidates: The entities to rate, in the order of their names.
        examples: Similar tagged entries, the most similar first. They never include the entry itself or a
            near copy of it.
    """

    id: str
    text: str
    candidates: tuple[Entity, ...]
    examples: tuple[Example, ...] = ()


class Judge(LazyLoader):
    """Rates how well candidate entities fit entries. A subclass needs only a `name` and `rate`.

    Building a judge must be cheap: load models and clients on first use, in a `functools.cached_property`.

    Args:
        model: For a judge with a `provider`, the model's name. The default is its `default_model`.
        **options: Settings that change the ratings. They become part of `name`.
    """

    # No attribute here is annotated, since a model file would then hold it for the cross-encoder.

    #: The judge's name in messages. It also keys the cache, so change it when the ratings would change.
    name = ""
    #: The first part of "provider:model", for a judge that offers several models.
    provider = ""
    #: The model to use when the user names none.
    default_model = ""
    #: The options that a name may carry, as in "provider:model?concurrency=4", and how to read each.
    name_options = dict[str, Any]()  # noqa: RUF012
    #: Whether texts leave this machine.
    hosted = False
    #: Whether the questions should come with examples.
    reads_examples = True
    #: Whether a rating approximates the probability of the tag, and is not only a score to rank by.
    gives_probabilities = True
    #: The most questions that `rate` is given. Its answers are cached after each call.
    batch_size = 16
    #: How many threads may call `rate` at once.
    concurrency = 1
    #: The tokens that the judge's service has reported so far, if it reports any.
    n_tokens = 0

    def __init__(self, model: str | None = None, **options: object) -> None:
        if self.provider:
            self.model = model or self.default_model
            query = urlencode({key: value for key, value in sorted(options.items()) if value is not None})
            self.name = f"{self.provider}:{self.model}?{query}".removesuffix("?").removesuffix(":")

    def rate(self, questions: list[Question]) -> Sequence[Ratings | None]:
        """Return a list for each question, with a number from 0 to 1, or None, for each candidate.

        None in place of a whole list says that the question could not be put, so that a later run tries
        again. An exception stops the run.
        """
        raise NotImplementedError(f"{type(self).__name__} must implement rate.")

    def settings(self) -> dict[str, object]:
        """Return every setting that changes the ratings, as JSON values. Never include an API key."""
        return {"name": self.name}

    def estimate_tokens(self, question: Question) -> int:
        """Estimate how many tokens it takes to ask and answer a question."""
        cards = (entity.card for entity in question.candidates)
        return count_tokens(question.text, *cards, *(example.text for example in question.examples))

    @classmethod
    def class_for(cls, model: str) -> type[Judge]:
        """Return the class that runs this model, for a provider whose models need different classes."""
        return cls

    @classmethod
    def needs(cls) -> list[str]:
        """List what the user must still install or set, for `entitag judges` to show."""
        return []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


def count_tokens(*texts: str) -> int:
    """Estimate the tokens in some texts, without a tokenizer."""
    return math.ceil(sum(len(text.encode(errors="replace")) for text in texts) / BYTES_PER_TOKEN)


def valid_ratings(answer: object, question: Question) -> list[float | None] | None:
    """Convert a judge's answer to a list of floats, or return None if the answer is invalid.

    A valid answer has a number from 0 to 1, or None, for each candidate.
    """
    answer = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if not isinstance(answer, list | tuple) or len(answer) != len(question.candidates):
        return None
    if all(r is None or (isinstance(r, Real | np.bool_) and 0 <= float(r) <= 1) for r in answer):
        return [None if rating is None else float(rating) for rating in answer]
    return None
