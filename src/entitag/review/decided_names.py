"""Applying decisions to the vocabulary: new entities, aliases, new names, merges and exclusions."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache

from entitag.corpus.naming import EntityNames
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.review.decisions import NOTHING_ELSE, Decision, NameSubject, TagSubject
from entitag.review.mangling import is_mangled
from entitag.terminal import first_few

MOST_REPORTED = 10


def with_decided_names(vocabulary: Vocabulary, decisions: Iterable[Decision]) -> Vocabulary:
    """Return the vocabulary with the accepted additions, aliases, renames, merges and exclusions.

    An entity that is merged into another hands its labels to that one.
    """
    accepted = [d.subject for d in decisions if isinstance(d.subject, NameSubject) and d.verdict == "accept"]
    if not accepted:
        return vocabulary
    names, entities = EntityNames.of(vocabulary), dict(vocabulary.by_name)
    inactive = {entity.name: entity for entity in vocabulary.inactive}
    merged_into: dict[str, str] = {}
    excluded = []

    def current(name: str) -> str:
        name = names(name)
        while name in merged_into:
            name = merged_into[name]
        return name

    for subject in accepted:
        name, owner = current(subject.name), current(subject.entity or subject.name)
        if subject.change == "rename" and (owner == name or owner not in entities):
            renamed = _renamed(entities.pop(name, Entity(name)), subject.as_shown, subject.entity)
            entities[renamed.name] = renamed
            merged_into |= dict.fromkeys([name, subject.entity], renamed.name)
            del merged_into[renamed.name]
            continue
        entity = entities.setdefault(owner, Entity(owner))
        if subject.change == "exclude":
            excluded.append(name)
        elif name != owner:
            merged, merged_into[name] = entities.pop(name, Entity(name)), owner
            entities[owner] = _with_names_of(entity, merged)

    def merged_link(name: str) -> str:
        return current(name) if name in merged_into else name

    listed = [entity for entity in entities.values() if entity.name not in inactive] + [*inactive.values()]
    return Vocabulary(
        (entity.with_links(merged_link) for entity in listed), [*vocabulary.excluded, *map(current, excluded)]
    )


def _renamed(entity: Entity, old: str, name: str) -> Entity:
    """The entity with a new name in each language that had the old one, which becomes an alias.

    If the old one is its label in another language than that of its name, only that label changes.
    """
    old = old if old in entity.labels.values() else entity.label
    labels = {tag: name if text == old else text for tag, text in entity.labels.items()}
    alt_labels = dict(entity.alt_labels)
    for tag in (tag for tag, text in entity.labels.items() if text == old):
        alt_labels[tag] = tuple(text for text in (*alt_labels.get(tag, ()), old) if text != name)
    if old != entity.label:
        return replace(entity, labels=labels, alt_labels=alt_labels)
    aliases = tuple(alias for alias in dict.fromkeys([*entity.aliases, entity.name]) if alias != name)
    return replace(entity, name=name, aliases=aliases, labels=labels, alt_labels=alt_labels)


def _with_names_of(entity: Entity, merged: Entity) -> Entity:
    """The entity with another's names as aliases, and with its labels in the languages that it lacks."""
    translations = {tag: text for tag, text in merged.labels.items() if text != merged.label}
    labels, alt_labels = translations | entity.labels, dict(entity.alt_labels)
    for tag in merged.labels | merged.alt_labels:
        texts = (*alt_labels.get(tag, ()), merged.labels.get(tag), *merged.alt_labels.get(tag, ()))
        alt_labels[tag] = tuple(dict.fromkeys(text for text in texts if text and text != labels.get(tag)))
    aliases = tuple(
        dict.fromkeys([*entity.aliases, merged.name, *merged.aliases, *filter(None, [merged.uri])])
    )
    return replace(entity, aliases=aliases, labels=labels, alt_labels=alt_labels)


def dismissed_names(decisions: Iterable[Decision]) -> list[str | tuple[str, str]]:
    """List the proposed names and aliases that were rejected, as `discover` takes them in `dismissed`."""
    subjects = (d.subject for d in decisions if isinstance(d.subject, NameSubject) and d.verdict == "reject")
    return [(subject.name, subject.entity) if subject.entity else subject.name for subject in subjects]


def without_misspellings(decisions: Sequence[Decision], entities: Vocabulary) -> list[Decision]:
    """Leave out the decisions whose typed entity is nearly, but not quite, a known one, and warn of them."""
    if not any(d.typed for d in decisions):
        return list(decisions)
    decisions = _with_notations_named(decisions, entities)
    typed = {d.subject.entity for d in decisions if d.typed and isinstance(d.subject, TagSubject)}
    unknown = sorted(name for name in typed - {NOTHING_ELSE} if not EntityNames.of(entities).listed(name))
    misspelled = {name: nearest for name in unknown if (nearest := nearest_names(name, entities))}
    if misspelled:
        reports = [
            f"{name!r} (did you mean {' or '.join(map(repr, near))}?)" for name, near in misspelled.items()
        ]
        warnings.warn(
            f"Left out, as no entity has the name: {first_few(reports, MOST_REPORTED)}. Correct the "
            "spelling, or list a new entity in the vocabulary.",
            stacklevel=3,
        )
    if new := [repr(name) for name in unknown if name not in misspelled]:
        warnings.warn(
            f"Typed names that are like no known one are new entities: {first_few(new, MOST_REPORTED)}.",
            stacklevel=3,
        )
    return [
        d for d in decisions if not (isinstance(d.subject, TagSubject) and d.subject.entity in misspelled)
    ]


def _with_notations_named(decisions: Sequence[Decision], entities: Vocabulary) -> list[Decision]:
    """Replace each typed notation by its entity's name, also where a spreadsheet has made 7 of 007."""
    names, coded = EntityNames.of(entities), [entity for entity in entities if entity.notation]

    @cache
    def named(typed: str) -> str:
        if name := names.listed(typed):
            return name if name in entities.by_name and entities.by_name[name].notation == typed else typed
        owners = [entity.name for entity in coded if is_mangled(entity.notation, typed)]
        return owners[0] if len(owners) == 1 else typed

    return [
        d._replace(subject=d.subject._replace(entity=named(d.subject.entity)))
        if d.typed and isinstance(d.subject, TagSubject)
        else d
        for d in decisions
    ]


def nearest_names(typed: str, vocabulary: Vocabulary) -> list[str]:
    """The entities whose name, alias or label is spelled most like this."""
    owners = {name.casefold(): e.name for e in vocabulary for name in e.all_names}
    owners |= {name.casefold(): name for name in vocabulary.names}
    return list(dict.fromkeys(owners[name] for name in get_close_matches(typed.casefold(), owners)))
