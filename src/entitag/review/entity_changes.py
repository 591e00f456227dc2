"""Checking a change to the entities, and making the decision that records it."""

from entitag.corpus.tag_cells import clean_names
from entitag.errors import InputError
from entitag.review.decided_names import nearest_names
from entitag.review.decisions import NOTHING_ELSE, NameSubject
from entitag.review.journal import Journal


def usable_name(journal: Journal, typed: object) -> str:
    """Return a typed name in its normal form, and refuse one that is empty, reserved or excluded."""
    names = clean_names([typed]) if isinstance(typed, str) else []
    if not names or names[0] == NOTHING_ELSE:
        raise InputError(f"An entity cannot be named {typed!r}.")
    if (name := journal.spelled(names[0])) in journal.entities.excluded:
        raise InputError(f"{name!r} is excluded from this collection's entities, or deprecated.")
    return names[0]


def known_entity(journal: Journal, typed: str) -> str:
    """Return the name of the entity that has this name, alias or URI, and refuse an unknown one."""
    name = journal.entities.names_by_uri.get(typed) or journal.spelled(usable_name(journal, typed))
    if name not in journal.entities.by_name:
        near = " or ".join(map(repr, nearest_names(name, journal.entities)))
        raise InputError(f"No entity has the name {name!r}.{f' Did you mean {near}?' if near else ''}")
    return name


def adding(journal: Journal, typed: str) -> NameSubject:
    """Return the subject that adds an entity, and refuse a name that is in use."""
    name = usable_name(journal, typed)
    if (owner := journal.spelled(name)) in journal.entities.by_name:
        raise InputError(f"{name!r} is {'an entity' if owner == name else f'a name of {owner!r}'} already.")
    return NameSubject(name)


def renaming(journal: Journal, entity: str, typed: str) -> NameSubject:
    """Return the subject that renames an entity. The new name may be its own alias, but not another's."""
    entity, name = known_entity(journal, entity), usable_name(journal, typed)
    if name == entity:
        raise InputError(f"That is the name of {entity!r} already.")
    if (owner := journal.spelled(name)) != entity and owner in journal.entities.by_name:
        raise InputError(f"{name!r} is taken by the entity {owner!r}. To make the two one, merge them.")
    return NameSubject(entity, name, "rename")


def merging(journal: Journal, entity: str, into: str) -> NameSubject:
    """Return the subject that makes one entity an alias of another."""
    entity, into = known_entity(journal, entity), known_entity(journal, into)
    if entity == into:
        raise InputError(f"Both names are those of one entity, {entity!r}.")
    return NameSubject(entity, into)


def excluding(journal: Journal, entity: str) -> NameSubject:
    """Return the subject that stops an entity from being learned, suggested and evaluated."""
    return NameSubject(known_entity(journal, entity), change="exclude")
