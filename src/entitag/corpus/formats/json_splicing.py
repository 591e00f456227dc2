"""Changing values in JSON text. Spacing, escapes, key order and the spelling of numbers stay as they are."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from entitag.corpus.formats.splicing import Listing

DECODER = json.JSONDecoder(parse_float=Decimal)  # so that the id 1.10 is not read as 1.1
_SPACE = re.compile(r"[ \t\r\n]*")
_FIRST_KEY = re.compile(r'\{(?P<lead>\s*)"(?:[^"\\]|\\.)*+"(?P<colon>\s*:[ \t]*)')


class Member(NamedTuple):
    """An item of an array or an object, and where it is in the text. Its key runs up to `value_start`."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def members(text: str) -> Iterator[Member]:
    """The items of the array or object that a text holds, which must be valid JSON."""

    def after_space(at: int) -> int:
        return _SPACE.match(text, at).end()  # type: ignore[union-attr]

    is_object, at = text[after_space(0)] == "{", after_space(after_space(0) + 1)
    while text[at] not in "]}":
        key, start = None, at
        if is_object:
            key, at = DECODER.raw_decode(text, at)
            at = after_space(after_space(at) + 1)
        value, end = DECODER.raw_decode(text, at)
        yield Member(key, value, start, at, end)
        at = after_space(end)
        at = after_space(at + 1) if text[at] == "," else at


@dataclass(frozen=True)
class JsonStyle:
    """How a file writes JSON, so that new values look like the old.

    Attributes:
        is_ascii: Whether other characters are written as escapes.
        escapes_slashes: Whether `/` is written as an escape.
    """

    is_ascii: bool = False
    escapes_slashes: bool = False

    @classmethod
    def of(cls, pieces: Iterable[str]) -> JsonStyle:
        """The style of a file, from its text in any number of pieces."""
        signs = {(piece.lstrip("\ufeff").isascii(), "\\u" in piece, "\\/" in piece) for piece in pieces}
        is_ascii, has_escapes, has_slashes = zip(*signs, strict=True)
        return cls(all(is_ascii) and any(has_escapes), any(has_slashes))

    def spliced(self, text: str, new: Any, layout: str = "") -> str:
        """Change the JSON in a text to a new value, and keep the text of all its parts that stay.

        Args:
            text: One value, which may have space around it.
            new: What it becomes.
            layout: The text of the object that holds it, whose spacing new parts take.
        """
        old = DECODER.decode(text)
        if _same(old, new):
            return text
        if not (old and new and type(old) is type(new) and isinstance(old, list | dict)):
            return text.replace(text.strip(), self._dumped(new, layout or text), 1)
        own = list(members(text))
        layout = text if isinstance(old, dict) else layout
        items = self._fields(text, own, new) if isinstance(new, dict) else self._items(text, own, new, layout)
        return relisted(text, own, items, layout)

    def _fields(self, text: str, own: list[Member], new: dict[str, Any]) -> Iterator[tuple[int | None, str]]:
        last = {member.key: member for member in own}  # of a repeated key, the last counts
        for position, member in enumerate(own):
            value = text[member.value_start : member.end]
            if member is last[member.key] and member.key in new:
                value = self.spliced(value, new[member.key], text)
            if member.key in new:
                yield position, text[member.start : member.value_start] + value
        for key in (key for key in new if key not in last):
            yield None, self._dumped(key, text) + _spacing(text).colon + self._dumped(new[key], text)

    def _items(
        self, text: str, own: list[Member], new: list[Any], layout: str
    ) -> Iterator[tuple[int | None, str]]:
        unused = dict(enumerate(own))
        for item in new:
            position = next((at for at, member in unused.items() if _same(member.value, item)), None)
            if position is not None:
                member = unused.pop(position)
                yield position, text[member.start : member.end]
            elif isinstance(item, dict) and isinstance(own[-1].value, dict):
                yield None, self.spliced(text[own[-1].start : own[-1].end], item)
            else:
                yield None, self._dumped(item, layout)

    def _dumped(self, value: Any, layout: str) -> str:
        import simplejson

        spacing = _spacing(layout)
        text: str = simplejson.dumps(
            value,
            ensure_ascii=self.is_ascii,
            indent=spacing.indent,
            separators=(spacing.comma if spacing.indent is None else ",", spacing.colon),
        )
        return (text.replace("/", "\\/") if self.escapes_slashes else text).replace("\n", spacing.newline)


def relisted(text: str, own: Sequence[Member], items: Iterable[tuple[int | None, str]], layout: str) -> str:
    """Replace the members (`own`) of an array or object with `items`, given as for `Listing.with_items`."""
    listing = Listing.of(text, [(member.start, member.end) for member in own])
    space = listing.lead.lstrip()[1:]
    return listing.with_items(items, f",{space}" if space else _spacing(layout).comma)


class _Spacing(NamedTuple):
    comma: str = ", "
    colon: str = ": "
    newline: str = "\n"  # with the indentation of the object's keys
    indent: str | None = None


def _spacing(layout: str) -> _Spacing:
    """Infer the spacing and indentation from the text of an object."""
    if not (first := _FIRST_KEY.match(layout := layout.strip())):
        return _Spacing()
    comma = ", " if first["colon"].endswith(" ") else ","
    if "\n" not in first["lead"]:
        return _Spacing(comma, first["colon"])
    inner, outer = first["lead"].rpartition("\n")[2], layout[:-1].rpartition("\n")[2]
    newline = "\r\n" if "\r" in first["lead"] else "\n"
    return _Spacing(comma, first["colon"], newline + inner, inner.removeprefix(outer))


def _same(old: Any, new: Any) -> bool:
    return bool(old == new) or repr(old) == repr(new)  # NaN does not equal itself
