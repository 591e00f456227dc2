"""The entities that entries can be tagged with."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Annotated, Any
from urllib.parse import quote

from entitag._util.memo import Memo
from entitag.corpus.cells import URI, is_missing
from entitag.corpus.labels import best_first, is_in_language, suits_language
from entitag.errors import InputError
from entitag.storable import Shape, model_part

RELATIONS = ("broader", "narrower", "related")
LINKS = (*RELATIONS, "replaced_by")
OWN_URIS = "urn:entitag:"
_FIELD_TYPES = (tuple,) * 5 + (str,) * 4  # of the fields that `Entity` normalises


def _uri_made_from(name: str) -> str:
    return OWN_URIS + quote(name, safe="", errors="replace")


@model_part("entity")
@dataclass(frozen=True)
class Entity:
    """Something that an entry can be about.

    `broader`, `narrower` and `related` hold the names of other entities. One side of a link is enough.

    `name`, `aliases` and `description` are in the language that the vocabulary was read for. `labels` (the
    preferred ones), `alt_labels` and `descriptions` hold those of every language, under lower-case language
    tags. Two entities that differ only in these are equal.

    A `deprecated` entity is never suggested. Its tags count for the entity that it is `replaced_by`.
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
    labels: dict[str, str] = field(default_factory=dict, compare=False)
    alt_labels: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    descriptions: dict[str, str] = field(default_factory=dict, compare=False)
    deprecated: bool = False
    replaced_by: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Normalise fields that come from a data frame as lists, numbers or missing values."""
        lists = self.aliases, self.broader, self.narrower, self.related, self.replaced_by
        texts = self.description, self.type, self.uri, self.notation
        if tuple(map(type, lists + texts)) == _FIELD_TYPES:
            return
        for detail in ("aliases", *LINKS):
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

    def label_in(self, language: str) -> str:
        """The preferred label in a language, given by its tag or name. Without one, this is `label`."""
        own = [label for label in self.labels.items() if is_in_language(label[0], language)]
        return best_first(own, language)[0][1] if own else self.label

    def in_language(self, language: str) -> Entity:
        """The entity with the name, aliases and description that texts in this language would use.

        The name may then be that of another entity too.
        """
        if not any(self.labels) and not any(self.alt_labels):
            return self
        ranked = best_first(self.labels.items(), language)
        name = ranked[0][1] if self.label in self.labels.values() else self.label
        labels = ranked + [(tag, text) for tag, texts in self.alt_labels.items() for text in texts]
        suited = [text for tag, text in labels if suits_language(tag, language)]
        others = {name, *(text for _, text in labels if text not in suited)}
        aliases = tuple(text for text in dict.fromkeys([*self.aliases, *suited]) if text not in others)
        description = self.description
        if not description or description in self.descriptions.values():
            notes = best_first(self.descriptions.items(), language)
            description = next((text for tag, text in notes if suits_language(tag, language)), "")
        return Entity(name, aliases, description)

    @property
    def all_names(self) -> list[str]:
        """The name, the aliases, and the labels of every language."""
        alt_labels = (text for texts in self.alt_labels.values() for text in texts)
        return list(dict.fromkeys([self.name, *self.aliases, *self.labels.values(), *alt_labels]))

    @property
    def stable_uri(self) -> str:
        """The URI, or the name if that is a URI, or else one that is made from the name."""
        return self.uri or (self.name if URI.fullmatch(self.name) else _uri_made_from(self.name))

    @property
    def key(self) -> str:
        """An identifier that is the same in every language: the URI, or else one label with its language.

        It is empty for an entity that has no URI and fewer than two preferred labels.
        """
        if self.uri or len(self.labels) < 2:
            return self.uri
        return f"{self.labels[min(self.labels)]}@{min(self.labels)}"

    def with_links(self, name_of: Callable[[str], str]) -> Entity:
        """Return the entity with `name_of` applied to each of its links to other entities."""
        links: dict[str, Any] = {
            relation: tuple(map(name_of, targets))
            for relation in LINKS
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
            Deprecated entities without a replacement are added to these.

    Attributes:
        inactive: The entities that are excluded or deprecated. They are kept so that their tags are known.
    """

    entities: Annotated[list[Entity], Shape("entities")]
    excluded: list[str]
    inactive: list[Entity]

    def __init__(self, entities: Iterable[str | Entity] = (), excluded: Iterable[str] = ()) -> None:
        for names in (entities, excluded):
            if isinstance(names, str | PathLike):
                raise InputError(
                    f"Expected a list of names, not {names!r}. To read a file, use read_vocabulary."
                )
        if isinstance(entities, set | frozenset):  # their order differs from run to run
            entities = sorted(entities, key=str)
        given = list(map(_as_entity, entities))
        current = {entity.name: entity for entity in given if not entity.deprecated}
        deprecated = {e.name: e for e in given if e.deprecated and e.name not in current}
        banned = set(excluded)
        self.entities = [entity for name, entity in current.items() if name not in banned]
        self.inactive = [
            *(entity for name, entity in current.items() if name in banned),
            *deprecated.values(),
        ]
        unreplaced = (e.name for e in self.inactive if e.deprecated and e.name not in self.replacements)
        self.excluded = sorted(banned.union(unreplaced))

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
        """Each entity's name under its `stable_uri`.

        The learned documents of release 0.2.0 have a URI made from the name even where that is a URI itself.
        """

        def index() -> dict[str, str]:
            stored = {_uri_made_from(e.name): e.name for e in self.entities if e.stable_uri == e.name}
            return stored | {entity.stable_uri: entity.name for entity in self.entities}

        return self.once("by uri", index)

    @property
    def names_by_key(self) -> dict[str, str]:
        """Each entity's name under its `key`, unless it has none or shares it."""

        def index() -> dict[str, str]:
            uses = Counter(entity.key for entity in self)
            return {entity.key: entity.name for entity in self if entity.key and uses[entity.key] == 1}

        return self.once("by key", index)

    def key_of(self, name: str) -> str:
        """The `key` of the entity that has this name, or else an empty string."""
        return self.by_name[name].key if name in self.by_name else ""

    @property
    def languages(self) -> list[str]:
        """The tags of the languages that any entity has a preferred label in, sorted."""
        return self.once(
            "languages", lambda: sorted({tag for entity in self for tag in entity.labels if tag})
        )

    @property
    def cards(self) -> list[str]:
        """Each entity's `card`, which is its names and description as one text, in order."""
        return [entity.card for entity in self.entities]

    @property
    def replacements(self) -> dict[str, str]:
        """The current entity that each deprecated one leads to, where there is exactly one."""
        return self.once("replacements", lambda: _replacements([*self.entities, *self.inactive]))

    def in_language(self, language: str) -> list[Entity]:
        """Each entity as `Entity.in_language` gives it, in order."""
        return self.once(("in", language), lambda: [entity.in_language(language) for entity in self])

    def left_out(self, tag: str) -> bool:
        """Whether a tag is kept out of learning and suggesting: it is excluded, or `is_unlisted_uri`."""
        return tag in self.once("excluded", lambda: set(self.excluded)) or self.is_unlisted_uri(tag)

    def is_unlisted_uri(self, tag: str) -> bool:
        """Whether the vocabulary identifies its entities by URI, and this tag is another URI."""
        has_uris = self.once("has uris", lambda: any(e.uri and not e.uri.startswith(OWN_URIS) for e in self))
        return has_uris and bool(URI.fullmatch(tag)) and not (tag in self.by_name or tag in self.names_by_uri)

    def with_tags(self, tags: Iterable[Iterable[str]]) -> Vocabulary:
        """This vocabulary followed, in sorted order, by the tags that it lacks and does not exclude.

        A tag that `is_unlisted_uri` is excluded.
        """
        listed = [*self.entities, *self.inactive]
        unlisted = {tag for entry_tags in tags for tag in entry_tags}.difference(e.name for e in listed)
        uris = set(filter(self.is_unlisted_uri, unlisted))
        return Vocabulary([*listed, *sorted(unlisted - uris - set(self.excluded))], [*self.excluded, *uris])


