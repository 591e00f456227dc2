"""Reaching a field inside nested objects by a dotted name, such as `content.text`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from entitag.corpus.cells import column_key
from entitag.corpus.formats.interface import Record

MOST_LEVELS = 4  # how deep `dotted_cells` looks


def with_nested(record: Record, names: Sequence[str]) -> Record:
    """The record with a further cell for each dotted name that leads to one of its nested fields.

    A field that other records may have gets an empty cell, provided that its outermost object is there.
    """
    cells, paths = dict(record.cells), dict(record.nested or {})
    present = set(map(column_key, cells))
    for name in names:
        if column_key(name) not in present and _first_step(cells, name):
            paths[name], cells[name] = _follow(record.cells, name)
    return record._replace(cells=cells, nested=paths)


def has_field(cells: Mapping[str, Any], path: Sequence[str]) -> bool:
    """Whether nested objects have the field that a path of keys leads to, even if it is empty."""
    value: Any = cells
    for at, key in enumerate(path):
        if isinstance(value, list):
            return any(has_field(item, path[at:]) for item in value)
        if not (isinstance(value, Mapping) and key in value):
            return False
        value = value[key]
    return True


def without_field(value: Any, path: Sequence[str]) -> Any:
    """Return a copy of nested objects without the field that a path of keys leads to."""
    if isinstance(value, list):
        return [without_field(item, path) for item in value]
    if not isinstance(value, Mapping):
        return value
    first, *rest = path
    return {
        key: without_field(inner, rest) if key == first else inner
        for key, inner in value.items()
        if rest or key != first
    }


def with_cells(fields: Mapping[str, Any], cells: Mapping[str, Any], record: Record) -> dict[str, Any]:
    """Return a record's fields with new cells set. A cell that came from a nested field is set there."""
    for name, cell in cells.items():
        fields = _with_field(fields, (record.nested or {}).get(name, (name,)), cell)
    return dict(fields)


def _with_field(value: Any, path: Sequence[str], cell: Any) -> Any:
    """Set the field that a path of keys leads to. A list on the way gets an object per item of the cell."""
    if not path:
        return cell
    if isinstance(value, list):
        by_item = {str(_follow(item, ".".join(path))[1]): item for item in value}
        return [by_item.get(str(item)) or _with_field({}, path, item) for item in cell]
    fields = value if isinstance(value, Mapping) else {}
    return {**fields, path[0]: _with_field(fields.get(path[0]), path[1:], cell)}


def dotted_cells(cells: Mapping[str, Any], levels: int = MOST_LEVELS) -> Iterator[tuple[str, Any]]:
    """Flatten nested objects: yield each value with its dotted name, such as `content.text`."""
    for name, cell in cells.items():
        if isinstance(cell, Mapping) and levels > 1:
            yield from ((f"{name}.{inner}", value) for inner, value in dotted_cells(cell, levels - 1))
        else:
            yield name, cell


def _follow(value: Any, name: str) -> tuple[tuple[str, ...], Any]:
    """The keys that a dotted name stands for, and their value. In a list, each item is followed."""
    if isinstance(value, list):
        found = [
            (path, inner) for path, inner in (_follow(item, name) for item in value) if inner is not None
        ]
        items = [item for _, inner in found for item in (inner if isinstance(inner, list) else [inner])]
        return found[0][0] if found else tuple(name.split(".")), items
    if not (isinstance(value, Mapping) and (step := _first_step(value, name))):
        return tuple(name.split(".")), None
    key, rest = step
    path, inner = _follow(value[key], rest) if rest else ((), value[key])
    return (key, *path), inner


def _first_step(fields: Mapping[Any, Any], name: str) -> tuple[str, str] | None:
    """The longest key with which a dotted name begins, and the rest of the name. Keys may hold dots too."""
    keys, pieces = {column_key(str(key)): key for key in fields}, name.split(".")
    for end in range(len(pieces), 0, -1):
        if (key := keys.get(column_key(".".join(pieces[:end])))) is not None:
            return key, ".".join(pieces[end:])
    return None
