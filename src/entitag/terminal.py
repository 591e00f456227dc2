"""What entitag shows on a terminal: progress bars, tables, and users' text made safe to print."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def progress[T](steps: Iterable[T] | None, label: str, total: int | None = None, unit: str = "it") -> tqdm[T]:
    """Return a progress bar on standard error. It shows only on a terminal, and only after a second."""
    from tqdm import tqdm

    bar: Any = tqdm(steps, desc=label, total=total, unit=unit, disable=None, delay=1, leave=False)
    return bar


def counted(number: int, one: str, several: str = "") -> str:
    """A number with its noun: `1 tag`, or `1,200 tags`."""
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def first_few(items: Sequence[str], most: int) -> str:
    """Join the first `most` items, and count the rest: `a, b and 12 more`."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A plain-text table. Cells are shown as given, so format numbers first."""
    from tabulate import tabulate

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    return tabulate(cells, headers=[printable(name) for name in header], disable_numparse=True)
