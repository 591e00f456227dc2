"""What is known about an entry's tags: each entity is a yes, a no or unknown.

| Entry                                   | Its tags | Rejected entities | All other entities |
|-----------------------------------------|----------|-------------------|--------------------|
| Tagged by a curator, or marked complete | yes      | no                | no                 |
| Partly reviewed                         | yes      | no                | unknown            |
| Untagged                                |          |                   | unknown            |

A tag that was accepted in bulk is the model's own word, and so counts as unknown.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple


class Known(NamedTuple):
    """What is known about one entry.

    Attributes:
        tags: The entities that it is about.
        accepted: Those of the tags that came from review.
        rejected: The entities that review turned down.
        complete: Whether the curator's file says that the tags are all of them, even if there are none.
        audited: Whether an audit says so.
        confirmed: Whether review says so, with the model's suggestions in view.
        automatic: Those of the tags that were accepted in bulk, unread.
    """

    tags: list[str]
    accepted: list[str]
    rejected: list[str]
    complete: bool = False
    audited: bool = False
    confirmed: bool = False
    automatic: Sequence[str] = ()

    @property
    def curated(self) -> list[str]:
        """The tags that the curator gave unprompted."""
        return [tag for tag in self.tags if tag not in self.accepted and tag not in self.automatic]

    @property
    def checked(self) -> bool:
        """Whether someone has said that no tag is missing."""
        return self.complete or self.audited or self.confirmed

    def is_complete(self, entities: Container[str]) -> bool:
        """Whether each of these entities that is no tag is a no.

        A tag that is none of them counts for nothing.
        """
        return self.checked or any(tag in entities for tag in self.curated)

    def unaided(self) -> "Known":
        """What the curator's file says without any review.

        If all its tags came from review, that is nothing.
        """
        return Known(self.curated, [], [], self.complete and bool(self.curated or not self.tags))

    def without_automatic(self) -> "Known":
        """What people have said."""
        if not self.automatic:
            return self
        return self._replace(tags=[tag for tag in self.tags if tag not in self.automatic], automatic=[])

    def after_accepting(self, entity: str, curated: bool) -> "Known":
        """With a yes. Unless it confirms a `curated` tag, the tag is marked as having come from review."""
        # A suggestion stays marked after the curator has copied it into the corpus.
        is_marked = not (curated and entity in self.curated)
        return self._replace(
            tags=_with(self.tags, entity),
            accepted=_with(self.accepted, entity) if is_marked else self.accepted,
            rejected=_without(self.rejected, entity),
            automatic=_without(self.automatic, entity),
        )

    def after_accepting_unread(self, entity: str) -> "Known":
        """With the model's own yes, which overrules no review."""
        if entity in self.accepted or entity in self.rejected or (self.checked and entity not in self.tags):
            return self
        return self._replace(tags=_with(self.tags, entity), automatic=_with(self.automatic, entity))

    def after_rejecting(self, entity: str, curated: bool) -> "Known":
        """With a no. A tag that the curator has added since its suggestion was rejected stays."""
        if not curated and entity in self.curated:
            return self
        return self._replace(
            tags=_without(self.tags, entity),
            accepted=_without(self.accepted, entity),
            rejected=_with(self.rejected, entity),
            automatic=_without(self.automatic, entity),
        )


def _with(names: Sequence[str], name: str) -> list[str]:
    return list(names) if name in names else [*names, name]


def _without(names: Sequence[str], name: str) -> list[str]:
    return [other for other in names if other != name]
