"""Changing one value of YAML front matter where it stands. Each function returns the new text.

Libraries that load and dump YAML would also change the indents, quotes and line lengths of other fields.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

from entitag.corpus.formats.notes.front_matter import FrontMatter, KeyPath, name_key, unmasked
from entitag.corpus.formats.tag_spans import Span, replaced

INDENT = "  "
_LINE_END = re.compile(r"\r?\n|\Z")


class ListStyle(NamedTuple):
    """How a field of tags is written.

    Attributes:
        kind: `block` for an item on each line, `flow` for brackets, or `text`.
        indent: That of a block's dashes, from its key.
        quote: The mark around each tag, if any.
    """

    kind: str = "block"
    indent: str = INDENT
    quote: str = ""


def style_of(front: FrontMatter, path: KeyPath) -> ListStyle:
    """The style of a field that has tags."""
    key, node = _pair(_node(front, path[:-1]), path[-1])
    if not isinstance(node, yaml.SequenceNode):
        return ListStyle("text", quote=_quote_of(node))
    if node.flow_style:
        return ListStyle("flow", quote=_quote_of(node.value[0]))
    indent = len(_indent_of_item(front.text, node.value[0])) - key.start_mark.column
    return ListStyle("block", " " * indent, _quote_of(node.value[0]))


def with_value(front: FrontMatter, path: KeyPath, value: str | list[str]) -> str:
    """Replace a scalar with another, or with a list in brackets."""
    node = _node(front, path)
    if isinstance(value, list):
        text = f"[{', '.join(_scalar(item, _quote_of(node), True) for item in value)}]"
    else:
        text = _scalar_like(node, value, _node(front, path[:-1]).flow_style)
    return replaced(front.text, _span(front.text, node), text)


def with_item(front: FrontMatter, path: KeyPath, name: str) -> str:
    """Add a name to a list that has items, written like the last of them."""
    text, node = front.text, _node(front, path)
    last, (start, end) = node.value[-1], _span(text, node.value[-1])
    if key := isinstance(last, yaml.MappingNode) and name_key(front.at(path)[-1]):
        item = f"{key}: {_scalar_like(_pair(last, key)[1], name, True)}"
        item = f"{{{item}}}" if last.flow_style else item
    else:
        item = _scalar_like(last, name, node.flow_style)
    if not node.flow_style:
        at = _line_end(text, end)
        return replaced(text, (at, at), f"\n{_indent_of_item(text, last)}- {item}")
    gap = text[_span(text, node.value[-2])[1] : start] if len(node.value) > 1 else ", "
    return replaced(text, (end, end), (gap if gap.strip() == "," else ", ") + item)


def without_item(front: FrontMatter, path: KeyPath) -> str:
    """Remove an item of a list, and keep any comment beside it."""
    text, items = front.text, _node(front, path[:-1])
    start, end = _span(text, items.value[path[-1]])
    if not items.flow_style:
        start = text.rindex("-", 0, start)
    elif comma := re.compile(r"[ \t]*,[ \t]*").match(text, end):
        end = comma.end()
    elif text[:start].rstrip(" \t").endswith(","):
        start = text.rindex(",", 0, start)
    line_start, line_end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
    if not text[line_start:start].strip():
        rest = text[end:line_end]
        end += len(rest) - len(rest.lstrip())
        start, end = (start, end) if rest.strip() else (line_start, text.index("\n", end) + 1)
    elif not items.flow_style:  # the first of `- - a`
        end = text.rindex("-", 0, items.value[1].start_mark.index)
    text = replaced(text, (start, end))
    if len(items.value) == 1 and not items.flow_style:
        after_key = _after_colon(text, _pair(_node(front, path[:-2]), path[-2])[0])
        return replaced(text, (after_key, after_key), " []")
    return text


def with_first_tag(front: FrontMatter, path: KeyPath, name: str, style: ListStyle) -> str:
    """Give a tag to a field that is empty or missing, and add the fields above it that are missing too."""
    text, n_present = front.text, 0
    key, node = None, _node(front, ())
    while isinstance(node, yaml.MappingNode) and n_present < len(path) and _pair(node, path[n_present]):
        (key, node), n_present = _pair(node, path[n_present]), n_present + 1
    if n_present == len(path):
        assert key is not None
        after_key, (_, end) = _after_colon(text, key), _span(text, node)
        text = replaced(text, (after_key, max(end, after_key)))
        at = _line_end(text, after_key) if style.kind == "block" else after_key
        return replaced(text, (at, at), _field_value(name, style, " " * key.start_mark.column))
    has_fields = isinstance(node, yaml.MappingNode) and node.value
    indent = " " * node.value[0][0].start_mark.column if has_fields else INDENT * n_present
    keys = [f"{indent}{INDENT * depth}{step}:" for depth, step in enumerate(path[n_present:])]
    field = "\n".join(keys) + _field_value(name, style, indent + INDENT * (len(keys) - 1))
    if not n_present:
        return f"{text}{field}\n"
    at = _line_end(text, _span(text, node)[1])
    return replaced(text, (at, at), f"\n{field}")


def _field_value(name: str, style: ListStyle, indent: str) -> str:
    """What follows the colon of a field with one tag."""
    item = _scalar(name, style.quote, style.kind == "flow")
    return {"block": f"\n{indent}{style.indent}- {item}", "flow": f" [{item}]", "text": f" {item}"}[
        style.kind
    ]


def _scalar_like(node: Any, value: str, in_flow: bool) -> str:
    """Write a value with the quotes of another, and as a bare hashtag beside one."""
    is_hashtag = isinstance(node, yaml.ScalarNode) and not node.style and "#" in unmasked(node.value)
    if is_hashtag and re.fullmatch(r"#\w[\w/-]*([ ,;]+#\w[\w/-]*)*", value):
        return value
    return _scalar(value, _quote_of(node), in_flow)


def _scalar(value: str, quote: str, in_flow: bool) -> str:
    """Write a value, in quotes wherever a YAML reader would take it for anything but this text."""
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    try:
        is_plain = not quote and yaml.safe_load(f"[{value}]" if in_flow else f"- {value}") == [value]
    except yaml.YAMLError, ValueError, RecursionError:
        is_plain = False
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _quote_of(node: Any) -> str:
    return node.style if isinstance(node, yaml.ScalarNode) and node.style in ("'", '"') else ""


def _node(front: FrontMatter, path: KeyPath) -> Any:
    node: Any = front.root
    for step in path:
        node = node.value[step] if isinstance(step, int) else _pair(node, step)[1]
    return node


def _pair(mapping: Any, key: str) -> Any:
    """The nodes of a key and its value, or None. Of a key that is repeated, the last counts."""
    return next((pair for pair in reversed(mapping.value) if pair[0].value == key), None)


def _span(text: str, node: Any) -> Span:
    """Where a node stands. The parser lets a block run on to the next token, past any comments."""
    start, last = node.start_mark.index, node
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    return start, start + len(text[start : last.end_mark.index].rstrip())


def _indent_of_item(text: str, item: Any) -> str:
    dash = text.rindex("-", 0, item.start_mark.index)
    return " " * (dash - text.rfind("\n", 0, dash) - 1)


def _after_colon(text: str, key: Any) -> int:
    return text.index(":", key.end_mark.index) + 1


def _line_end(text: str, position: int) -> int:
    return next(_LINE_END.finditer(text, position)).start()
