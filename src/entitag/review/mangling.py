"""Telling a name that a spreadsheet has changed from one that a person has typed over."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from entitag.corpus.cells import YES_OR_NO, clean_name
from entitag.words.tokens import unaccented

# What spreadsheets open and save CSV files in, if not UTF-8.
_CODE_PAGES = [
    *(f"cp{number}" for number in (*range(1250, 1259), 437, 850, 866, 874, 932, 936, 949, 950)),
    *("latin-1", "mac-roman", "ascii"),
]
_MONTH = (
    r"(?:jan|ene|gen|f[eé][bv]|m[aä]r|mrz|mrt|a[pbv]r|ma[iyjg]|mei|ju[nli]|giu|lug|a[uo][gû]|ago|se[pt]|"
    r"o[ckut]t|nov|d[eéi][cz])[a-zéû]*"
)
_DATE = re.compile(
    rf"\d{{1,4}}[-/.:]\d{{1,4}}([-/.: T]+\d{{1,4}})*\.?( [ap]m)?|[\d ,./-]*{_MONTH}[\d ,.:/-]*", re.IGNORECASE
)
_DAY_NUMBER = re.compile(r"\d{5}|0[.,]\d+")  # a date or a time, as a workbook stores it


def is_mangled(written: str, cell: str) -> bool:
    """Whether a spreadsheet could have turned what entitag wrote into this cell."""
    if written.casefold() == cell.casefold():
        return True
    if written.casefold() in ("true", "false"):
        return YES_OR_NO.get(cell.casefold()) == (written.casefold() == "true")
    if _is_same_number(written, cell) or _is_same_date(written, cell):
        return True
    return not written.isascii() and any(cell.casefold() in _recoded(written, page) for page in _CODE_PAGES)


def _is_same_number(written: str, cell: str) -> bool:
    """Whether both are one number, allowing for rounding and either decimal mark, but no new leading 0."""
    if re.match(r"0\d", cell):
        return False
    return any(
        before == after or (_is_rounded(cell) and abs(before - after) <= abs(before) / 100)
        for before in _numbers(written)
        for after in _numbers(cell)
    )


def _is_rounded(cell: str) -> bool:
    return "e+" in cell.lower() or len(cell) > 10


def _numbers(text: str) -> list[Decimal]:
    numbers, bare = [], text.strip("%$€£ ")
    for spelled in (bare.replace(",", "."), bare.replace(",", ""), bare.replace(".", "")):
        with suppress(InvalidOperation):
            if (number := Decimal(spelled)).is_finite() and abs(number.adjusted()) < 400:
                numbers.append(number / (100 if text.endswith("%") else 1))
    return numbers


def _is_same_date(written: str, cell: str) -> bool:
    """Whether the cell is the written text read as a date, with each number kept or made a month's name."""
    before, after = ({int(n[-2:]) for n in re.findall(r"\d+", text)} for text in (written, cell))
    if not (before and _DATE.fullmatch(written)):
        return False
    has_month = bool(re.search(_MONTH, cell, re.IGNORECASE))
    lost = before - after
    is_kept = not lost or (has_month and len(lost) == 1 and min(lost) <= 12)
    return bool(_DAY_NUMBER.fullmatch(cell) or (_DATE.fullmatch(cell) and is_kept))


def _recoded(name: str, page: str) -> set[str]:
    """Return the forms that a name takes if it is opened or saved in this code page instead of UTF-8."""
    nearest = "".join(c if c.encode(page, "ignore") else unaccented(c.lower()) for c in name)
    saved = (text.encode(page, "replace").decode(errors="replace") for text in (name, nearest))
    opened = (name.encode().decode(page, errors) for errors in ("replace", "ignore"))
    return {clean_name(text).casefold() for text in (*saved, *opened) if text != unaccented(name.lower())}
