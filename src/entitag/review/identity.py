"""Finding an entry again after its corpus was sorted, extended or edited."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple
from unicodedata import normalize

from entitag.corpus.corpus import Corpus

OPENING = 160  # characters


class EntryRef(NamedTuple):
    """What is remembered of an entry.

    Attributes:
        id: Its id, or its position in a file without ids.
        digest: A digest of its text. Empty where the user gave only an id.
        fingerprint: In a file without ids, a digest of its cells.
        opening: How its text begins.
    """

    id: str
    digest: str = ""
    fingerprint: str = ""
    opening: str = ""

    @classmethod
    def of(cls, corpus: Corpus, row: int) -> "EntryRef":
        """The reference to the entry at this position."""
        text = corpus.texts[row]
        fingerprint = corpus.fingerprints[row] if corpus.fingerprints else ""
        return cls(corpus.ids[row], _digest(text), fingerprint, opening(text))


def opening(text: str) -> str:
    """How a text begins, on one line."""
    return " ".join(text[: 4 * OPENING].split())[:OPENING]


def locate(refs: Iterable[EntryRef], batches: Iterable[Corpus]) -> dict[EntryRef, list[str]]:
    """The ids that these entries have now. A lost entry has none, and one with exact copies has several."""
    refs = set(refs)
    digests, ids = {ref.digest for ref in refs}, {ref.id for ref in refs}
    by_text, exact, by_id = defaultdict(list), defaultdict(list), {}
    for batch in batches if refs else ():
        for row in range(len(batch)):
            entry = EntryRef.of(batch, row)
            if entry.digest in digests:
                by_text[entry.digest].append(entry.id)
                exact[entry.digest, entry.fingerprint or entry.id].append(entry.id)
            if entry.id in ids:
                by_id[entry.id] = entry

    def find(ref: EntryRef) -> list[str]:
        if same := exact.get((ref.digest, ref.fingerprint or ref.id)):
            return same
        copies = by_text.get(ref.digest, [])
        if len(copies) == 1 or ref.fingerprint:
            return copies
        # An id alone is not enough: the ids may have been given out afresh.
        entry = by_id.get(ref.id)
        return [ref.id] if entry and (not ref.digest or _alike(ref.opening, entry.opening)) else []

    return {ref: find(ref) for ref in refs}


def _alike(before: str, now: str) -> bool:
    return before in now or SequenceMatcher(None, before, now, autojunk=False).ratio() >= 0.6


def _digest(text: str) -> str:
    """Part of the decisions format: it must stay the same in every release."""
    plain = " ".join(normalize("NFC", text).split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:12]
