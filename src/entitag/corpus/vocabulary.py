"""The entities that entries can be tagged with."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from typing import Annotated, Any
from urllib.parse import quote

from entitag._util.memo import Memo
from entitag.corpus.cells import is_missing
from entitag.errors import InputError
from entitag.storable import Shape, model_part

RELATIONS = ("broader", "narrower", "related")
OWN_URIS = "urn:entitag:"


@model_part("entity")
@dataclass(frozen=True)
class Entity:
    """Something that an entry can be about.

    `broader`, `narrower` and `related` hold the names of other entities. One side of a link is enough.
    """

    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    type: str = ""
    uri: str = ""
    notation: str = ""
    broader: tuple[str, ...] = ()
    narrower: tuple[str, ...] = ()
    related: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Normalise fields that come from a data frame as lists, numbers or missing values."""
        for detail in ("aliases", *RELATIONS):
            if type(names := getattr(self, detail)) is not tuple:
                names = [names] if isinstance(names, str) else names
                object.__setattr__(self, detail, tuple(names) if isinstance(names, Iterable) else ())
        for detail in ("description", "type", "uri", "notation"):
            if not isinstance(value := getattr(self, detail), str):
                object.__setattr__(self, detail, "" if is_missing(value) else str(value))

    @property
    def label(self) -> str:
        """The name, without the ` <URI>` suffix that distinguishes entities of the same name."""
        return self.name.removesuffix(f" <{self.uri}>")

    @property
    def stable_uri(self) -> str:
        """The URI, or else one that is made from the name."""
        return self.uri or OWN_URIS + quote(self.name, safe="", errors="replace")

    def with_links(self, name_of: Callable[[str], str]) -> "Entity":
        """Return the entity with `name_of` applied to each of its broader, narrower and related links."""
        links: dict[str, Any] = {
            relation: tuple(map(name_of, targets))
            for relation in RELATIONS
            if (targets := getattr(self, relation))
        }
        return replace(self, **links) if links else self

    @property
    def card(self) -> str:
        """The entity as a text for models to read: its names and its description."""
        names = ", ".join([re.sub("[-_]", " ", self.name), *self.aliases])
        return f"{names}: {self.description}" if self.description else names


@model_part("vocabulary", shares=("entities",))
class Vocabulary(Memo):
    """Entities in a fixed order, which is the column order of every score matrix.

    Args:
        entities: Names or `Entity` objects. They need no tagged entry.
        excluded: Names that are never learned, suggested or evaluated, even where entries carry them.
    """

    entities: Annotated[list[Entity], Shape("entities")]
    excluded: list[str]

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

    @property
    def by_name(self) -> dict[str, Entity]:
        """A mapping from each name to its entity."""
        return self.once("by name", lambda: {entity.name: entity for entity in self.entities})

    @property
    def names_by_uri(self) -> dict[str, str]:
        """Each entity's name under its `stable_uri`."""
        return self.once("by uri", lambda: {entity.stable_uri: entity.name for entity in self.entities})

    @property
    def cards(self) -> list[str]:
        """Each entity's `card`, which is its names and description as one text, in order."""
        return [entity.card for entity in self.entities]

    def with_tags(self, tags: Iterable[Iterable[str]]) -> "Vocabulary":
        """This vocabulary followed, in sorted order, by the tags that it lacks and does not exclude."""
        unlisted = {tag for entry_tags in tags for tag in entry_tags}.difference(self.names)
        return Vocabulary([*self.entities, *sorted(unlisted)], self.excluded)


def as_vocabulary(vocabulary: Vocabulary | Iterable[str] | None) -> Vocabulary:
    """Whatever the user gave as a vocabulary, as a `Vocabulary`."""
    if isinstance(vocabulary, Vocabulary):
        return vocabulary
    return Vocabulary(() if vocabulary is None else vocabulary)
