"""The XML inside an `.xlsx` file: finding its parts, and measuring a sheet before it is loaded."""

import posixpath
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from entitag.corpus import limits
from entitag.errors import InputError

BOOK = "xl/workbook.xml"
EXTENSIONS = (".xlsx", ".xlsm")
# A sheet with no cell reference this long is under the limit on cells.
_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]{2}\d{5}|[A-Z]\d{6})')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>\s*<(?!/)')


def check_extent(path: Path, sheets: Iterable[str]) -> None:
    """Refuse a sheet with a stray cell far from the others, as every cell between would take memory."""
    if path.suffix.lower() not in EXTENSIONS or not zipfile.is_zipfile(path):
        return
    from xlsxwriter.utility import xl_cell_to_rowcol

    with zipfile.ZipFile(path) as archive:
        parts = sheet_parts(archive)
        for sheet in sheets:
            if not _FAR_CELL.search(xml := archive.read(parts[sheet])):
                continue
            rightmost, lowest, n_filled = (0, b"A", b"1"), (1, b"A"), 0
            for found in _FILLED_CELL.finditer(xml):
                rightmost = max(rightmost, (len(found[1]), found[1], found[2]))
                lowest, n_filled = max(lowest, (int(found[2]), found[1])), n_filled + 1
            corners = [(rightmost[1] + rightmost[2]).decode(), f"{lowest[1].decode()}{lowest[0]}"]
            area = (xl_cell_to_rowcol(corners[0])[1] + 1) * lowest[0]
            if area > max(limits.SHEET_CELLS, limits.CELLS_PER_FILLED * n_filled):
                raise InputError(
                    f"{path}: the sheet {sheet!r} reaches to cell {' and '.join(dict.fromkeys(corners))}, "
                    f"which makes it over the limit of {limits.SHEET_CELLS:,} mostly empty cells. Clear what "
                    "stands outside the table, even a space."
                )


def parsed(archive: zipfile.ZipFile, part: str) -> Any:
    """The root element of one of a workbook's parts."""
    from lxml import etree

    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def linked_parts(archive: zipfile.ZipFile, part: str, elements: Iterable[Any]) -> list[str]:
    """The part that each of some elements of a part refers to."""
    if not (links := [link for element in elements for key, link in element.items() if key.endswith("}id")]):
        return []
    folder, name = posixpath.split(part)
    targets = {link.get("Id"): link.get("Target") for link in parsed(archive, f"{folder}/_rels/{name}.rels")}
    return [posixpath.normpath(posixpath.join(folder, targets[link])).lstrip("/") for link in links]


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The part of each sheet, by its name."""
    sheets = list(parsed(archive, BOOK).iter("{*}sheet"))
    return dict(
        zip((sheet.get("name") for sheet in sheets), linked_parts(archive, BOOK, sheets), strict=False)
    )
