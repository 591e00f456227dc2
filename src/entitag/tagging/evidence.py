"""Writing evidence to a suggestions file, reading it back, and finding its words in a text."""

import json
import re
from collections.abc import Sequence
from typing import Any

from entitag.tagging.suggestion import Evidence, Match, SimilarEntry

EXCERPT = 600  # characters from the start of a text
CONTEXT = 150  # characters on each side of a later match

_QUOTED = re.compile(r'("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")(?: \((-?\d\.\d+)\))?')
_RATED = re.compile(r"the judge rated it ([01]\.\d+)$")


def as_object(evidence: Evidence, unlike: bool = False) -> dict[str, Any]:
    """The evidence with its positions, for JSON."""
    return {
        "matches": [{"text": m.text, "start": int(m.start), "end": int(m.end)} for m in evidence.matches],
        "similar": [{"id": s.id, "similarity": round(float(s.similarity), 4)} for s in evidence.similar],
        **({} if evidence.rating is None else {"judge_rating": round(evidence.rating, 4)}),
        **({"unlike": True} if unlike else {}),
    }


def from_cell(cell: Any) -> Evidence:
    """Parse the output of `as_object` or `Evidence.as_sentence`. A sentence's matches get the position 0."""
    if isinstance(cell, dict):
        return Evidence(
            tuple(Match(str(m["text"]), int(m["start"]), int(m["end"])) for m in cell["matches"]),
            tuple(SimilarEntry(str(s["id"]), float(s["similarity"])) for s in cell["similar"]),
            _rating(cell.get("judge_rating")),
        )
    found = [(json.loads(quoted), number) for quoted, number in _QUOTED.findall(str(cell or ""))]
    rated = _RATED.search(str(cell))
    return Evidence(
        tuple(Match(text, 0, 0) for text, number in found if not number),
        tuple(SimilarEntry(text, float(number)) for text, number in found if number),
        _rating(rated and rated[1]),
    )


def _rating(written: Any) -> float | None:
    return None if written is None else float(written)


def excerpt(text: str, matches: Sequence[Match]) -> str:
    """Shorten a text to its start, and the passage around the first match if that comes later."""
    first = min(matches, key=lambda match: match.start, default=None)
    shown, end = text[:EXCERPT], EXCERPT
    if first and first.end > EXCERPT:
        start, end = max(EXCERPT, first.start - CONTEXT), first.end + CONTEXT
        shown += (" ... " if start > EXCERPT else "") + text[start:end]
    return " ".join(shown.split()) + (" ..." if end < len(text) else "")


def spans(text: str, matches: Sequence[Match]) -> list[tuple[int, int]]:
    """Where the matched words are in the text as it is now, in order."""
    found = {(m.start, m.end) for m in matches if m.text and text[m.start : m.end] == m.text}
    for words in {m.text for m in matches if m.text and (m.start, m.end) not in found}:
        # Scripts without spaces have no word boundaries.
        hits = list(re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text)) or re.finditer(
            re.escape(words), text
        )
        found.update(hit.span() for hit in hits)
    return sorted(found)
