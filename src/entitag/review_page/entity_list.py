"""The list of all entities, and the changes that a curator makes there."""

from collections import Counter
from itertools import islice

import numpy as np

from entitag.corpus.vocabulary import Entity
from entitag.review import entity_changes
from entitag.review.decisions import NameSubject
from entitag.review_page.controls import Controls
from entitag.review_page.queues import Queues
from entitag.review_page.requests import Json, expect
from entitag.review_page.session import Session
from entitag.terminal import counted
from entitag.words.tokens import folded

MOST_LISTED = 8  # names in a cell
N_COOCCURRING, MOST_READ = 3, 500  # the entities under "often with", and the entries read to find them


def vocabulary_screen(session: Session, controls: Controls) -> Json:
    """One page of the entities, the most used first, and those that were excluded in review."""
    journal, by_tag, waiting = session.journal, session.entries.by_tag, _waiting(session)
    names = journal.entities.once("alphabetical", lambda: sorted(journal.entities.names, key=folded))
    if controls.search:
        names = list(filter(session.search.entities(controls.search).__contains__, names))
    sort = controls.sort or "-tags"
    counts = {"tags": lambda name: len(by_tag.get(name, ())), "waiting": waiting.__getitem__}
    if (count := counts.get(sort.removeprefix("-"))) is not None:
        names = sorted(names, key=count, reverse=sort.startswith("-"))
    elif sort.startswith("-"):
        names = names[::-1]
    shown, pager = controls.paged(len(names))
    return {
        "rows": [_row(session, journal.entities.by_name[name], waiting[name]) for name in names[shown]],
        "excluded": [
            [subject.name, decision.step]
            for subject, decision in journal.names.items()
            if subject.change == "exclude"
        ],
        **pager,
    }


def entity_change(session: Session, asked: Json) -> NameSubject:
    """Return the subject of the change that a request asks for, and refuse one that cannot be made."""
    expect(asked, {"change": {"add", "rename", "merge", "exclude"}, "entity": str, "name": str})
    journal, entity, name = session.journal, asked["entity"], asked["name"]
    match asked["change"]:
        case "add":
            return entity_changes.adding(journal, name)
        case "rename":
            return entity_changes.renaming(journal, entity, name)
        case "merge":
            return entity_changes.merging(journal, entity, name)
    return entity_changes.excluding(journal, entity)


def consequences(session: Session, change: NameSubject) -> str:
    """Describe for the curator how a change to an entity will affect the tags."""
    name, by_tag = change.name, session.entries.by_tag
    own = by_tag.get(name, set())
    if change.change == "exclude":
        return (
            f"No tag changes: the {counted(len(own), 'tag')} of {name} will stay in your file, but no "
            f"longer be learned or evaluated. Its {counted(_waiting(session)[name], 'suggestion')} will go."
        )
    if not change.entity:
        n_naming = int(session.search.naming([name]).sum())
        return f"No tag changes. {name} is named in {counted(n_naming, 'entry', 'entries')}."
    n_both = len(own & by_tag.get(change.entity, set()))
    both = f" {counted(n_both, 'entry has', 'entries have')} both, and will keep one." if n_both else ""
    return f"{counted(len(own), 'tag')} will change to {change.entity}.{both} {name} stays as an alias."


def _waiting(session: Session) -> Counter[str]:
    """Count each entity's open suggestions."""
    pending = session.pending
    columns, counts = np.unique(pending.columns[Queues(session, Controls()).suggestions], return_counts=True)
    return Counter({pending.names[column]: n for column, n in zip(columns, counts.tolist(), strict=True)})


def _row(session: Session, entity: Entity, n_waiting: int) -> Json:
    from entitag.graph.relations import relations  # loads NetworkX

    entities, own = session.journal.entities, session.entries.by_tag.get(entity.name, ())
    together = Counter(tag for position in islice(own, MOST_READ) for tag in session.entries.tags(position))
    del together[entity.name]
    links = entities.once("relations", lambda: relations(entities))[entity.name]
    links = links | {"often with": [name for name, n in together.most_common(N_COOCCURRING) if n > 1]}
    return {
        "entity": entity.name,
        "about": [part for part in (entity.type, entity.description) if part],
        "uri": entity.uri,
        "aliases": entity.aliases,
        "links": [[kind, names[:MOST_LISTED], len(names)] for kind, names in links.items() if names],
        "n_tags": len(own),
        "n_waiting": n_waiting,
    }
