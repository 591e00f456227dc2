"""Writing an entry's new tags into its cells, the way that its file writes tags."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from entitag.corpus.assembly import Assembly
from entitag.corpus.column_names import is_numbered
from entitag.corpus.tag_cells import as_list, item_name, tag_items, unpacked, written_tags
from entitag.corpus.tag_styles import MARKINGS, TagStyle


@dataclass
class TagWriter:
    """Writes cells like those of one source. A tag that stays keeps its spelling, unless that is an alias.

    Attributes:
        example: A filled cell of the source, whose shape the new ones take.
        spelled: The entity that each of the source's tags means.
        uris: Each entity's URI.
        to_json: Whether the output can hold lists and objects.
        from_table: Whether the source's cells are all text.
    """

    part: Assembly
    example: object
    spelled: Mapping[str, str]
    uris: Mapping[str, str]
    to_json: bool
    from_table: bool

    def retagged(
        self, cells: dict[str, Any], columns: Sequence[str], tags: Sequence[str]
    ) -> dict[str, object]:
        """These columns' cells once they hold just these tags. A new one takes an empty numbered column."""
        kept = {
            name: [
                item
                for item in self._items(cells.get(name))
                if self._entity(item) in tags and not self._is_alias(item)
            ]
            for name in columns
        }
        present = {self._entity(item) for items in kept.values() for item in items}
        is_series = any(map(is_numbered, columns))
        for tag in (tag for tag in tags if tag not in present):
            column = next((name for name in columns if is_series and not kept[name]), columns[0])
            kept[column].append(self._item(tag))
        return {name: self._cell(items, cells.get(name)) for name, items in kept.items()}

    def entities(self, cells: dict[str, Any], columns: Sequence[str]) -> list[str]:
        """The tags in these columns."""
        return [self._entity(item) for name in columns for item in self._items(cells.get(name))]

    def as_written(self, cells: dict[str, Any], columns: Sequence[str]) -> list[str]:
        """The same, but an alias stays an alias."""
        items = (item for name in columns for item in self._items(cells.get(name)))
        return [item_name(item) if self._is_alias(item) else self._entity(item) for item in items]

    def listing(self, tags: Sequence[str]) -> object:
        """A cell for one of the columns that record the review."""
        names = [item_name(self._item(tag)) for tag in tags]
        if self.to_json:
            return names
        return self.part.style.join(names)

    def _items(self, cell: object) -> list[Any]:
        items = tag_items(cell)
        return self.part.split(written_tags(cell)) if items is None else items

    def _is_alias(self, item: object) -> bool:
        return self.part.names.is_alias(item_name(item))

    def _entity(self, item: object) -> str:
        name = self.part.names(item_name(item))
        return self.spelled.get(name, name)

    def _item(self, tag: str) -> object:
        name = self.uris.get(tag, tag) if self.part.has_uris or self._style.marking == MARKINGS[0] else tag
        if isinstance(first := next(iter(as_list(self.example) or []), None), Mapping):
            field = next((field for field in ("name", "tag") if field in first), "label")
            return {"uri" if "uri" in first and ":" in name else field: name}
        return name

    def _cell(self, items: list[Any], before: object) -> object:
        shape = unpacked(before if tag_items(before) is not None else self.example)
        names = list(map(item_name, items))
        if isinstance(shape, Mapping) and "choices" not in shape and not shape.keys() & {"uri", "name"}:
            kind = type(next(iter(shape.values()), 1))
            value: object = {
                label: kind(label in names) if kind in (bool, int) else float(label in names)
                for label in [*shape, *names]
            }
        elif tag_items(shape) is None and (self.from_table or not self.to_json):
            return names if self.to_json else self._style.join(names)
        elif tag_items(shape) is None:
            return self._style.join(names) if shape else names
        else:
            value = items
        if self.to_json:
            return value
        is_plain = not self.from_table and value == names
        return self._style.join(names) if is_plain else json.dumps(value, ensure_ascii=False, default=str)

    @property
    def _style(self) -> TagStyle:
        return self.part.style
