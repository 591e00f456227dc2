"""Keeping text from being run as a formula when a CSV or TSV file is opened in a spreadsheet."""

import re

# A formula that already has leading apostrophes matches too, so that escaping can be undone exactly.
_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?\Z)(\s*[=+@-]|[\t\r])")
_ACTIVE = re.compile(r"\A\s*['=]|\w\s*\(|[|!]")  # may call a function or another program


def escape_formula(cell: str) -> str:
    """Prefix the cell with an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def escape_active_formula(cell: str) -> str:
    """Escape a cell only if it could call a function or another program.

    This is for cells from the user's own CSV file, where `+44 20` and `@name` must stay unchanged.
    """
    return escape_formula(cell) if _ACTIVE.search(cell) else cell


def escape_changed_cell(cell: str, before: str) -> str:
    """Escape a cell that entitag changes. One that the user left open, as `@home`, gains no needless mark."""
    was_open = _FORMULA.match(before) and not before.startswith("'") and cell[:1] == before[:1]
    return escape_active_formula(cell) if was_open else escape_formula(cell)


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` added to a cell, if it added one."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
