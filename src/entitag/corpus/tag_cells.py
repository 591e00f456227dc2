"""Cells that hold several names."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, clean_name
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError

SEPARATOR = ";"
_WRITTEN_LIST = re.compile(r"""\s*\[\s*(["'].*["']\s*)?\]\s*""", re.DOTALL)


def as_list(cell: object) -> list[object] | None:
    """The items of a cell that is a list, or a list as JSON or pandas writes one in a table."""
    if isinstance(cell, str):
        if _WRITTEN_LIST.fullmatch(cell):
            with suppress(ValueError, RecursionError):
                return json.loads(cell)
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                # An array is printed without commas, and Python would join its items into one.
                return ast.literal_eval(re.sub(r"""(?<=["'])\s+(?=["'])""", ",", cell.strip()))
        return None
    return list(cell) if isinstance(cell, Iterable) and not isinstance(cell, Mapping | bytes) else None


def clean_names(items: Iterable[object]) -> list[str]:
    """Names in their one spelling, each once, without empty ones."""
    names = [name for item in items if (name := clean_name(cell_text(item)))]
    for name in names:
        if len(name) > limits.NAME_CHARACTERS:
            raise InputError(f"{name[:30]!r}... is over the limit of {limits.NAME_CHARACTERS:,} characters.")
    return list(dict.fromkeys(names))


def join_names(names: Sequence[str], separator: str = SEPARATOR) -> str:
    """Names as one cell that reads back as the same names: a JSON list, if a separator will not do."""
    cell = separator.join(names)
    exact = not names or (cell.split(separator) == list(names) and as_list(cell) is None)
    return cell if exact else json.dumps(list(names), ensure_ascii=False)


class TagReader:
    """Reads tag cells, and remembers what is ambiguous about them. Lists are taken as they are."""

    def __init__(self, separator: str | None, vocabulary: Vocabulary) -> None:
        self.separator = (separator or SEPARATOR).replace(r"\n", "\n")
        self.found_uris = False
        self._separator_is_sure = bool(separator)
        self._known = {*vocabulary.names, *vocabulary.excluded}
        self._by_uri = {entity.uri: entity.name for entity in vocabulary if entity.uri}
        self._by_case = defaultdict(list)
        for name in vocabulary.names:
            self._by_case[name.casefold()].append(name)
        self._spellings: dict[str, tuple[str, str]] = {}
        self._separator_doubt = self._case_doubt = ""

    def read(self, cell: object, place: str | None = None) -> list[str]:
        """The tags in a cell. With a place, the cell counts for `check`."""
        if (items := as_list(cell)) is not None:
            return clean_names(self._named(name) for name in clean_names(items))
        if not (text := cell_text(cell).strip()):
            return []
        tags = clean_names(self._settled(name) for name in clean_names(text.split(self.separator)))
        if place:
            self._watch(text, tags, place)
        return tags

    def check(self) -> None:
        """Refuse a column that can be read in two ways."""
        if self._separator_doubt and not self._separator_is_sure:
            raise InputError(self._separator_doubt)
        if self._case_doubt:
            raise InputError(self._case_doubt)

    def _settled(self, tag: str) -> str:
        listed = self._by_case.get(tag.casefold(), ())
        return listed[0] if len(listed) == 1 else self._named(tag)

    def _named(self, tag: str) -> str:
        self.found_uris |= tag in self._by_uri and tag not in self._known
        return tag if tag in self._known else self._by_uri.get(tag, tag)

    def _watch(self, text: str, tags: list[str], place: str) -> None:
        if SEPARATOR in text:
            self._separator_is_sure = True
        other = re.search(r"[|\n]", text) or re.search(",", text)
        if other and not self._separator_doubt and not self._known.issuperset(tags):
            mark = other[0].replace("\n", r"\n")
            self._separator_doubt = (
                f"{place}: the tags {text[:80]!r} hold '{mark}', and no cell holds ';', the default "
                f"separator. If '{mark}' separates tags, add --tag-separator '{mark}'. If it is part of a "
                "name, add --tag-separator ';'."
            )
        for tag in tags:
            first, first_place = self._spellings.setdefault(tag.casefold(), (tag, place))
            if first != tag and not self._case_doubt and not {first, tag} <= self._known:
                self._case_doubt = (
                    f"{place}: the tag {tag!r} differs only in case from {first!r} ({first_place}). "
                    "Spell them alike, or give a --vocabulary that lists the right one, or both if they "
                    "are two entities."
                )
