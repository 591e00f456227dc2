"""Checking a change to the entities, and making the decision that records it."""

from entitag.corpus.tag_cells import clean_names
from entitag.errors import InputError
from entitag.review.decided_names import nearest_names
from entitag.review.decisions import NOTHING_ELSE, NameSubject
from entitag.review.journal import Journal


def usable_name(journal: Journal, typed: object) -> str:
    """A name in the form that entities have, if an entity may have it."""
    names = clean_names([typed]) if isinstance(typed, str) else []
    if not names or names[0] == NOTHING_ELSE:
        raise InputError(f"An entity cannot be named {typed!r}.")
    if (name := journal.spelled(names[0])) in journal.entities.excluded:
        raise InputError(f"{name!r} is excluded from this collection's entities, or deprecated.")
    return names[0]


def known_entity(journal: Journal, typed: str) -> str:
    """The entity with this name, alias or URI."""
    name = journal.entities.names_by_uri.get(typed) or journal.spelled(usable_name(journal, typed))
    if name not in journal.entities.by_name:
        near = " or ".join(map(repr, nearest_names(name, journal.entities)))
        raise InputError(f"No entity has the name {name!r}.{f' Did you mean {near}?' if near else ''}")
    return name


def adding(journal: Journal, typed: str) -> NameSubject:
    """A new entity, whose name no other may have."""
    name = usable_name(journal, typed)
    if (owner := journal.spelled(name)) in journal.entities.by_name:
        raise InputError(f"{name!r} is {'an entity' if owner == name else f'a name of {owner!r}'} already.")
    return NameSubject(name)


def renaming(journal: Journal, entity: str, typed: str) -> NameSubject:
    """A new name for an entity. It may be one of its own aliases, but not a name of another entity."""
    entity, name = known_entity(journal, entity), usable_name(journal, typed)
    if name == entity:
        raise InputError(f"That is the name of {entity!r} already.")
    if (owner := journal.spelled(name)) != entity and owner in journal.entities.by_name:
        raise InputError(f"{name!r} is taken by the entity {owner!r}. To make the two one, merge them.")
    return NameSubject(entity, name, "rename")


def merging(journal: Journal, entity: str, into: str) -> NameSubject:
    """One entity as a further name of another."""
    entity, into = known_entity(journal, entity), known_entity(journal, into)
    if entity == into:
        raise InputError(f"Both names are those of one entity, {entity!r}.")
    return NameSubject(entity, into)


def excluding(journal: Journal, entity: str) -> NameSubject:
    """An entity that is no longer learned, suggested or evaluated."""
    return NameSubject(known_entity(journal, entity), change="exclude")
