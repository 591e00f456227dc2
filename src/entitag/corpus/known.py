"""What is known about an entry's tags: each entity is a yes, a no or unknown.

| Entry                | Its tags | Rejected entities | All other entities |
|----------------------|----------|-------------------|--------------------|
| Tagged by a curator  | yes      | no                | no                 |
| Partly reviewed      | yes      | no                | unknown            |
| Untagged             |          |                   | unknown            |
"""

from typing import NamedTuple


class Known(NamedTuple):
    """What is known about one entry.

    Attributes:
        tags: The entities that it is about.
        accepted: Those of the tags that came from review.
        rejected: The entities that review turned down.
    """

    tags: list[str]
    accepted: list[str]
    rejected: list[str]

    @property
    def curated(self) -> list[str]:
        """The tags that the curator gave unprompted."""
        return [tag for tag in self.tags if tag not in self.accepted]

    @property
    def complete(self) -> bool:
        """Whether every entity that is no tag is a no."""
        return bool(self.curated)

    def after_accepting(self, entity: str, curated: bool) -> "Known":
        """With a yes. Unless it confirms a `curated` tag, the tag is marked as having come from review."""
        # A suggestion stays marked after the curator has copied it into the corpus.
        accepted = self.accepted if curated and entity in self.tags else _with(self.accepted, entity)
        return Known(_with(self.tags, entity), accepted, _without(self.rejected, entity))

    def after_rejecting(self, entity: str, curated: bool) -> "Known":
        """With a no. A tag that the curator has added since its suggestion was rejected stays."""
        if not curated and entity in self.curated:
            return self
        return Known(
            _without(self.tags, entity), _without(self.accepted, entity), _with(self.rejected, entity)
        )


def _with(names: list[str], name: str) -> list[str]:
    return names if name in names else [*names, name]


def _without(names: list[str], name: str) -> list[str]:
    return [other for other in names if other != name]
