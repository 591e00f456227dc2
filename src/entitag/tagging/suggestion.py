"""A suggested tag and the evidence for it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["new", "missing", "doubtful"]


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
    """

    entity: str
    probability: float
    evidence: Evidence = Evidence()
    kind: Kind = "new"
