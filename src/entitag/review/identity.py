"""Finding an entry again after its corpus was sorted, extended or edited."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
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
        file: In a corpus of several files, the one whose own id this is. A decisions file does not store it.
    """

    id: str
    digest: str = ""
    fingerprint: str = ""
    opening: str = ""
    file: str = ""

    @classmethod
    def of(cls, corpus: Corpus, row: int) -> "EntryRef":
        """The reference to the entry at this position."""
        text = corpus.texts[row]
        fingerprint = (corpus.fingerprints[row] if corpus.fingerprints else None) or ""
        return cls(corpus.ids[row], text_digest(text), fingerprint, opening(text))

    @classmethod
    def in_file(cls, corpus: Corpus, row: int) -> "EntryRef":
        """The same, as it would be if the entry's file were the whole corpus."""
        ref, file = cls.of(corpus, row), corpus.files[row] if corpus.files else ""
        return ref._replace(id=ref.id.removeprefix(f"{file}:"), file=file) if file else ref


def opening(text: str) -> str:
    """How a text begins, on one line."""
    return " ".join(text[: 4 * OPENING].split())[:OPENING]


def locate(refs: Iterable[EntryRef], batches: Iterable[Corpus]) -> dict[EntryRef, list[str]]:
    """The ids that these entries have now. It takes no memory for the other entries."""
    refs = set(refs)
    finder = EntryFinder(batches if refs else (), refs)
    return {ref: finder.find(ref) for ref in refs}


class EntryFinder:
    """An index of a corpus's entries, or of those that could be the `wanted` ones."""

    def __init__(self, batches: Iterable[Corpus], wanted: Collection[EntryRef] | None = None) -> None:
        keys = {key for ref in wanted or () for key in (ref.digest, ref.id)}
        self._by_text, self._by_title, self._exact = (
            defaultdict[tuple[str, ...], list[str]](list) for _ in range(3)
        )
        self._by_id: dict[tuple[str, str], tuple[str, str]] = {}
        for batch in batches:
            for row, (entry_id, text) in enumerate(zip(batch.ids, batch.texts, strict=True)):
                title = text_digest(text.partition("\n")[0]) if "\n" in text else None
                for entry in {
                    EntryRef.of(batch, row),
                    *([EntryRef.in_file(batch, row)] if batch.files else []),
                }:
                    if wanted is None or entry.digest in keys:
                        self._by_text[entry.file, entry.digest].append(entry_id)
                        self._exact[entry.file, entry.digest, entry.fingerprint or entry.id].append(entry_id)
                    if title and (wanted is None or title in keys):
                        self._by_title[entry.file, title].append(entry_id)
                    if wanted is None or entry.id in keys:
                        self._by_id[entry.file, entry.id] = entry_id, entry.opening

    def find(self, ref: EntryRef) -> list[str]:
        """The ids that the entry has now. A lost one has none, and one with exact copies has several."""
        if same := self._exact.get((ref.file, ref.digest, ref.fingerprint or ref.id)):
            return same
        # Where more columns are read than before, what was the whole text is now its first line.
        titled = self._by_title.get((ref.file, ref.digest), [])
        copies = self._by_text.get((ref.file, ref.digest)) or (titled if len(titled) == 1 else [])
        if len(copies) == 1 or ref.fingerprint:
            return copies
        # An id alone is not enough if more was known: the ids may have been given out afresh.
        entry_id, now = self._by_id.get((ref.file, ref.id), (None, ""))
        is_bare = not (ref.digest or ref.opening)
        return [entry_id] if entry_id and (is_bare or _alike(ref.opening, now)) else []


def _alike(before: str, now: str) -> bool:
    return bool(before) and (
        before in now or SequenceMatcher(None, before, now, autojunk=False).ratio() >= 0.6
    )


def text_digest(text: str) -> str:
    """What a text is recognised by. As part of the decisions format, it must never change."""
    plain = " ".join(normalize("NFC", text).split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:12]
