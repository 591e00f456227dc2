"""The entities that entries can be tagged with."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike

from entitag.errors import InputError
from entitag.storable import storable


@storable("entity")
@dataclass(frozen=True)
class Entity:
    """Something that an entry can be about."""

    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    type: str = ""
    uri: str = ""


@storable("vocabulary")
class Vocabulary:
    """Entities in a fixed order, which is the column order of every score matrix.

    Args:
        entities: Names or `Entity` objects. They need no tagged entry.
        excluded: Names that are never learned, suggested or evaluated, even where entries carry them.
    """

    def __init__(self, entities: Iterable[str | Entity] = (), excluded: Iterable[str] = ()) -> None:
        for names in (entities, excluded):
            if isinstance(names, str | PathLike):
                raise InputError(
                    f"Expected a list of names, not {names!r}. To read a file, use read_vocabulary."
                )
        if isinstance(entities, set | frozenset):  # their order differs from run to run
            entities = sorted(entities, key=str)
        self.excluded = sorted(set(excluded))
        listed = (Entity(entity) if isinstance(entity, str) else entity for entity in entities)
        banned = set(self.excluded)
        self.entities = list({e.name: e for e in listed if e.name not in banned}.values())

    def __len__(self) -> int:
        return len(self.entities)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.entities)

    @property
    def names(self) -> list[str]:
        """The entities' names, in order."""
        return [entity.name for entity in self.entities]

    def with_tags(self, tags: Iterable[Iterable[str]]) -> "Vocabulary":
        """This vocabulary followed, in sorted order, by the tags that it lacks and does not exclude."""
        unlisted = {tag for entry_tags in tags for tag in entry_tags}.difference(self.names)
        return Vocabulary([*self.entities, *sorted(unlisted)], self.excluded)


def as_vocabulary(vocabulary: Vocabulary | Iterable[str] | None) -> Vocabulary:
    """Whatever the user gave as a vocabulary, as a `Vocabulary`."""
    if isinstance(vocabulary, Vocabulary):
        return vocabulary
    return Vocabulary(() if vocabulary is None else vocabulary)
