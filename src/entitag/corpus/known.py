"""What is known about an entry's tags: each entity is a yes, a no or unknown.

| Entry                                   | Its tags | Rejected entities | All other entities |
|-----------------------------------------|----------|-------------------|--------------------|
| Tagged by a curator, or marked complete | yes      | no                | no                 |
| Partly reviewed                         | yes      | no                | unknown            |
| Untagged                                |          |                   | unknown            |

A tag that was accepted in bulk was judged only by the model, and so counts as unknown.
"""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

#: What an entry says of an entity: it is the curator's own tag, a tag that was accepted in review or in bulk,
#: a rejected suggestion, or none of these.
TagState = Literal["curated", "accepted", "automatic", "rejected", "none"]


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
        removed: Those of the rejected entities that were deleted by hand from an export's tags.
    """

    tags: list[str]
    accepted: list[str]
    rejected: list[str]
    complete: bool = False
    audited: bool = False
    confirmed: bool = False
    automatic: Sequence[str] = ()
    removed: Sequence[str] = ()

    @property
    def curated(self) -> list[str]:
        """The tags that the curator gave unprompted."""
        return [tag for tag in self.tags if tag not in self.accepted and tag not in self.automatic]

    @property
    def checked(self) -> bool:
        """Whether someone has said that no tag is missing."""
        return self.complete or self.audited or self.confirmed

    def is_complete(self, entities: Container[str]) -> bool:
        """Whether the entry's lack of a tag for one of these entities means that it is not about that entity.

        That is so if someone has checked the entry, or if the curator tagged it with any of the entities.
        """
        curated = self.curated if self.accepted or self.automatic else self.tags
        return any(tag in entities for tag in curated) or self.checked

    def without_review(self) -> Known:
        """Return what is known from the curator's own tags alone.

        An entry whose tags all came from review becomes untagged, even if it was marked complete.
        """
        return Known(self.curated, [], [], self.complete and bool(self.curated or not self.tags))

    def without_automatic(self) -> Known:
        """What is known without the tags that were accepted in bulk."""
        if not self.automatic:
            return self
        return self._replace(tags=[tag for tag in self.tags if tag not in self.automatic], automatic=[])

    def with_hand_edits(self) -> Known:
        """Reconcile an exported file's review columns with its tags, which the curator may have edited since.

        A tag that was added overrules its rejection. A tag from review that was deleted counts as rejected.
        """
        if not (self.accepted or self.rejected or self.automatic):
            return self
        removed = [tag for tag in dict.fromkeys([*self.accepted, *self.automatic]) if tag not in self.tags]
        return self._replace(
            accepted=[tag for tag in self.accepted if tag in self.tags],
            automatic=[tag for tag in self.automatic if tag in self.tags],
            rejected=[tag for tag in dict.fromkeys([*self.rejected, *removed]) if tag not in self.tags],
            removed=removed,
        )

    def state(self, entity: str) -> TagState:
        """Return whether the entity is a tag of the entry, and where that tag or its rejection came from."""
        if entity not in self.tags:
            return "rejected" if entity in self.rejected else "none"
        return (
            "automatic" if entity in self.automatic else "accepted" if entity in self.accepted else "curated"
        )

    def with_state(self, entity: str, state: TagState) -> Known:
        """Return a copy in which the entity has this state. A tag that stays keeps its position."""

        def listing(names: Sequence[str], *states: TagState) -> list[str]:
            if state not in states:
                return [name for name in names if name != entity]
            return list(names) if entity in names else [*names, entity]

        return self._replace(
            tags=listing(self.tags, "curated", "accepted", "automatic"),
            accepted=listing(self.accepted, "accepted"),
            rejected=listing(self.rejected, "rejected"),
            automatic=listing(self.automatic, "automatic"),
            removed=listing(self.removed),
        )