def _as_entity(given: object) -> Entity:
    if isinstance(given, str):
        return Entity(given)
    if not isinstance(given, Entity):
        raise InputError(f"A vocabulary holds names as text, or `Entity` objects, not {given!r:.60}.")
    return given


def _replacements(entities: list[Entity]) -> dict[str, str]:
    """Map each deprecated entity to the current one that replaces it, where there is exactly one.

    The links are followed backwards from the current entities, so that chains and cycles take linear time.
    """
    predecessors, ends = defaultdict(list), defaultdict[str, set[str]](set)
    for entity in entities:
        for successor in entity.replaced_by if entity.deprecated else ():
            predecessors[successor].append(entity.name)
    waiting = [(e.name, e.name) for e in entities if e.name in predecessors and not e.deprecated]
    while waiting:
        name, end = waiting.pop()
        for old in predecessors[name]:
            if end not in ends[old] and len(ends[old]) < 2:  # two are enough to show a split
                ends[old].add(end)
                waiting.append((old, end))
    return {name: min(own) for name, own in ends.items() if len(own) == 1}


def as_vocabulary(vocabulary: Vocabulary | Iterable[str] | None) -> Vocabulary:
    """Convert names, or None, to a `Vocabulary`. One that is given is returned as it is."""
    if isinstance(vocabulary, Vocabulary):
        return vocabulary
    return Vocabulary(() if vocabulary is None else vocabulary)
