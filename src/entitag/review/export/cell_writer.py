"""Changing the tags in a cell, which keeps its shape: text with separators or marks, a list, or labels."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from entitag.corpus.cells import URI, column_key, is_missing
from entitag.corpus.formats.interface import NewTag, TagChange
from entitag.corpus.formats.splicing import Listing
from entitag.corpus.tag_cells import item_name, tag_items, unpacked, written_tags
from entitag.corpus.tag_styles import AUTHORITY
from entitag.errors import InputError
from entitag.review.export.source_files import ANNIF, SourceFile

_LABEL_FIELDS = ("name", "tag", "label")
#: A tag of a changed cell: the position that it had, if any, and its new wording, if any.
Slot = tuple[int | None, NewTag | None]


class CellWriter:
    """Writes the cells of one file's tags columns.

    Args:
        file: The file.
        is_strict: Refuse tags that the file's own program would misread, instead of writing a JSON list.
    """

    def __init__(self, file: SourceFile, is_strict: bool) -> None:
        self._file, self._part, self._is_strict = file, file.part, is_strict

    def changed(self, cell: object, changes: Sequence[TagChange]) -> object:
        """Return a cell with these changes made. An empty one takes the shape of the file's filled cells."""
        old = self._tags_in(cell)
        replaced = {change.old: change.new for change in changes if change.old is not None}
        slots: list[Slot] = [
            (position, replaced.get(tag))
            for position, tag in enumerate(old)
            if tag not in replaced or replaced[tag]
        ]
        slots += [(None, change.new) for change in changes if change.old is None]
        names = [new.text if new else old[position or 0] for position, new in slots]
        shape = cell if old or tag_items(cell) is not None else self._example
        if isinstance(shape, str):
            return self._as_text(cell if old else None, shape, slots, names)
        if tag_items(shape) is not None:
            return self._as_value(cell, shape, slots, names)
        numbers = [int(name) for name in names if re.fullmatch(r"0|[1-9]\d{0,14}", name)]
        if len(numbers) == len(names) < 2:  # a column of class numbers
            return numbers[0] if numbers else self._no_number
        return names if self._file.format.has_lists else self._part.style.join(names)

    def converted(self, cell: object, to_lists: bool) -> object:
        """Convert a cell of tags from text to a list or back, for an export to another format."""
        items = tag_items(cell)
        if to_lists:
            return self._tags_in(cell) if items is None else unpacked(cell)
        if isinstance(cell, str) or items is None or isinstance(cell, Mapping):
            return cell
        is_plain = not any(isinstance(item, Mapping) for item in items)
        return self._part.style.join(list(map(item_name, items))) if is_plain else items

    def _tags_in(self, cell: object) -> list[str]:
        return self._part.split(written_tags(cell))

    def _as_value(self, cell: object, shape: object, slots: list[Slot], names: list[str]) -> object:
        """Return a changed cell that is no text: a list of names or objects, or a dictionary of labels."""
        value = unpacked(shape)
        if isinstance(value, Mapping) and tag_items(value) != [value] and "choices" not in value:
            flags = value if shape is cell else {}
            example = next(iter(value.values()), None) or next(iter(self._example_flags), 1)
            kind = type(example) if isinstance(example, int) else float
            had = self._tags_in(cell)
            changed = [name for name in [*had, *names] if (name in had) != (name in names)]
            return {**flags, **{name: kind(name in names) for name in changed}}
        items = tag_items(cell) or []
        example = next(iter(items or tag_items(self._example) or []), None)
        new = [self._item(tag, example) if tag else items[position or 0] for position, tag in slots]
        if isinstance(value, Mapping):
            return {**value, "choices": new} if "choices" in value else new[0] if len(new) == 1 else new
        return new

    def _item(self, tag: NewTag, example: object) -> object:
        """A new item of a list, with the fields of the others."""
        if example is None and self._file.tool == ANNIF:
            example = {"uri": ""}
        if not isinstance(example, Mapping):
            return int(tag.text) if isinstance(example, int) and tag.text.isdecimal() else tag.text
        entity, is_uri = tag.entity, bool(URI.fullmatch(tag.text))
        label = next((field for field in _LABEL_FIELDS if field in example), "label")
        fields = {"uri": tag.text if is_uri else entity.uri, "notation": entity.notation}
        fields[label] = entity.label if is_uri else tag.text
        if is_uri and (language := self._part.names.language_of(str(example.get(label, "")))):
            fields[label] = entity.label_in(language)
        item = {field: fields[field] for field in example if fields.get(field)}
        return item if item.keys() & {"uri", label} else item | {label: fields[label]}

    def _as_text(self, cell: object, shape: str, slots: list[Slot], names: list[str]) -> str:
        """Return a changed cell of text, keeping the spelling and the separators of the tags that stay."""
        if not names:
            return "" if tag_items(shape) is None else "{}" if shape.lstrip().startswith("{") else "[]"
        value = unpacked(shape)
        if isinstance(value, Mapping) or any(not isinstance(item, str) for item in tag_items(shape) or []):
            new = self._as_value(cell, cell or shape, slots, names)
            return json.dumps(new, ensure_ascii=False) if _is_json(shape) else repr(new)
        for listing in filter(None, [self._listing(cell), *self._usual_listings]):
            own = listing.items if cell and listing not in self._usual_listings else None
            items = [
                (position, own[position]) if own and position is not None and not new else (None, name)
                for (position, new), name in zip(slots, names, strict=True)
            ]
            if self._reads_as(text := listing.with_items(items, self._usual_gap(listing)), names):
                return text
        if self._is_strict:
            odd = [new.text for _, new in slots if new]
            need = "has no URI" if self._holds_only_uris else "holds a separator or a mark"
            raise InputError(
                f"one of the tags {odd} {need}, so {self._file.tool} would misread it. Change that in the "
                "vocabulary, or export to a .jsonl file."
            )
        return json.dumps(names, ensure_ascii=False)

    def _reads_as(self, text: str, names: list[str]) -> bool:
        """Whether a cell is read as these tags. In Annif's column, each must be a URI."""
        is_same = list(map(self._part.names, self._tags_in(text))) == list(map(self._part.names, names))
        return is_same and (not self._holds_only_uris or all(map(URI.search, names)))

    def _listing(self, cell: object) -> Listing | None:
        """Find each tag in a cell's text. One that is written with escapes is not found."""
        if not isinstance(cell, str) or not (tags := self._tags_in(cell)):
            return None
        marking, spans, end = self._part.style.marking, [], 0
        for tag in tags:
            mark = marking.before if marking and marking.before + tag in cell[end:] else ""
            if (start := cell.find(mark + tag, end)) < 0:
                return None
            start, end = start + len(mark), start + len(mark) + len(tag)
            rest = cell[end:].split(self._part.style.separators[0], 1)[0].rstrip()
            end += len(rest) if AUTHORITY.match(rest) else 0
            spans.append((start, end))
        return Listing.of(cell, spans)

    def _usual_gap(self, listing: Listing) -> str:
        """Return the separator that the file's cells use most, among those with this listing's prefix."""
        if gaps := self._gaps.get(listing.lead.strip()):
            return gaps.most_common(1)[0][0]
        lead, trail, marking = listing.lead.strip(), listing.trail.strip(), self._part.style.marking
        if lead.endswith(("'", '"')):  # a list, as JSON or Python writes it
            return f"{lead[-1]}, {lead[-1]}"
        if marking and lead:
            return marking.after + marking.between + marking.before
        if self._holds_only_uris:
            return f"{trail} {lead}"
        return trail + self._part.style.separators[0] + " " * (self._file.tool == "Zotero") + lead

    @cached_property
    def _holds_only_uris(self) -> bool:
        return column_key(self._file.tags_columns[0]) == "subjecturis"

    @cached_property
    def _listings(self) -> list[tuple[Listing, int]]:
        counts = Counter(cell for cell in self._cells() if isinstance(cell, str))
        return [(listing, count) for cell, count in counts.items() if (listing := self._listing(cell))]

    @cached_property
    def _gaps(self) -> dict[str, Counter[str]]:
        gaps: dict[str, Counter[str]] = {}
        for listing, count in self._listings:
            for gap in listing.gaps:
                gaps.setdefault(listing.lead.strip(), Counter())[gap] += count
        return gaps

    @cached_property
    def _usual_listings(self) -> list[Listing]:
        """The prefix and suffix that most cells have around their tags, as a list of one empty listing."""
        ends = Counter[tuple[str, str]]()
        for listing, count in self._listings:
            ends[listing.lead, listing.trail] += count
        plain = ("<", ">") if self._holds_only_uris and not ends else ("", "")
        usual = [pair for pair, _ in ends.most_common(1)] or [plain]
        return [Listing(lead, [], [], trail) for lead, trail in usual]

    @cached_property
    def _example(self) -> object:
        """A filled cell, or else an empty one of the kind that the format has."""
        filled = next((cell for cell in self._cells() if self._tags_in(cell)), None)
        is_text = not self._file.format.has_lists or self._holds_only_uris
        is_text = is_text or (filled is None and any(cell == "" for cell in self._cells()))
        return filled if filled is not None else "" if is_text else []

    @cached_property
    def _example_flags(self) -> list[Any]:
        value = unpacked(self._example)
        return list(filter(None, value.values())) if isinstance(value, Mapping) else []

    @cached_property
    def _no_number(self) -> object:
        """The value that a column of class numbers has for an untagged entry."""
        empty = (cell for cell in self._cells() if not self._tags_in(cell))
        return next((None if is_missing(cell) else cell for cell in empty), None)

    def _cells(self) -> Iterator[object]:
        for record, columns in zip(self._file.records, self._file.layouts, strict=True):
            yield from (record.cells[name] for name in columns.tags)


def _is_json(text: str) -> bool:
    return "'" not in text.partition('"')[0]
