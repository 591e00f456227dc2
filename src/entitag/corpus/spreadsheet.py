"""Keeping text from being run as a formula when a CSV or TSV file is opened in a spreadsheet."""

import re

# Apostrophes that are already there are counted in, so that `as_typed` undoes `as_text` exactly.
_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?\Z)(\s*[=+@-]|[\t\r])")
_ACTIVE = re.compile(r"\A\s*['=]|\w\s*\(|[|!]")  # may call a function or another program


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_harmless(cell: str) -> str:
    """`as_text` for cells from the user's own CSV file, where `+44 20` and `@name` must stay unchanged."""
    return as_text(cell) if _ACTIVE.search(cell) else cell


def as_typed(cell: str) -> str:
    """The cell without the apostrophe that `as_text` gave it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
