"""Short digests of a row's cells, by which a decision finds its entry among others with the same text."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any
from zlib import crc32

from entitag.corpus.cells import cell_text, column_key

_PAIR = Struct("II")


def short_digest(text: str) -> int:
    """A text's CRC-32. As part of the decisions format, it must never change."""
    return crc32(text.encode("utf-8", "replace"))


def digest_cells(cells: Mapping[str, Any], columns: Sequence[str]) -> bytes:
    """Pack a digest of the name and of the value of each of these columns. Empty cells are left out."""
    packed = b""
    for column in columns:
        cell = cells[column]
        if value := (cell if isinstance(cell, str) else _as_text(cell)).strip():
            packed += _PAIR.pack(_column_digest(column), short_digest(value))
    return packed


def unpack_digests(packed: bytes | None) -> dict[int, int]:
    """The digest of each cell that `digest_cells` packed, by the digest of its column."""
    return dict(_PAIR.iter_unpack(packed or b""))


def _as_text(cell: object) -> str:
    """The cell as text, such that a number keeps its digest when a table becomes a workbook."""
    return cell_text(cell) if cell is None or isinstance(cell, float) else str(cell)


@lru_cache(maxsize=4096)
def _column_digest(name: str) -> int:
    return short_digest(column_key(name))
