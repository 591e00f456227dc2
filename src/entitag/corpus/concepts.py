"""Concepts as vocabulary files list them, in all their languages, and how they become entities."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from entitag.corpus.labels import Label, best_first, suits_language
from entitag.corpus.vocabulary import Entity


@dataclass(slots=True)
class Concept:
    """What a file says of one concept, before a language is chosen for its name.

    Attributes:
        name: A name for every language. If it is also one of the `labels`, the language chooses among them.
        labels: The preferred labels. Of several in one language, the first counts.
        alt_labels: Its other names.
        notes: Its descriptions, best first.
        links: Under each of `LINKS`, the other concepts by URI, label or notation.
    """

    name: str = ""
    uri: str = ""
    labels: list[Label] = field(default_factory=list)
    alt_labels: list[Label] = field(default_factory=list)
    notes: list[Label] = field(default_factory=list)
    type: str = ""
    notation: str = ""
    links: dict[str, tuple[str, ...]] = field(default_factory=dict)
    deprecated: bool = False
    place: str = field(default="", compare=False)

    @property
    def names(self) -> set[str]:
        """Its name and its preferred labels."""
        return {self.name, *(text for _, text in self.labels)} - {""}

    def add(self, later: Concept) -> None:
        """Merge in the same concept from a later file. This one's details win; another name is an alias."""
        self.labels = self.labels + later.labels
        self.alt_labels = self.alt_labels + later.alt_labels
        if later.name and later.name not in self.names:
            self.alt_labels.append(("", later.name))
        self.notes = self.notes + later.notes
        self.uri, self.type = self.uri or later.uri, self.type or later.type
        self.notation, self.deprecated = self.notation or later.notation, self.deprecated or later.deprecated
        for link, targets in later.links.items():
            self.links[link] = tuple(dict.fromkeys([*self.links.get(link, ()), *targets]))

    def entity(self, language: str) -> Entity:
        """Convert to an entity with the name, aliases and description that it has in this language."""
        labels = _first_by_language(self.labels)
        further = [(tag, text) for tag, text in self.labels if labels[tag] != text] + self.alt_labels
        ranked, name = best_first(labels.items(), language) + further, self.name
        if not name or name in labels.values():
            name = ranked[0][1] if ranked else self.uri
        aliases = [text for tag, text in ranked if text != name and suits_language(tag, language)]
        descriptions = [text for tag, text in self.notes if suits_language(tag, language)]
        alt_labels: dict[str, tuple[str, ...]] = {}
        for tag, text in dict.fromkeys(further):
            alt_labels[tag] = (*alt_labels.get(tag, ()), text)
        links: dict[str, Any] = self.links
        return Entity(
            name,
            tuple(dict.fromkeys(aliases)),
            descriptions[0] if descriptions else "",
            self.type,
            self.uri,
            self.notation,
            labels=labels,
            alt_labels=alt_labels,
            descriptions=_first_by_language(self.notes),
            deprecated=self.deprecated,
            **links,
        )


def _first_by_language(labels: Iterable[Label]) -> dict[str, str]:
    first: dict[str, str] = {}
    for tag, text in labels:
        first.setdefault(tag, text)
    return first


def joined(files: Sequence[list[Concept]]) -> list[Concept]:
    """Merge the concepts of several files, so that each occurs once.

    Two are the same if they have one URI, or if either has none and they alone share a name or a label.
    """
    concepts = list(files[0])
    for file in files[1:]:
        by_uri = {concept.uri: concept for concept in concepts if concept.uri}
        earlier, own = _by_name(concepts), _by_name(file)
        for concept in file:
            unshared = (name for name in sorted(concept.names) if len(earlier[name]) == len(own[name]) == 1)
            namesakes = (earlier[name][0] for name in unshared)
            same = by_uri.get(concept.uri) or next(
                (other for other in namesakes if not (other.uri and concept.uri)), None
            )
            if same:
                same.add(concept)
            else:
                concepts.append(concept)
    return concepts


def _by_name(concepts: Iterable[Concept]) -> defaultdict[str, list[Concept]]:
    found = defaultdict(list)
    for concept in concepts:
        for name in concept.names:
            found[name].append(concept)
    return found


def as_entities(concepts: list[Concept], language: str) -> list[Entity]:
    """Convert concepts to entities that have distinct names in a language, and links that give those names.

    The list is emptied on the way, so that the entities reuse the memory of the concepts.
    """
    concepts.reverse()
    entities = [concepts.pop().entity(language) for _ in range(len(concepts))]
    return _linked(list(with_unique_names(entities)))


def with_unique_names(entities: Sequence[Entity]) -> Iterator[Entity]:
    """Append the URI to each name that several entities share, and keep the plain name as an alias.

    A deprecated entity also gets the URI if its name is any name or label of a current one.
    """
    current = [entity for entity in entities if not entity.deprecated]
    uses = Counter(map(attrgetter("name", "deprecated"), entities))
    taken = {n.casefold() for e in current for n in e.all_names} if len(current) < len(entities) else set()
    for e in entities:
        if e.uri and (uses[e.name, e.deprecated] > 1 or (e.deprecated and e.name.casefold() in taken)):
            yield replace(e, name=f"{e.name} <{e.uri}>", aliases=(e.name, *e.aliases))
        else:
            yield e


def _linked(entities: list[Entity]) -> list[Entity]:
    """Resolve each link to an entity's name. A file may give a URI, a notation or a label in any case."""
    if not any(e.broader or e.narrower or e.related or e.replaced_by for e in entities):
        return entities
    name_of = {label.casefold(): e.name for e in entities for label in e.labels.values()}
    name_of |= {e.notation: e.name for e in entities} | {e.name.casefold(): e.name for e in entities}
    name_of |= {key: e.name for e in entities for key in (e.uri, f"<{e.uri}>", e.name)}
    return [e.with_links(lambda to: name_of.get(to) or name_of.get(to.casefold(), to)) for e in entities]
