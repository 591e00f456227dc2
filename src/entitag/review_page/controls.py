"""The page's search, filters, order and page number, as its address gives them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args, get_origin

from entitag.review_page.requests import Json, MalformedRequestError, expect

PAGE_ROWS = 50
LOWEST_SHARE = 0.01


@dataclass(frozen=True)
class Controls:
    """What the curator has asked to see. In the address, a probability or a precision is a percentage.

    Attributes:
        kind: `new` for entries that came untagged, `missing` for the others, or `decided` for earlier work.
        least: The lowest probability. Without either bound, that is the model's threshold.
        named: Only entities that the entry names.
        state: In the table, the entries' state.
        having: In the table, whether entries are `tagged` with the `entity`, have it `suggested`, or have it
            `named` in their text and lack the tag.
        sort: A column of a table, with a leading minus sign for the falling order.
        cut: The probability from which a bulk step would accept.
        verified: Or else the precision at which it would.
        id: The entry that is open.
        prefer_entity: The entity to stay with, while it has suggestions.
        undone: A step that was just taken back, and whose screen comes first.
        since: The length of `Journal.changes` when the view was opened. Entries confirmed later are left out.
    """

    search: str = ""
    entity: str = ""
    kind: Literal["", "new", "missing", "decided"] = ""
    least: float | None = None
    most: float | None = None
    named: bool = False
    order: Literal["most-sure", "least-sure", "file"] = "most-sure"
    state: str = ""
    having: Literal["", "tagged", "suggested", "named"] = ""
    sort: str = ""
    page: int = 1
    cut: float | None = None
    verified: float | None = None
    id: str = ""
    prefer_entity: str = ""
    undone: str = ""
    since: int | None = None

    @classmethod
    def parse(cls, asked: Mapping[str, str]) -> Controls:
        """Read the controls from the query of the page's address, in which an unused one is empty."""
        readers: dict[object, Any] = {float | None: _share, int: _whole, int | None: _whole, bool: bool}
        given = {}
        for field in (field for field in fields(cls) if asked.get(field.name)):
            shape = set(get_args(field.type)) if get_origin(field.type) is Literal else str
            given[field.name] = readers.get(field.type, str.strip)(
                expect(asked[field.name], shape, field.name)
            )
        if "least" in given and "most" in given:
            given["least"], given["most"] = sorted([given["least"], given["most"]])
        return cls(**given)

    def paged(self, n_rows: int) -> tuple[slice, Json]:
        """Return the slice of a table's rows that the requested page shows, and the pager's numbers."""
        n_pages = max(1, math.ceil(n_rows / PAGE_ROWS))
        page = min(max(1, self.page), n_pages)
        rows = slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
        return rows, {"page": page, "n_pages": n_pages, "n_rows": n_rows, "first": rows.start + 1}


def _number(typed: str) -> float:
    try:
        if math.isfinite(number := float(typed)):
            return number
    except ValueError:
        pass
    raise MalformedRequestError(f"{typed!r:.40} is not a number.")


def _share(typed: str) -> float:
    return min(max(round(_number(typed) / 100, 6), LOWEST_SHARE), 1)


def _whole(typed: str) -> int:
    return int(_number(typed))
