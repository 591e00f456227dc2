"""Finding the header among rows of cells, and turning the rows below it into records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import cell_text, column_key, missing_column
from entitag.corpus.formats.interface import Record, WantedColumns
from entitag.errors import InputError

Row = tuple[int, Sequence[Any]]  # its number in the file, and its cells

_TOO_FAR_DOWN = (
    f"A header must be among the first {limits.HEADER_ROWS} rows, so if it is further down, "
    "delete rows above it."
)


class Header(NamedTuple):
    """How many wanted columns the header names, and its position among the rows."""

    n_known: int
    position: int


def find_header(rows: Sequence[Sequence[object]], columns: WantedColumns) -> Header:
    """Find the first row that names the most wanted columns, or else the first row with several cells."""
    best, widest = Header(0, 0), 0
    for position, row in enumerate(rows):
        names = [name for cell in row if (name := str(cell)[:200].strip('"\n '))]
        n_known = len({column_key(name) for name in names if columns.is_known(name)})
        # A row with one known name, below a row that is as wide, is data, such as an entry of type "text".
        is_data = n_known == 1 and 1 < len(names) <= widest
        if (n_known > best.n_known and not is_data) or (not best.n_known and widest < min(2, len(names))):
            best = Header(0 if is_data else n_known, position)
        widest = max(widest, len(names))
    return best


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold more than spaces."""
    return (row for row in rows if _is_filled(row[1]))


def table_records(prefix: str, rows: Iterable[Row], columns: WantedColumns) -> Iterator[Record]:
    """Yield a record for each row below the header. Its place is `prefix` and the row's number."""
    filled = filled_rows(rows)
    if not (top := list(islice(filled, limits.HEADER_ROWS))):
        return
    n_known, at = find_header([cells for _, cells in top], columns)
    (header_number, titles), header = top[at], _distinct_names(top[at][1])
    doubt = f" {_TOO_FAR_DOWN}" if n_known < 2 and len(top) == limits.HEADER_ROWS else ""
    if not n_known:
        raise InputError(f"{prefix} {header_number}: {missing_column(header, *columns[1:])}{doubt}")
    for number, cells in chain(top[at + 1 :], filled):
        if len(cells) > len(header) and _is_filled(cells[len(header) :]):
            raise InputError(
                f"{prefix} {number}: there are {len(cells)} cells, but the header "
                f"({prefix.rpartition(' ')[2]} {header_number}) "
                f"has {len(header)}. Name the other columns, or put quotes around a cell that holds the "
                f"separator.{doubt}"
            )
        if cells != titles:  # the header comes again where files were joined
            by_name = dict(zip_longest(header, cells[: len(header)]))
            yield Record(f"{prefix} {number}", by_name, header[len(cells) :], number)


def _is_filled(cells: Iterable[object]) -> bool:
    return any(map(str.strip, map(str, cells)))


def _distinct_names(titles: Sequence[object]) -> list[str]:
    """Make the header's names unique, by adding trailing spaces to repeated ones."""
    names, uses = [], Counter[str]()
    for name in (cell_text(title).strip() for title in titles):
        names.append(name + " " * uses[name])
        uses[name] += 1
    return names
