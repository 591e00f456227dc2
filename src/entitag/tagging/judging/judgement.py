"""The summary of a judge's work that the user is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from entitag.terminal import counted


@dataclass
class Judgement:
    """What a judge was asked for one model, and what came of it. It prints as a few sentences.

    Attributes:
        judge: The judge's name.
        unchecked: Whether too few entries are tagged to learn its weight, so that a fixed one is used.
        weight: The weight of a rating's log-odds in the blend. It is 0 if the judge did not help.
        n_weighed: The tagged entries that it rated, from which the weight was learned.
        n_rated: The other entries that it rated.
        n_failed: The entries without a rating, as the reply was refused, cut off or malformed, or never came.
        n_unasked: The entries that were due, but for which earlier fits had left no room under the limit.
        n_sent: The entries that were sent. The other ratings were cached.
        n_tokens: The tokens of the entries sent, as the service reports them or else by estimate.
    """

    judge: str
    unchecked: bool = False
    weight: float = 0.0
    n_weighed: int = 0
    n_rated: int = 0
    n_failed: int = 0
    n_unasked: int = 0
    n_sent: int = 0
    n_tokens: int = 0

    @classmethod
    def total(cls, parts: Sequence[Judgement]) -> Judgement:
        """Combine the summaries of several models, by adding their counts and averaging the weights."""
        counts = (field.name for field in fields(cls) if field.name.startswith("n_"))
        return cls(
            parts[0].judge,
            any(part.unchecked for part in parts),
            sum(part.weight for part in parts) / len(parts),
            **{name: sum(getattr(part, name) for part in parts) for name in counts},
        )

    @property
    def needs_attention(self) -> bool:
        """Whether to warn the user: the judge was unchecked or ignored, or some entries got no rating."""
        return bool(self.unchecked or not self.weight or self.n_failed or self.n_unasked)

    @property
    def cost(self) -> str:
        """Sentences on what was sent, and on the entries that are left without a rating."""
        sentences = [f"Sent {_entries(self.n_sent)}, in about {self.n_tokens:,} tokens."]
        if self.n_failed:
            sentences.append(
                f"For {_entries(self.n_failed)}, the reply was refused, cut off, malformed or missing, so "
                "the local probabilities stand."
            )
        if self.n_unasked:
            sentences.append(f"The limit left {_entries(self.n_unasked)} unasked.")
        return " ".join(sentences)

    def __str__(self) -> str:
        if self.unchecked:
            outcome = (
                f"rated {_entries(self.n_rated)}. Too few are tagged to learn its weight, so the blend is "
                "fixed, and unchecked."
            )
        elif self.weight:
            outcome = (
                f"rated {_entries(self.n_rated)}. Its weight, {self.weight:.2f}, was learned from "
                f"{self.n_weighed:,} tagged ones."
            )
        else:
            outcome = (
                f"rated {_entries(self.n_weighed)} with known tags, and did not clearly improve on the local "
                "model. So it is ignored, and was asked no more."
            )
        return f"{self.judge} {outcome} {self.cost}"


def _entries(number: int) -> str:
    return counted(number, "entry", "entries")
