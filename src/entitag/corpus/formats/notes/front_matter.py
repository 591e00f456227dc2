"""Reading the fields and the tags in a note's front matter, which is YAML or TOML."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from entitag.corpus.cells import column_key
from entitag.corpus.formats.tag_spans import Span, any_of, tag_spans

YAML, TOML = "---", "+++"
#: The fields that list tags of some kind.
LISTS = ("tags", "tag", "keywords", "categories", "topics", "subjects", "labels")
NAME_KEYS = ("name", "tag", "label", "title")  # where a tag that is an object has its name
#: What a template has where a value will be: `{{date}}`, or Templater's `<% tp.date.now() %>`.
PLACEHOLDER = re.compile(r"\{\{[^{}\n]*\}\}|<%[^%\n]*%>")
MOST_DEPTH = 4
# YAML takes `#otter` for a comment. It is a tag only where it begins a value.
_HASHTAG_LINE = re.compile(
    rf"""^[ \t]*+(?:
        -[ \t]++\#\w\S*+(?=[ \t]*\r?$)                            # the whole of an item of a list
      | (?:{"|".join(LISTS)})[ \t]*+:[ \t]++(?:
            (?:\#\w[^\s,;]*+[ \t,;]*+)++(?=\r?$)                  # only hashtags,
            (?!(?:\s++(?:\#.*+)?+)*+-\s)                          # and no list below them
          | \[[^\]\n]*+\]                                         # within brackets on one line
          | [^\#\[\n]*+(?:(?<=,[ ])\#\w[^\#\n]*+)++               # after commas
        ))""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
# Marks that YAML must not see are moved, character for character, to a private use plane.
_MASKED = {ord(mark): 0x100000 + ord(mark) for mark in "#{}[]:,%<>"}
_UNMASKED = {hidden: mark for mark, hidden in _MASKED.items()}

#: The keys and list positions that lead to a value.
KeyPath = tuple[Any, ...]


@dataclass(frozen=True)
class Dialect:
    """How a note writes its tags.

    Attributes:
        columns: The fields that the user named as holding tags.
        separators: What the user said stands between the tags in a text.
        is_jekyll: Whether spaces separate them in `tags` and `categories`, and `#` marks none in the body.
    """

    columns: Sequence[str] = ()
    separators: Sequence[str] = ()
    is_jekyll: bool = False

    def spans(self, key: str, text: str) -> list[Span]:
        """Where the tags are in a field's text."""
        usual = "[,;]" if key.lower() in LISTS else ";"
        if self.splits_at_spaces(key) and not re.search(usual, text):
            return tag_spans(text, r"\s")
        return tag_spans(text, rf"{any_of(self.separators) or usual}|\s(?=#)")

    def splits_at_spaces(self, key: str) -> bool:
        """Whether `a b` is two tags in this field."""
        return self.is_jekyll and not self.separators and key.lower() in ("tags", "categories")

    def separator(self, key: str) -> str | None:
        """What to write between two tags of a field's text, or None if a list is safer."""
        return next(iter(self.separators), " " if self.splits_at_spaces(key) else None)


class Tag(NamedTuple):
    """A tag in the front matter.

    Attributes:
        path: The path to the text that holds it.
        span: Its place in that text if that may hold several, and None if it is an item of a list.
    """

    name: str
    path: KeyPath
    span: Span | None = None


class FrontMatter:
    """Parsed front matter. Text that is not valid raises a `ValueError` or a `RecursionError`.

    Attributes:
        data: Its value. From YAML all scalars are text, so that `007` and `no` are not converted.
        root: For YAML, the top node, which tells where each value stands in the text.
    """

    def __init__(self, text: str, fence: str, dialect: Dialect) -> None:
        self.text, self.fence, self.dialect = text, fence, dialect
        root, data = (None, tomllib.loads(text)) if fence == TOML else _parse_yaml(text)
        self.root: Any = root
        self.data: Any = data or {}

    def fields(self) -> dict[str, Any]:
        """The fields that are not nested, and the tags of each field that lists some, by lower-case key."""
        fields: dict[str, Any] = {}
        for key, value in self.data.items():
            if not any(isinstance(item, list | dict) for item in _items(value)):
                fields[key.lower()] = list(map(_text, value)) if isinstance(value, list) else _text(value)
        return fields | {column: [tag.name for tag in self.tags(column)] for column in self.paths()}

    def paths(self) -> dict[str, list[KeyPath]]:
        """The paths to the fields of each column of tags.

        The column `tags` has every field called `tags` or `tag`, also where another field holds it, as in
        `taxonomies: {tags: [otter]}`. Other fields count only at the top, unless the user names them.
        """
        found: dict[str, list[KeyPath]] = {}
        named = {column_key(column): column.lower() for column in self.dialect.columns}
        for path in self._limited(_paths_within(self.data, ())):
            key, dotted = path[-1].lower(), column_key(".".join(path))
            usual = "tags" if key in ("tags", "tag") else key if key in LISTS and len(path) == 1 else None
            if column := named.get(dotted) or named.get(column_key(key)) or usual:
                found.setdefault(column, []).append(path)
        return {column: sorted(paths, key=len) for column, paths in found.items()}

    def tags(self, column: str) -> list[Tag]:
        """The tags of a column, without any `#`."""
        tags = []
        for path in self.paths().get(column, []):
            value = self.at(path)
            if isinstance(value, list | dict):
                leaves = self._limited(_paths_to_names(value, path))
                tags += [Tag(_text(self.at(leaf)), leaf) for leaf in leaves if leaf]
            else:
                text = _text(value)
                tags += [Tag(text[slice(*span)], path, span) for span in self.dialect.spans(path[-1], text)]
        named = (tag._replace(name=tag.name.strip().removeprefix("#")) for tag in tags)
        return [
            tag for tag in named if tag.name not in ("", "~", "null") and not PLACEHOLDER.search(tag.name)
        ]

    def at(self, path: KeyPath) -> Any:
        """The value that a path leads to."""
        value = self.data
        for step in path:
            value = value[step]
        return value

    def _limited(self, paths: Iterator[KeyPath]) -> list[KeyPath]:
        """List the paths, but no more than the text has characters. YAML's aliases can give endless ones."""
        found = list(islice(paths, len(self.text) + 1))
        if len(found) > len(self.text):
            raise ValueError("its aliases repeat too many values")
        return found


def unmasked(text: str) -> str:
    """Restore the characters of a YAML scalar that were masked to hide them from the parser."""
    return text if text.isascii() else text.translate(_UNMASKED)


def name_key(item: dict[str, Any]) -> str | None:
    """The key under which an object has a tag's name, if it is a tag."""
    return next((key for key in NAME_KEYS if isinstance(item.get(key), str)), None)


def _parse_yaml(text: str) -> tuple[Any, Any]:
    import yaml

    text = PLACEHOLDER.sub(lambda found: found[0].translate(_MASKED), text)
    text = _HASHTAG_LINE.sub(lambda found: found[0].replace("#", "#".translate(_MASKED)), text)
    try:
        loader = yaml.BaseLoader(text)
        root = loader.get_single_node()
        return root, root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(unmasked(f"{error.problem}, in its line {line}")) from error
    except yaml.YAMLError as error:
        raise ValueError(unmasked(str(error))) from error


def _paths_within(fields: dict[str, Any], path: KeyPath) -> Iterator[KeyPath]:
    for key, value in fields.items():
        yield (*path, key)
        if isinstance(value, dict) and key.lower() not in LISTS and len(path) < MOST_DEPTH:
            yield from _paths_within(value, (*path, key))


def _paths_to_names(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The path to each name in nested lists and objects, and an empty path for each of those."""
    if not isinstance(value, list | dict):
        yield path
    elif isinstance(value, dict) and (key := name_key(value)):
        yield (*path, key)
    elif isinstance(value, list) or all(isinstance(item, list | dict) for item in value.values()):
        yield ()
        for step, item in enumerate(value) if isinstance(value, list) else value.items():
            yield from _paths_to_names(item, (*path, step))
    else:
        raise ValueError(f"a tag is an object with the keys {list(value)[:5]}; put quotes around each tag")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return unmasked(str(value))
