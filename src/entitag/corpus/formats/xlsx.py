"""The XML inside an `.xlsx` file: measuring a sheet before it is loaded, and changing some of its cells.

Libraries that load and save a workbook drop its charts and the values of its formulas. So only the changed
cells are touched here, and every other part is copied.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus import limits
from entitag.errors import InputError

LONGEST_CELL = 32_767
# A sheet with no cell reference this long is under the limit on cells.
_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]{2}\d{5}|[A-Z]\d{6})')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>\s*<(?!/)')
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_extent(path: Path, sheets: Iterable[str]) -> None:
    """Refuse a sheet with a stray cell far from the others, as every cell between would take memory."""
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        parts = _sheet_parts(archive)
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


def copy_with_cells(
    path: Path, output: StrPath, sheet: str, texts: Mapping[tuple[int, int], str], force: bool
) -> None:
    """Copy a workbook, with these texts in one sheet. A key is a row from 1 and a column from 0."""
    from lxml import etree

    with zipfile.ZipFile(path) as archive:
        part = _sheet_parts(archive)[sheet]
        root = _parsed(archive, part)
        _set_cells(root, texts, str(path))
        changed = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
        with output_path(output, force) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in archive.namelist():
                copy.writestr(name, changed if name == part else archive.read(name))


def _parsed(archive: zipfile.ZipFile, part: str) -> Any:
    from lxml import etree

    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    targets = {link.get("Id"): link.get("Target") for link in _parsed(archive, "xl/_rels/workbook.xml.rels")}
    return {
        sheet.get("name"): posixpath.normpath(posixpath.join("xl", targets[link])).lstrip("/")
        for sheet in _parsed(archive, "xl/workbook.xml").iter("{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _set_cells(root: Any, texts: Mapping[tuple[int, int], str], name: str) -> None:
    data, space = root.find("{*}sheetData"), root.tag.removesuffix("worksheet")
    for stale in root.findall("{*}dimension"):  # it is optional, and the table may have grown
        root.remove(stale)
    rows, number = {}, 0
    for row in data:
        rows[number := int(row.get("r", number + 1))] = row
        row.set("r", str(number))
    for (number, column), text in sorted(texts.items()):
        if number not in rows:
            rows[number] = data.makeelement(f"{space}row", r=str(number))
        reference, cell = xl_rowcol_to_cell(number - 1, column), _cell(rows[number], number, column, space)
        if cell.find("{*}f") is not None or len(text) > LONGEST_CELL:
            raise InputError(
                f"{name}, cell {reference}: the tags cannot be written here, as it holds a formula or they "
                f"are over {LONGEST_CELL:,} characters. Export to a .csv file."
            )
        style = cell.get("s", "0")
        cell.clear()
        cell.attrib.update({"r": reference, "s": style})
        if text:
            cell.set("t", "inlineStr")
            cell.append(cell.makeelement(f"{space}is"))
            cell[0].append(cell.makeelement(f"{space}t"))
            cell[0][0].text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    data[:] = [rows[number] for number in sorted(rows)]


def _cell(row: Any, number: int, column: int, space: str) -> Any:
    """Find or create the row's cell in this column. A cell without a reference follows the one before it."""
    row.attrib.pop("spans", None)
    at, place = -1, 0
    for cell in row.iterfind("{*}c"):
        at = xl_cell_to_rowcol(cell.get("r"))[1] if cell.get("r") else at + 1
        if at == column:
            return cell
        place += at < column
    row.insert(place, row.makeelement(f"{space}c", r=xl_rowcol_to_cell(number - 1, column)))
    return row[place]
