"""Limits on the size of input, past which entitag refuses to read it."""

from entitag.errors import InputError

ENTRY_CHARACTERS = 1_000_000
NAME_CHARACTERS = 1_000
ENTRY_TAGS = 1_000
LINE_CHARACTERS = 16_000_000
CORPUS_BYTES = 2_000_000_000  # held in memory; a corpus that is read in batches has no limit
DOCUMENT_BYTES = 500_000_000  # formats that are parsed in one piece, and vocabularies
PDF_PAGES, PDF_SECONDS = 2_000, 30  # a PDF past either is skipped
VOCABULARY_ENTITIES = 1_000_000
# Empty cells within a sheet's bounds take memory too. Past SHEET_CELLS, 1 in CELLS_PER_FILLED must be filled.
SHEET_CELLS, CELLS_PER_FILLED = 10_000_000, 20
REMEMBERED_LAYOUTS = 1000  # cached sets of columns; each object of a JSON file may have its own fields
SAMPLED_RECORDS = 1000  # the first records, which show what other columns hold prose
HEADER_ROWS = 50  # how far down a table its header may be


def check_size(size: int, limit: float, what: str, unit: str) -> None:
    """Refuse something that is over its limit. `what` names it and its place."""
    if size > limit:
        raise exceeded(limit, what, unit)


def exceeded(limit: float, what: str, unit: str) -> InputError:
    """The error for something that is over its limit."""
    return InputError(f"{what} is over the limit of {limit:,} {unit}. Split it into smaller parts.")
