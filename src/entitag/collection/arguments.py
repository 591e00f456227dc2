"""Turning what a program passes to a `Collection` into entries, entities and decisions."""

from collections.abc import Iterable
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, column_key, is_missing, listed_names
from entitag.corpus.formats.frames import frame_records
from entitag.corpus.naming import EntityNames
from entitag.errors import InputError
from entitag.review.decided_names import nearest_names
from entitag.review.decisions import Decision, Verdict
from entitag.review.entity_changes import usable_name
from entitag.review.identity import opening, text_digest
from entitag.review.journal import Journal
from entitag.review.suggestions_file import read_verdict, tag_row


def position_of(journal: Journal, entry_id: object) -> int:
    """The position of the entry with this id, which may be given as a number."""
    if (position := journal.positions.get(cell_text(entry_id).strip())) is None:
        raise InputError(f"No entry has the id {entry_id!r}. Ids look like {journal.corpus.ids[0]!r}.")
    return position


def new_name(journal: Journal, typed: object) -> str:
    """The entity that has this name, or else the name of a new one."""
    return journal.spelled(usable_name(journal, typed))


def entity_named(journal: Journal, position: int, typed: object) -> str:
    """The entity with this name, label, URI or notation. An unknown name is new, unless nearly a known one.

    What is never suggested can be named only for an entry whose file has it as a tag.
    """
    if isinstance(typed, str) and journal.entities.left_out(tag := journal.spelled(typed)):
        if tag in journal.corpus.tags[position]:
            return tag
        if journal.entities.is_unlisted_uri(tag):
            raise InputError(f"The vocabulary does not list {tag!r}.")
    name = journal.entities.names_by_uri.get(str(typed)) or new_name(journal, typed)
    if EntityNames.of(journal.entities).listed(name) is None and (
        near := nearest_names(name, journal.entities)
    ):
        raise InputError(
            f"No entity has the name {name!r}. Did you mean {' or '.join(map(repr, near))}? If it is a new "
            f"one, call add_entity({name!r}) first."
        )
    return name


def entities_named(journal: Journal, position: int, typed: Iterable[object] | str) -> list[str]:
    """The entities of an entry's tags. One name may be given without a list."""
    names = [typed] if isinstance(typed, str) else list(typed)
    limits.check_size(len(names), limits.ENTRY_TAGS, "The entry", "tags")
    return [entity_named(journal, position, name) for name in names]


def frame_decisions(journal: Journal, frame: Any) -> list[Decision]:
    """The decisions in an edited table of suggestions or of entries. A fault in any row refuses all."""
    verdicts: dict[int, dict[str, Verdict]] = {}
    for place, cells, *_ in frame_records(frame):
        cells = {column_key(name): None if is_missing(cell) else cell for name, cell in cells.items()}
        try:
            position, own = _row_verdicts(journal, cells)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        for entity, verdict in own.items():
            if verdicts.setdefault(position, {}).setdefault(entity, verdict) != verdict:
                raise InputError(f"{place}: {entity!r} is both accepted and rejected for this entry.")
    return [d for position, own in verdicts.items() for d in journal.on_entry(position, own, "python")]


def _row_verdicts(journal: Journal, cells: dict[str, Any]) -> tuple[int, dict[str, Verdict]]:
    """The position of a row's entry, and the row's verdicts by entity. An undecided row has none."""
    if "id" not in cells or ("decision" if "entity" in cells else "tags") not in cells:
        raise InputError(
            f"the columns are {listed_names(list(cells))}. Suggestions need 'id', 'entity' and a 'decision' "
            "that says accept or reject. Entries need 'id' and 'tags'."
        )
    if "entity" not in cells:
        position, typed = _checked_position(journal, cells), cells["tags"]
        typed = [name for name in typed.split(";") if name.strip()] if isinstance(typed, str) else typed
        tags, now = (
            entities_named(journal, position, () if typed is None else typed),
            journal.entry(position).known.tags,
        )
        added: dict[str, Verdict] = {tag: "accept" for tag in tags if tag not in now}
        return position, added | {tag: "reject" for tag in now if tag not in tags}
    if (verdict := read_verdict(cells["decision"])) is None:
        if not cells.get("key") and _has_another_entrys_text(journal, cells):
            _checked_position(journal, cells)  # the ids have changed, so those of copies are unsafe too
        return -1, {}
    if not cells.get("key"):
        position = _checked_position(journal, cells)
        return position, {entity_named(journal, position, cells["entity"]): verdict}
    entry, entity = tag_row(cells).subject  # a suggestions file that was read into a frame
    if not (found := journal.finder.find([entry])[entry]):
        raise InputError(f"the entry {entry.id!r} is gone or has another text.")
    return found[0], {entity_named(journal, found[0], entity): verdict}


def _checked_position(journal: Journal, cells: dict[str, Any]) -> int:
    """The position of a row's entry. If the row has a text, that must be the entry's or its start."""
    position, given = position_of(journal, cells["id"]), cell_text(cells.get("text"))
    text = journal.corpus.texts[position]
    is_start = opening(text).startswith(opening(given.rstrip(". …"))) and not _has_another_entrys_text(
        journal, cells
    )
    if given != text and not is_start:
        raise InputError(
            f"the entry {journal.corpus.ids[position]!r} has another text now. Make the table again, or drop "
            "its text column to go by the ids alone."
        )
    return position


def _has_another_entrys_text(journal: Journal, cells: dict[str, Any]) -> bool:
    """Whether a row's text belongs to another entry than its id does, as after the ids were renumbered."""
    given, position = cell_text(cells.get("text")), journal.positions.get(cell_text(cells["id"]).strip())
    if not given or position is None or given == journal.corpus.texts[position]:
        return False
    return text_digest(given) != text_digest(journal.corpus.texts[position]) and journal.finder.has_text(
        given
    )
