"""A suggested tag and the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from entitag._util.tabular import Tabular

Kind = Literal["new", "missing", "doubtful", "audit"]

#: An entry looks unlike the tagged ones if its chance of being on topic is under this.
UNLIKE = 0.5


class Match(NamedTuple):
    """Words of the entry that name the entity: `entry_text[start:end]`."""

    text: str
    start: int
    end: int


class SimilarEntry(NamedTuple):
    """A training entry that carries the entity, and its likeness to this entry, at most 1."""

    id: str
    similarity: float


@dataclass(frozen=True)
class Evidence:
    """Why an entity was suggested."""

    matches: tuple[Match, ...] = ()
    similar: tuple[SimilarEntry, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    """An entity for an entry.

    Attributes:
        entity: The entity's name.
        probability: The calibrated probability that the tag is right.
        evidence: The matched words and the most similar tagged entries.
        kind: `new` for an untagged entry, `missing` for a tagged one, `doubtful` for a tag that is there
            and looks wrong.
        id: The entry's id, or its position if it was given without one.
    """

    entity: str
    probability: float
    evidence: Evidence = Evidence()
    kind: Kind = "new"
    id: str = field(default="", compare=False)


class EntrySuggestions(list[Suggestion]):
    """The list of one entry's suggestions, best first.

    Attributes:
        on_topic: The chance that the entry is about anything in the vocabulary. The probabilities allow for
            it.
    """

    def __init__(self, suggestions: Iterable[Suggestion] = (), on_topic: float = 1.0) -> None:
        super().__init__(suggestions)
        self.on_topic = on_topic

    @property
    def unlike(self) -> bool:
        """Whether the entry looks unlike the tagged ones: more likely than not, no entity applies."""
        return self.on_topic < UNLIKE


class SuggestionTable(list[EntrySuggestions], Tabular):
    """The suggestions of some entries: a list for each. As a data frame, it has a row for each suggestion."""

    def to_columns(self) -> dict[str, list[Any]]:
        found = [suggestion for entry in self for suggestion in entry]
        return {
            name: [getattr(s, name) for s in found] for name in ("id", "entity", "probability", "kind")
        } | {
            "matches": [[match.text for match in s.evidence.matches] for s in found],
            "similar": [[entry.id for entry in s.evidence.similar] for s in found],
        }
