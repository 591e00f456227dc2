"""Finding and removing a tag in text that joins several, leaving the spacing of the others."""

import re
from collections.abc import Sequence

Span = tuple[int, int]


def tag_spans(text: str, separator: str) -> list[Span]:
    """Where each tag starts and ends. `separator` is a pattern for what stands between two."""
    bounds = [0, *(at for found in re.finditer(separator, text) for at in found.span()), len(text)]
    pieces = ((start, text[start:end]) for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def with_separator(spans: Sequence[Span], index: int) -> Span:
    """The span of one tag together with a separator beside it, which go when the tag is removed."""
    if index + 1 < len(spans):
        return spans[index][0], spans[index + 1][0]
    return spans[index - 1][1] if index else spans[index][0], spans[index][1]


def replaced(text: str, span: Span, replacement: str = "") -> str:
    """The text with something else in the place of a span."""
    return text[: span[0]] + replacement + text[span[1] :]


def any_of(separators: Sequence[str]) -> str:
    """A pattern for any of these separators."""
    return "|".join(map(re.escape, separators))
