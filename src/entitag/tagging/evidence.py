"""Evidence as a file holds it: a sentence in a table, and an object in JSON."""

import json
import re
from collections.abc import Sequence
from typing import Any

from entitag.tagging.suggestion import Evidence, Match, SimilarEntry

EXCERPT = 600  # characters from the start of a text
CONTEXT = 150  # characters on each side of a later match

_QUOTED = re.compile(r'("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")(?: \((-?\d\.\d+)\))?')


def as_object(evidence: Evidence, unlike: bool = False) -> dict[str, Any]:
    """The evidence with its positions, for JSON."""
    return {
        "matches": [{"text": m.text, "start": int(m.start), "end": int(m.end)} for m in evidence.matches],
        "similar": [{"id": s.id, "similarity": round(float(s.similarity), 4)} for s in evidence.similar],
        **({"unlike": True} if unlike else {}),
    }


def as_sentence(evidence: Evidence, unlike: bool = False) -> str:
    """The evidence for a person to read: `says "Pan"; similar to entry "m012" (0.71)`."""
    words = ", ".join(dict.fromkeys(_quoted(match.text) for match in evidence.matches))
    entries = ", ".join(f"{_quoted(entry.id)} ({entry.similarity:.2f})" for entry in evidence.similar)
    caution = "the entry looks unlike the tagged ones" if unlike else ""
    return "; ".join(
        filter(None, [caution, words and f"says {words}", entries and f"similar to entry {entries}"])
    )


def from_cell(cell: Any) -> Evidence:
    """Evidence from either form. A sentence has no positions, so its matches are at 0."""
    if isinstance(cell, dict):
        return Evidence(
            tuple(Match(str(m["text"]), int(m["start"]), int(m["end"])) for m in cell["matches"]),
            tuple(SimilarEntry(str(s["id"]), float(s["similarity"])) for s in cell["similar"]),
        )
    found = [(json.loads(quoted), number) for quoted, number in _QUOTED.findall(str(cell or ""))]
    return Evidence(
        tuple(Match(text, 0, 0) for text, number in found if not number),
        tuple(SimilarEntry(text, float(number)) for text, number in found if number),
    )


def excerpt(text: str, matches: Sequence[Match]) -> str:
    """Enough of a text to judge a tag by: its start, and the first match if that comes later."""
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


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
