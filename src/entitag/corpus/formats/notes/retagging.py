"""Adding, removing and replacing the tags of a note, and leaving the rest of its text as it is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from entitag.corpus.formats.interface import TagChange
from entitag.corpus.formats.notes import inline_tags, toml_editing, yaml_editing
from entitag.corpus.formats.notes.front_matter import TOML, YAML, FrontMatter, KeyPath, Tag, unmasked
from entitag.corpus.formats.notes.note import Note
from entitag.corpus.formats.notes.yaml_editing import ListStyle
from entitag.corpus.formats.tag_spans import replaced, with_separator


class FieldStyle(NamedTuple):
    """The field and the layout of a column's tags in a folder's notes. A note's first tag is written so."""

    path: KeyPath
    fence: str = YAML
    listing: ListStyle = ListStyle()

    @classmethod
    def of(cls, notes: Iterable[Note], column: str) -> FieldStyle:
        """The commonest style among some notes."""
        styles = Counter[FieldStyle]()
        for front in (note.front for note in notes):
            for path in front.paths().get(column, [])[:1]:
                if front.at(path):
                    listing = ListStyle() if front.fence == TOML else yaml_editing.style_of(front, path)
                    styles[cls(path, front.fence, listing)] += 1
        return styles.most_common(1)[0][0] if styles else cls(tuple(column.split(".")))


def retagged(note: Note, changes: Sequence[TagChange], style: FieldStyle, with_inline: bool) -> Note:
    """A note after some changes of one column's tags. It raises a `ValueError` if it cannot hold them.

    Args:
        with_inline: Whether the tags in its body belong to the column.
    """
    column, before = changes[0].column, note

    def tags_of(note: Note) -> set[str]:
        return {tag.name for tag in note.front.tags(column)}.union(note.inline_tags if with_inline else ())

    # Adding comes first, while the tags that go can still show the style.
    for _, old, new in sorted(changes, key=lambda change: change.old is not None):
        name = new and new.text
        if old is not None:
            for _ in range(sum(tag.name == old for tag in note.front.tags(column))):
                tag = next(tag for tag in note.front.tags(column) if tag.name == old)
                note = note.with_parts(front=_replaced(note.front, tag, name))
            if with_inline and old in note.inline_tags:
                inline = name if name and inline_tags.is_inline_name(name) else None
                note = note.with_parts(body=inline_tags.retagged(note.body, old, inline))
        if name and name not in tags_of(note):
            note = note.with_fences(style.fence)
            note = note.with_parts(front=_added(note.front, column, name, style))
    added = {change.new.text.removeprefix("#") for change in changes if change.new}
    wanted = tags_of(before).difference(change.old for change in changes) | added
    if tags_of(note) != wanted or _other_fields(note, column) != _other_fields(before, column):
        raise ValueError("they would not be read back as decided")
    return note


def _added(front: FrontMatter, column: str, name: str, style: FieldStyle) -> str:
    editor, tags = _editor(front), front.tags(column)
    path = front.paths().get(column, [style.path])[0]
    if not (own := [tag for tag in tags if tag.path[: len(path)] == path]):
        is_one = len(front.dialect.spans(path[-1], name)) == 1
        as_list = style.listing.kind == "text" and not is_one
        return editor.with_first_tag(front, path, name, ListStyle("flow") if as_list else style.listing)
    last = own[-1]
    name = _marked_like(front, last, name)
    if last.span is None:
        outermost = next((n for n, step in enumerate(last.path) if isinstance(step, int)), None)
        if outermost is None:
            raise ValueError("its tag is an object, and not a list")
        return editor.with_item(front, last.path[:outermost], name)
    text = unmasked(str(front.at(path)))
    spans = front.dialect.spans(path[-1], text)
    gap = text[spans[-2][1] : spans[-1][0]] if len(spans) > 1 else front.dialect.separator(path[-1])
    gap = gap or (" " if name.startswith("#") else "")
    return _with_text(front, path, text.rstrip() + gap + name, [*(text[slice(*s)] for s in spans), name])


def _replaced(front: FrontMatter, tag: Tag, name: str | None) -> str:
    """The text with a tag replaced by another, or removed."""
    path, name = tag.path, name and _marked_like(front, tag, name)
    if tag.span is not None:
        text = unmasked(str(front.at(path)))
        spans = front.dialect.spans(path[-1], text)
        span = tag.span if name else with_separator(spans, spans.index(tag.span))
        names = [name if own == tag.span else text[slice(*own)] for own in spans]
        return _with_text(front, path, replaced(text, span, name or ""), list(filter(None, names)))
    if name:
        return _editor(front).with_value(front, path, name)
    if isinstance(path[-1], str):  # the name within an object
        path = path[:-1]
    while len(path) > 1 and isinstance(path[-2], int) and len(front.at(path[:-1])) == 1:
        path = path[:-1]  # the only item of a list within a list
    if not isinstance(path[-1], int):
        raise ValueError("its tag is an object, and not a list")
    return _editor(front).without_item(front, path)


def _with_text(front: FrontMatter, path: KeyPath, text: str, names: list[str]) -> str:
    """Set a field to a text that joins these names, or to a list if the text would be split otherwise."""
    is_right = names and [text[slice(*span)] for span in front.dialect.spans(path[-1], text)] == names
    return _editor(front).with_value(front, path, text if is_right else names)


def _marked_like(front: FrontMatter, neighbour: Tag, name: str) -> str:
    """A name with a `#` if its neighbour has one."""
    written = unmasked(str(front.at(neighbour.path)))[neighbour.span[0] if neighbour.span else 0 :]
    return f"#{name}" if written.startswith("#") and inline_tags.is_inline_name(name) else name


def _editor(front: FrontMatter) -> ModuleType:
    return toml_editing if front.fence == TOML else yaml_editing


def _other_fields(note: Note, column: str) -> dict[str, Any]:
    own = {column, *(path[0].lower() for path in note.front.paths().get(column, []))}
    return {key: value for key, value in note.fields.items() if key not in own}
