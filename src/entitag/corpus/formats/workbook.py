"""The workbooks of Excel and LibreOffice."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import IO, Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.formats import xlsx
from entitag.corpus.formats.grids import Row, filled_rows, find_header, table_records
from entitag.corpus.formats.interface import Edit, Format, Record, Source, new_columns
from entitag.errors import InputError, option


class Workbook(Format):
    """A workbook, read from the named sheet, or else the visible one with the most wanted columns."""

    name = "workbook"
    extensions = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    beyond_values = "formulas, links, formatting, titles above the header and other sheets"
    is_table, has_lists = True, False

    def records(self, source: Source) -> Iterator[Record]:
        return table_records(f"{source.path}, row", chosen_sheet(source).rows, source.columns)

    def can_write(self, source: Source) -> bool:
        return source.extension in xlsx.EXTENSIONS

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        """Only the changed cells are written. New columns go after the last, and new rows below the table."""
        from entitag.corpus.formats import xlsx_writing

        sheet, added = chosen_sheet(source), new_columns(edits)
        table = [cells for number, cells in sheet.rows if number >= sheet.header_number]
        names, titles = list(edits[0].record.cells), table[0][: max(map(_width, table))]
        places = {name: at for at, name in enumerate(names)} | dict(zip(added, count(len(titles))))
        values: dict[tuple[int, int], object] = {(sheet.header_number, places[name]): name for name in added}
        below = count(sheet.rows[-1][0] + 1)
        for edit in edits:
            record = edit.record
            rows = [(record.number, dict.fromkeys(names, "") if edit.is_deleted else edit.cells)]
            rows += [(next(below), record.cells | cells) for cells in edit.added_rows]
            values |= {(number, places[name]): cell for number, own in rows for name, cell in own.items()}
        growth = xlsx_writing.Growth(sheet.header_number, titles, added, sheet.rows[-1][0], next(below) - 1)
        xlsx_writing.copy_with_cells(source.path, file, sheet.name, values, growth)


class Sheet(NamedTuple):
    """A sheet's non-empty rows, the number of its header row, and how many wanted columns that names."""

    name: str
    rows: list[Row]
    header_number: int
    n_known: int


def chosen_sheet(source: Source) -> Sheet:
    """The sheet that holds the table."""
    sheets = _read_sheets(source)
    most = max(sheet.n_known for sheet in sheets)
    best = [sheet for sheet in sheets if sheet.n_known == most]
    if len(best) > 1 and most:
        names = [sheet.name for sheet in best]
        raise InputError(
            f"{source.path}: the sheets {names} all hold such a table. Choose one with {option('sheet')}."
        )
    return max(best, key=lambda sheet: len(sheet.rows))


def _read_sheets(source: Source) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    path, wanted = source.path, (source.sheet or "").casefold()
    try:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
        limits.check_size(size, limits.DOCUMENT_BYTES, f"{path}: the unpacked workbook", "bytes")
        with CalamineWorkbook.from_path(path) as book:
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if (sheet.name.casefold() == wanted if wanted else sheet.visible == SheetVisibleEnum.Visible)
            ]
            if not names:
                missing = f"sheet {source.sheet!r}" if wanted else "visible sheet"
                raise InputError(
                    f"{path}: there is no {missing}. Name one of {book.sheet_names} with {option('sheet')}."
                )
            xlsx.check_extent(path, names)
            grids = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            return [_sheet(grid.name, grid.to_python(skip_empty_area=False), source) for grid in grids]
    except (CalamineError, zipfile.BadZipFile, OSError, KeyError, SyntaxError) as error:
        raise InputError(f"{path}: this workbook cannot be read ({error}).") from error


def _sheet(name: str, grid: Sequence[Sequence[Any]], source: Source) -> Sheet:
    rows = list(filled_rows((number, cells) for number, cells in enumerate(grid, 1) if set(cells) != {""}))
    width = max((_width(cells) for _, cells in rows), default=0)
    rows = [(number, [_as_shown(cell) for cell in cells[:width]]) for number, cells in rows]
    n_known, at = find_header([cells for _, cells in islice(rows, limits.HEADER_ROWS)], source.columns)
    return Sheet(name, rows, rows[at][0] if rows else 0, n_known)


def _width(cells: Sequence[object]) -> int:
    return next(end for end in range(len(cells), 0, -1) if str(cells[end - 1]).strip())


def _as_shown(cell: object) -> object:
    """Convert a whole float to an integer, since a workbook stores 8 as 8.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
