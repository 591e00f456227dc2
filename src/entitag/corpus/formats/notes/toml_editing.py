"""Changing one value of TOML front matter, with the same functions as for YAML. Each returns the new text."""

from typing import Any

import tomlkit

from entitag.corpus.formats.notes.front_matter import FrontMatter, KeyPath


def with_value(front: FrontMatter, path: KeyPath, value: str | list[str]) -> str:
    """Replace a value."""
    document = tomlkit.parse(front.text)
    _at(document, path[:-1])[path[-1]] = value
    return document.as_string()


def with_item(front: FrontMatter, path: KeyPath, name: str) -> str:
    """Add a name to an array that has items, in the quotes of the last of them."""
    document = tomlkit.parse(front.text)
    items = _at(document, path)
    is_literal = items[-1].as_string().startswith("'") and "'" not in name and name.isprintable()
    items.append(tomlkit.string(name, literal=is_literal))
    return document.as_string()


def without_item(front: FrontMatter, path: KeyPath) -> str:
    """Remove an item of an array."""
    document = tomlkit.parse(front.text)
    del _at(document, path[:-1])[path[-1]]
    return document.as_string()


def with_first_tag(front: FrontMatter, path: KeyPath, name: str, _style: object) -> str:
    """Give a tag to a field that is empty or missing, and add the tables above it that are missing too."""
    document = tomlkit.parse(front.text)
    table: Any = document
    for key in path[:-1]:
        if key not in table:
            table[key] = tomlkit.table()
        table = table[key]
    table[path[-1]] = [name]
    return document.as_string()


def _at(value: Any, path: KeyPath) -> Any:
    for step in path:
        value = value[step]
    return value
