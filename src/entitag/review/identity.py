"""What a decision remembers of its entry, so that it can be found after the corpus has changed."""

import hashlib
from typing import NamedTuple
from unicodedata import normalize

from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import variants, without_inferred

OPENING = 160  # characters
#: The names of two identifiers: an entry's id, and all its other cells together.
ID, ALL_CELLS = "id", "all"


class EntryRef(NamedTuple):
    """A reference to an entry.

    Attributes:
        id: Its id, or its position in a file without ids.
        digest: Its `entry_digest`. Empty where the user gave only an id.
        fingerprint: In a file without ids, a digest of its cells.
        opening: How its text begins.
        file: In a corpus of several files, the one whose own id this is.
        context: An `EntryContext` as text. Decisions of formats 1 and 2 have none.
    """

    id: str
    digest: str = ""
    fingerprint: str = ""
    opening: str = ""
    file: str = ""
    context: str = ""

    @classmethod
    def of(cls, corpus: Corpus, row: int) -> EntryRef:
        """A reference without context to the entry at this position. `EntryFinder.ref` gives a full one."""
        text = corpus.texts[row]
        fingerprint = (corpus.fingerprints[row] if corpus.fingerprints else None) or ""
        return cls(corpus.ids[row], entry_digest(text), fingerprint, opening(without_inferred(text)))


class Identifier(NamedTuple):
    """A value that told an entry from its copies, with digests that show whether it was reassigned.

    Attributes:
        column: `ID`, `ALL_CELLS`, or the digest of the name of a column whose values are distinct.
        own: A digest of the entry's value.
        of_copies: A digest of the values of all entries with the same text.
        of_next: A digest of the value of the next entry whose text is unique.
    """

    column: str
    own: int
    of_copies: int
    of_next: int


class EntryContext(NamedTuple):
    """What tells an entry from others with the same text.

    Attributes:
        n_copies: How many entries had its text, itself included.
        next_text: The digest of the next unique text in the file, or empty if none follows.
        identifiers: The values that no copy shared.
    """

    n_copies: int
    next_text: str
    identifiers: list[Identifier]

    @classmethod
    def parse(cls, text: str) -> EntryContext:
        """Parse the text that `str(context)` gives. Anything else raises a `ValueError`."""
        n_copies, next_text, *parts = text.split(".")
        identifiers = []
        for part in parts:
            column, own, of_copies, of_next = part.split("-")
            identifiers.append(Identifier(column, int(own, 16), int(of_copies, 16), int(of_next, 16)))
        return cls(int(n_copies), next_text, identifiers)

    def __str__(self) -> str:
        parts = (f"{i.column}-{i.own:x}-{i.of_copies:x}-{i.of_next:x}" for i in self.identifiers)
        return ".".join([str(self.n_copies), self.next_text, *parts])


def opening(text: str) -> str:
    """Return the first characters of a text, on one line."""
    return " ".join(text[: 4 * OPENING].split())[:OPENING]


def text_digest(text: str) -> str:
    """The digest by which a text is recognised. As part of the decisions format, it must never change."""
    plain = " ".join(normalize("NFC", text).split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:12]


BLANK_DIGEST = text_digest("")


def entry_digest(text: str) -> str:
    """The digest of an entry's text, without the parts from guessed columns or from the file's name."""
    return text_digest(without_inferred(text))


def variant_digests(text: str) -> set[str]:
    """The digests that an entry's text has, or had when only some of its columns were read."""
    return set(map(text_digest, set(variants(text))))
