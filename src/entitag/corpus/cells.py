"""Converting the cells of any format to text, and normalising names."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Number

from entitag.errors import InputError, option

URI = re.compile(r"(?:[a-zA-Z][\w+.-]*://|urn:)[^\s<>]+")
_YES = "true t yes y 1 x ✓ ✔ wahr vrai verdadero vero waar sant tosi"
_NO = "false f no n 0 falsch faux falso onwaar falskt epätosi"
YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(["", *_NO.split()], False)


def cell_text(cell: object) -> str:
    """A single value as the user sees it: a spreadsheet's 7.0 is `7`, and a missing value is empty."""
    if isinstance(cell, str):
        # JSON can hold half of a surrogate pair, which no file or model would take.
        return cell if cell.isascii() else cell.encode(errors="replace").decode()
    if cell is None:
        return ""
    if isinstance(cell, int):
        return str(cell)
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):  # in hours, as a spreadsheet reads it back
        hours, rest = divmod(abs(cell), datetime.timedelta(hours=1))
        return f"{'-' if cell.days < 0 else ''}{hours}:{str(rest).partition(':')[2]}"
    if isinstance(cell, Number | Decimal | datetime.date | datetime.time):
        return str(cell)
    raise InputError(f"expected text or a number, but found a {type(cell).__name__}.")


def is_ticked(cell: object, column: str) -> bool:
    """Whether a cell says yes, as people type that or as a spreadsheet in their language writes it."""
    word = cell_text(None if is_missing(cell) else cell).strip().casefold().removesuffix(".0")
    if word not in YES_OR_NO:
        raise InputError(f"the {column!r} is {word!r:.40}. Write true or false, or leave it empty.")
    return YES_OR_NO[word]


def is_missing(value: object) -> bool:
    """Whether this is how Python, NumPy or pandas marks an empty cell."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))


def clean_name(name: str) -> str:
    """Normalise a name's spacing and Unicode form, and remove zero-width spaces."""
    name = name.replace("\u200b", "").replace("\ufeff", "")
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    return name if cleaned == name else cleaned  # a copy of each name would double a vocabulary's memory


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Normalise a column's name for matching: `Entry ID`, `entry_id` and `entryId` give the same key."""
    return re.sub(r"[\s_-]", "", clean_name(name)).casefold()


def missing_column(header: Sequence[str], name: str, setting: str = "") -> InputError:
    """The error for a column that is needed and not there."""
    fix = f" Name the right one with {option(setting)}." if setting else ""
    return InputError(f"there is no {name!r} column. The columns are {listed_names(header)}.{fix}")


def listed_names(names: Sequence[str]) -> str:
    """Quote and join the first 30 column names, for a message."""
    return ", ".join(repr(name.strip()[:40]) for name in names[:30])


def plain_text(html: str) -> str:
    """The text of some HTML, with a line for each paragraph."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style", "template"])
    for block in page.css("p,div,br,hr,li,dt,dd,td,th,h1,h2,h3,h4,h5,h6,blockquote,pre,section,figcaption"):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = (" ".join(line.split()) for line in (page.body.text() if page.body else "").splitlines())
    return "\n".join(line for line in lines if line)
