"""What is known about an entry's tags: each entity is a yes, a no or unknown.

| Entry                                   | Its tags | Rejected entities | All other entities |
|-----------------------------------------|----------|-------------------|--------------------|
| Tagged by a curator, or marked complete | yes      | no                | no                 |
| Partly reviewed                         | yes      | no                | unknown            |
| Untagged                                |          |                   | unknown            |
"""

from collections.abc import Container
from typing import NamedTuple


class Known(NamedTuple):
    """What is known about one entry.

    Attributes:
        tags: The entities that it is about.
        accepted: Those of the tags that came from review.
        rejected: The entities that review turned down.
        complete: Whether the curator's file says that the tags are all of them, even if there are none.
        audited: Whether an audit says so.
    """

    tags: list[str]
    accepted: list[str]
    rejected: list[str]
    complete: bool = False
    audited: bool = False

    @property
    def curated(self) -> list[str]:
        """The tags that the curator gave unprompted."""
        return [tag for tag in self.tags if tag not in self.accepted]

    @property
    def checked(self) -> bool:
        """Whether someone has said that no tag is missing."""
        return self.complete or self.audited

    def is_complete(self, entities: Container[str]) -> bool:
        """Whether each of these entities that is no tag is a no.

        A tag that is none of them counts for nothing.
        """
        return self.checked or any(tag in entities for tag in self.curated)

    def unaided(self) -> "Known":
        """What the curator's file says without any review.

        If all its tags came from review, that is nothing.
        """
        return Known(self.curated, [], [], self.complete and bool(self.curated or not self.accepted))

    def after_accepting(self, entity: str, curated: bool) -> "Known":
        """With a yes. Unless it confirms a `curated` tag, the tag is marked as having come from review."""
        # A suggestion stays marked after the curator has copied it into the corpus.
        accepted = self.accepted if curated and entity in self.tags else _with(self.accepted, entity)
        return self._replace(
            tags=_with(self.tags, entity), accepted=accepted, rejected=_without(self.rejected, entity)
        )

    def after_rejecting(self, entity: str, curated: bool) -> "Known":
        """With a no. A tag that the curator has added since its suggestion was rejected stays."""
        if not curated and entity in self.curated:
            return self
        tags, accepted = _without(self.tags, entity), _without(self.accepted, entity)
        return self._replace(tags=tags, accepted=accepted, rejected=_with(self.rejected, entity))


def _with(names: list[str], name: str) -> list[str]:
    return names if name in names else [*names, name]


def _without(names: list[str], name: str) -> list[str]:
    return [other for other in names if other != name]
