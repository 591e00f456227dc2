"""The study's proposal of a weighted sum of name matches and embedding scores."""

from typing import Annotated, Self

import numpy as np

from entitag.errors import InputError
from entitag.methods.keyword import Keyword
from entitag.methods.registry import get_method
from entitag.scoring.curve import sweep
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, is_tag, values_at, with_values
from entitag.scoring.method import HeldOut, Method
from entitag.storable import FITTED, model_part

WEIGHTS = np.linspace(0, 1, 21)


@model_part("hybrid", shares=("entities",))
class Hybrid(Method):
    """`weight` times the keyword score, plus 1 - `weight` times a representation's score.

    Args:
        representation: The method that gives the embedding score.
        weight: From 0 to 1. By default, the one with the best Tag F1 on held-out scores.

    Attributes:
        weight_: The weight in use.
    """

    needs_vectors = True

    representation: str | Method
    weight: float | None
    keyword_: Annotated[Keyword, FITTED]
    representation_: Annotated[Method, FITTED]
    typical_: float
    weight_: float

    def __init__(self, representation: str | Method = "kmeans", weight: float | None = None) -> None:
        self.representation = representation
        self.weight = weight

    @property
    def name(self) -> str:
        return "hybrid"

    def fit(self, examples: Examples) -> Self:
        self.fit_held_out(examples)
        return self

    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        if self.weight is not None and not 0 <= self.weight <= 1:
            raise InputError(f"The weight must be from 0 to 1, not {self.weight}.")
        self.keyword_, self.representation_ = Keyword().fit(examples), get_method(self.representation)
        rows, similarities = self.representation_.fit_held_out(examples, every_row=every_row)
        held = examples.select(rows)
        self.typical_ = float(similarities.data.mean()) if similarities.nnz else 0.0
        base, change = self._base_and_change(self.keyword_.score(held.entries), similarities)
        self.weight_ = _best_weight(base, change, held) if self.weight is None else self.weight
        return HeldOut(rows, with_values(base, base.data + self.weight_ * change.data))

    def score(self, entries: Entries) -> Scores:
        base, change = self._base_and_change(
            self.keyword_.score(entries), self.representation_.score(entries)
        )
        return with_values(base, base.data + self.weight_ * change.data)

    def _base_and_change(self, matches: Scores, similarities: Scores) -> tuple[Scores, Scores]:
        """Return the scores at weight 0, and how much each changes at weight 1.

        A name match that the representation did not score gets the mean held-out similarity.
        """
        pairs = with_values(matches, np.ones(matches.nnz, bool)) + with_values(
            similarities, np.ones(similarities.nnz, bool)
        )
        base = values_at(similarities, pairs, self.typical_).astype(np.float32)
        return with_values(pairs, base), with_values(
            pairs, values_at(matches, pairs).astype(np.float32) - base
        )


def _best_weight(base: Scores, change: Scores, held: Examples) -> float:
    (base, truth), (change, _) = held.known.measurable(base), held.known.measurable(change)
    correct, f1 = is_tag(base, truth), []
    for weight in WEIGHTS.tolist():
        values = base.data + weight * change.data
        f1.append(sweep(values, correct, truth.nnz, cuts=values[correct]).best_f1)  # the best cut is at a tag
    # A tiny corpus ties many weights; the middle one keeps both scores in play.
    tied = WEIGHTS[np.equal(f1, max(f1))]
    return float(tied[len(tied) // 2])
