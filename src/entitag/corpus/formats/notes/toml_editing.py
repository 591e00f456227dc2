"""Changing one value of TOML front matter, with the same functions as for YAML. Each returns the new text."""

from typing import Any

import tomlkit

from entitag.corpus.formats.notes.front_matter import FrontMatter, Route


def with_value(front: FrontMatter, route: Route, value: str | list[str]) -> str:
    """Replace a value."""
    document = tomlkit.parse(front.text)
    _at(document, route[:-1])[route[-1]] = value
    return document.as_string()


def with_item(front: FrontMatter, route: Route, name: str) -> str:
    """Add a name to an array that has items, in the quotes of the last of them."""
    document = tomlkit.parse(front.text)
    items = _at(document, route)
    is_literal = items[-1].as_string().startswith("'") and "'" not in name and name.isprintable()
    items.append(tomlkit.string(name, literal=is_literal))
    return document.as_string()


def without_item(front: FrontMatter, route: Route) -> str:
    """Remove an item of an array."""
    document = tomlkit.parse(front.text)
    del _at(document, route[:-1])[route[-1]]
    return document.as_string()


def with_first_tag(front: FrontMatter, route: Route, name: str, _style: object) -> str:
    """Give a tag to a field that is empty or missing, and add the tables above it that are missing too."""
    document = tomlkit.parse(front.text)
    table: Any = document
    for key in route[:-1]:
        if key not in table:
            table[key] = tomlkit.table()
        table = table[key]
    table[route[-1]] = [name]
    return document.as_string()


def _at(value: Any, route: Route) -> Any:
    for step in route:
        value = value[step]
    return value
