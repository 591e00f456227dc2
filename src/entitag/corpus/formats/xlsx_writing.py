"""Changing some cells of an `.xlsx` file, and widening its table and filter to take in new ones.

Libraries that load and save a workbook drop its charts and the values of its formulas. So only the changed
elements are touched here, and every other part is copied.
"""

import re
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from entitag.corpus.cells import cell_text
from entitag.corpus.formats.xlsx import BOOK, linked_parts, parsed, sheet_parts
from entitag.errors import InputError

LONGEST_CELL = 32_767
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_RANGE = re.compile(r"\$?[A-Z]+\$?(?P<top>\d+):\$?(?P<right>[A-Z]+)\$?(?P<bottom>\d+)\Z")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Growth(NamedTuple):
    """How a sheet's table grows. Rows are numbered from 1.

    Attributes:
        titles: The cells of its header so far.
        added: The titles of the new columns.
    """

    header_row: int
    titles: Sequence[object]
    added: Sequence[str]
    last_row: int
    new_last_row: int

    def covers(self, area: str) -> bool:
        """Whether a range, such as `A1:C9`, starts at the header."""
        return (found := _RANGE.search(area)) is not None and int(found["top"]) == self.header_row

    def grown(self, area: str) -> str:
        """Extend a range over the new columns and rows, if it starts at the header."""
        if not (self.covers(area) and (found := _RANGE.search(area))):
            return area
        right, bottom = xl_cell_to_rowcol(f"{found['right']}1")[1], int(found["bottom"])
        right = max(right, len(self.titles) + len(self.added) - 1) if self.added else right
        bottom = max(bottom, self.new_last_row) if bottom >= self.last_row else bottom
        between = area[found.end("right") : found.start("bottom")]
        return f"{area[: found.start('right')]}{xl_col_to_name(right)}{between}{bottom}"


def copy_with_cells(
    path: Path, file: IO[bytes], sheet: str, values: Mapping[tuple[int, int], object], growth: Growth
) -> None:
    """Copy a workbook, with these values in one sheet. A key is a row from 1 and a column from 0."""
    from lxml import etree

    with zipfile.ZipFile(path) as archive:
        parts = sheet_parts(archive)
        changed = {parts[sheet]: (root := parsed(archive, parts[sheet]))}
        _set_cells(root, values, growth, str(path))
        if growth.added or growth.new_last_row > growth.last_row:
            _grow_ranges(root.iterfind("{*}autoFilter"), growth)
            book = parsed(archive, BOOK)
            if _grow_filter_name(book, list(parts).index(sheet), growth):
                changed[BOOK] = book
            links = linked_parts(archive, parts[sheet], root.iterfind("{*}tableParts/{*}tablePart"))
            tables = {
                part: table for part in links if growth.covers((table := parsed(archive, part)).get("ref"))
            }
            if len(tables) == 1 and _grow_table(next(iter(tables.values())), growth):
                changed |= tables
            elif tables:
                warnings.warn(
                    f"{path}: other cells stand between the sheet's table and its new columns, so these are "
                    "outside it. Do not sort the table without them.",
                    stacklevel=2,
                )
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
            for item in archive.infolist():
                if (own := changed.get(item.filename)) is None:
                    copy.writestr(item, archive.read(item))
                else:
                    copy.writestr(
                        item, etree.tostring(own, xml_declaration=True, encoding="UTF-8", standalone=True)
                    )


def _grow_ranges(elements: Any, growth: Growth) -> None:
    for element in elements:
        for own in filter(lambda own: own.get("ref"), element.iter("{*}autoFilter", "{*}table")):
            own.set("ref", growth.grown(own.get("ref")))


def _grow_filter_name(book: Any, sheet: int, growth: Growth) -> bool:
    """Widen the hidden name under which a workbook repeats a sheet's filter, and say whether there is one."""
    query = f"{{*}}definedNames/*[@name='_xlnm._FilterDatabase'][@localSheetId='{sheet}']"
    if (name := book.find(query)) is not None:
        name.text = growth.grown(name.text or "")
    return name is not None


def _grow_table(table: Any, growth: Growth) -> bool:
    """Widen a table, unless a column that it would take in lacks a title of its own."""
    columns, start = (
        table.find("{*}tableColumns"),
        xl_cell_to_rowcol(table.get("ref").partition(":")[2])[1] + 1,
    )
    titles = [*growth.titles, *growth.added][start:] if growth.added else []
    names = [name.casefold() for name in (*(own.get("name") for own in columns), *map(cell_text, titles))]
    if len(set(names)) < len(names) or not all(isinstance(title, str) and title.strip() for title in titles):
        return False
    for number, title in enumerate(titles, max(int(own.get("id")) for own in columns) + 1):
        columns.append(columns.makeelement(columns[0].tag, id=str(number), name=_escaped(str(title))))
    columns.set("count", str(len(columns)))
    _grow_ranges([table], growth)
    return True


def _set_cells(root: Any, values: Mapping[tuple[int, int], object], growth: Growth, name: str) -> None:
    data, space = root.find("{*}sheetData"), root.tag.removesuffix("worksheet")
    for stale in root.findall("{*}dimension"):  # it is optional, and the table may have grown
        root.remove(stale)
    rows, number = {}, 0
    for row in data:
        rows[number := int(row.get("r", number + 1))] = row
        row.set("r", str(number))
    for (number, column), value in sorted(values.items(), key=lambda item: item[0]):
        if number not in rows:
            rows[number] = data.makeelement(f"{space}row", r=str(number))
        reference, cell = xl_rowcol_to_cell(number - 1, column), _cell(rows[number], number, column, space)
        if cell.find("{*}f") is not None or len(text := cell_text(value)) > LONGEST_CELL:
            raise InputError(
                f"{name}, cell {reference}: the tags cannot be written here, as it holds a formula or they "
                f"are over {LONGEST_CELL:,} characters. Export to a .csv file."
            )
        is_title = number == growth.header_row and cell.getprevious() is not None
        style = (cell.getprevious() if is_title else cell).get("s", "0")
        cell.clear()
        cell.attrib.update({"r": reference, "s": style})
        if text and type(value) in (int, float):
            cell.append(cell.makeelement(f"{space}v"))
            cell[0].text = text
        elif text:
            cell.set("t", "inlineStr")
            cell.append(cell.makeelement(f"{space}is"))
            cell[0].append(cell.makeelement(f"{space}t", {_XML_SPACE: "preserve"}))
            cell[0][0].text = _escaped(text)
    if len(rows) > len(data):
        data[:] = [rows[number] for number in sorted(rows)]


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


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
