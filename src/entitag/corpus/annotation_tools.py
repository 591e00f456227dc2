"""Converting the exports of Prodigy, Label Studio and Annif to plain records with a text and tags."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from entitag.corpus.cells import cell_text, column_key
from entitag.corpus.column_names import is_tags_name, is_text_name
from entitag.corpus.columns import ACCEPTED, COMPLETE, REJECTED
from entitag.corpus.formats.interface import Record
from entitag.corpus.tag_cells import as_list, item_name
from entitag.errors import InputError

_ANSWERS = ("accept", "reject", "ignore")
ANNIF_FIELDS = {"document_id", "text", "metadata", "subjects"}


def as_entries(records: Iterable[Record], named_tags: Iterable[str] = ()) -> Iterator[Record]:
    """Convert an annotation tool's records to ones with cells for text and tags. Others pass unchanged.

    `named_tags` are the columns that the user named as tags.
    """
    rest = iter(records)
    if (first := next(rest, None)) is None:
        return iter(())
    tool, records = annotation_tool(first), chain([first], rest)
    if tool == "Prodigy":
        return _from_prodigy(records)
    if tool == "Label Studio":
        return map(_from_label_studio, records)
    if first.cells.keys() <= ANNIF_FIELDS:
        named = set(map(column_key, named_tags))
        return (_with_metadata(record, named) for record in records)
    return records


def annotation_tool(record: Record) -> str:
    """The tool of which a record is a task, if that must be converted to be read. It may be empty."""
    cells = _by_key(record)
    if _answer(cells) in _ANSWERS and {"label", "accept", "spans"} & cells.keys():
        return "Prodigy"
    return "Label Studio" if isinstance(cells.get("data"), Mapping) and "text" not in cells else ""


def _by_key(record: Record) -> dict[str, Any]:
    return {column_key(name): cell for name, cell in record.cells.items()}


def _answer(cells: dict[str, Any]) -> str:
    return str(cells.get("answer")).strip().lower()


def _with_metadata(record: Record, named_tags: set[str]) -> Record:
    """Lift the fields of Annif's `metadata`. Beside a `text`, only titles, abstracts and the like count.

    A field such as `keywords` is not lifted unless it is named, since it would be taken for the subjects.
    """
    if not isinstance(metadata := record.cells.get("metadata"), Mapping):
        return record
    has_text = "text" in record.cells
    lifted = {
        name: cell
        for name, cell in metadata.items()
        if name not in record.cells
        and (column_key(name) in named_tags or (is_text_name(name) if has_text else not is_tags_name(name)))
    }
    return record._replace(
        cells=lifted | record.cells,
        supplied=tuple(lifted) if has_text else (),
        nested={name: ("metadata", name) for name in lifted},
    )


def _from_prodigy(records: Iterable[Record]) -> Iterator[Record]:
    """Merge Prodigy's tasks into one record per text, with its accepted and rejected labels.

    A task asks about one label, or offers several. An entry is complete once it has an answer for every label
    in the export.
    """
    entries: dict[str, tuple[str, dict[str, bool]]] = {}
    for record in records:
        cells = _by_key(record)
        if (answer := _answer(cells)) not in _ANSWERS or "text" not in cells:
            raise InputError(f"{record.place}: a Prodigy task needs a text, and an answer among {_ANSWERS}.")
        if "label" not in cells and "accept" not in cells and cells.get("spans"):
            raise InputError(
                f"{record.place}: this task marks spans, which are not tags. Export a text classification."
            )
        _, verdicts = entries.setdefault(cell_text(cells["text"]), (record.place, {}))
        chosen = as_list(cells.get("accept"))
        if answer == "accept" and chosen is not None:
            offered = [option["id"] for option in as_list(cells.get("options")) or [] if "id" in option]
            verdicts |= dict.fromkeys(map(item_name, offered), False)
        if answer != "ignore":
            labels = as_list(cells.get("label")) or [cells.get("label")] if chosen is None else chosen
            verdicts |= dict.fromkeys(filter(None, map(item_name, labels)), answer == "accept")
    n_labels = len({label for _, verdicts in entries.values() for label in verdicts})
    for text, (place, verdicts) in entries.items():
        tags, is_complete = [label for label in verdicts if verdicts[label]], 0 < len(verdicts) == n_labels
        rejected = [label for label in verdicts if not verdicts[label]]
        known = {ACCEPTED: [] if is_complete else tags, REJECTED: rejected, COMPLETE: is_complete}
        yield Record(place, {"text": text, "tags": tags, **known})


def _from_label_studio(record: Record) -> Record:
    """Convert a Label Studio task. Its tags are its latest annotation's choices, never predictions."""
    task, tags = record.cells, []
    try:
        annotations = [item for item in task.get("annotations") or [] if not item.get("was_cancelled")]
        for result in annotations[-1]["result"] if annotations else []:
            if "labels" in result.get("value", {}):
                raise InputError(
                    f"{record.place}: this task marks spans, which are not tags. Export choices."
                )
            tags += result.get("value", {}).get("choices", [])
            tags += [path[-1] for path in result.get("value", {}).get("taxonomy", [])]
        cells = {name: task[name] for name in task.keys() & {"id"}} | task["data"]
    except (AttributeError, LookupError, TypeError) as error:
        raise InputError(f"{record.place}: this is not a task as Label Studio exports them.") from error
    return record._replace(cells=cells | {"tags": tags} if "annotations" in task else cells)
