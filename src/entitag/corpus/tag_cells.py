"""One cell that holds several names: a list, a dictionary of labels, or text that is still to be split."""

import ast
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, clean_name, is_missing
from entitag.errors import InputError

#: A cell of tags as it was written: text that is still to be split, or the items of a list.
TagCell = str | tuple[str, ...]

SEPARATOR = ";"
#: How scikit-learn and Hugging Face's data sets mark an entry without a label.
UNLABELLED = ("-1", "-1.0")
_LITERAL = re.compile(r"""\s*(\[\s*\]|\{\s*\}|[\[{(][\[{\s]*["'].*[\]})])\s*""", re.DOTALL)
_NAME_FIELDS = ("uri", "name", "tag", "label")  # an object's name is the first of these that it has
_NO_SUBJECT = {"start", "end", "score"}  # fields of a marked span, or of a model's guess
# Matches a name that would be misread if it were simply joined to others with a separator.
_NOT_PLAIN = re.compile(r"""^\s*([\[{(<#]|c\(|__label__)|["'][\]}]|\|\||://\S*\s""")


def unpacked(cell: object) -> Any:
    """Parse a cell whose text is a JSON or Python list or dictionary. Sort a set, and leave other cells."""
    if not isinstance(cell, str):
        return sorted(cell, key=str) if isinstance(cell, (set, frozenset)) else cell
    if _LITERAL.fullmatch(cell):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            # NumPy prints an array without commas, and Python would concatenate its strings.
            value = ast.literal_eval(re.sub(r"""(?<=["'])\s+(?=["'])""", ",", cell.strip()))
            return cell if isinstance(value, str) else unpacked(value)
    return cell


def as_list(cell: object) -> list[Any] | None:
    """Return the items of a cell that is a list or the text of one, or else None."""
    value = unpacked(cell)
    return (
        list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else None
    )


def tag_items(cell: object) -> list[Any] | None:
    """Return the raw tags of a cell that is a list, an object or a dictionary of labels, or else None."""
    if not isinstance(value := unpacked(cell), Mapping):
        return as_list(value)
    if isinstance(value.get("choices"), list):  # Label Studio
        return value["choices"]
    if any(isinstance(value.get(field), str) for field in _NAME_FIELDS):
        return [value]
    return [label for label, flag in value.items() if _is_set(label, flag)]


def denied_labels(cell: object) -> list[str]:
    """Return the labels that a dictionary of labels sets to false, but only if it sets none to true."""
    if not isinstance(value := unpacked(cell), Mapping) or "choices" in value or tag_items(value):
        return []
    return clean_names(label for label, flag in value.items() if flag is not None)


def written_tags(cell: object) -> TagCell:
    """Read a cell of the tags column: a tuple of names if it lists them, or else its unsplit text."""
    if isinstance(cell, str) and not _LITERAL.fullmatch(cell):
        return cell_text(cell).strip()
    items = cell if isinstance(cell, list) else tag_items(cell)
    if items is None:
        return cell_text(None if is_missing(cell) else cell).strip()
    try:  # the names are interned because a million entries share a few of them
        "".join(items).encode()
        return tuple(map(sys.intern, items))
    except TypeError, UnicodeError:  # some item is no plain, valid string
        return tuple([sys.intern(str(item_name(item))) for item in items])


def item_name(item: object) -> str:
    """Return the name of a tag in a list, which is a string or an object such as Annif's `{"uri": ...}`."""
    if not isinstance(item, Mapping):
        return cell_text(item)
    if _NO_SUBJECT.intersection(item) or not any(map(item.get, _NAME_FIELDS)):
        raise InputError(
            f"a tag is an object with the fields {list(item)[:8]}. Give each tag as a name, or as an object "
            "with a 'name', 'label' or 'uri' and no span or score."
        )
    return cell_text(next(filter(None, map(item.get, _NAME_FIELDS))))


def clean_names(items: Iterable[object]) -> list[str]:
    """Normalise the names, drop empty and repeated ones, and refuse any that is too long."""
    return list(dict.fromkeys(name for item in items if (name := checked_name(cell_text(item)))))


def checked_name(text: str) -> str:
    """Normalise a name, and refuse it if it is too long."""
    if len(name := clean_name(text)) > limits.NAME_CHARACTERS:
        raise InputError(f"{name[:30]!r}... is over the limit of {limits.NAME_CHARACTERS:,} characters.")
    return name


def join_names(names: Sequence[str], separator: str = SEPARATOR) -> str:
    """Join names with a separator, or write them as a JSON list if the joined text would be misread."""
    cell = separator.join(names)
    is_plain = cell.split(separator) == list(names) and not any(map(_NOT_PLAIN.search, names))
    return cell if is_plain or not names else json.dumps(list(names), ensure_ascii=False)


def _is_set(label: object, flag: object) -> bool:
    if flag is not None and not (isinstance(flag, int | float | Decimal) and flag in (0, 1)):
        raise InputError(
            f"the label {label!r:.40} has the value {flag!s:.40}. In a dictionary of labels, each must be "
            "1 or 0, or true or false."
        )
    return bool(flag)
