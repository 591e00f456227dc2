"""File names for pages, which stay the same when entries are reordered and are valid on any system."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import count

from entitag.corpus.corpus import Corpus
from entitag.words.tokens import folded

READABLE_CHARACTERS, DIGEST_CHARACTERS = 40, 8
_PLAIN = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")
_RESERVED = re.compile(r"index|con|prn|aux|nul|com\d|lpt\d")  # by web servers, and by Windows


def file_stems(keys: Iterable[tuple[str, str]]) -> list[str]:
    """A distinct name, without an extension, for each key.

    A key is a name, and a further text that is used only if an earlier key has that name too. A short name of
    lower-case letters and digits stays as it is. Any other becomes its opening words, `--` and a digest.
    """
    stems: dict[str, None] = {}
    further: dict[tuple[str, str], Iterator[int]] = {}
    for name, detail in keys:
        is_plain = (
            len(name) <= READABLE_CHARACTERS and _PLAIN.fullmatch(name) and not _RESERVED.fullmatch(name)
        )
        stem = name if is_plain else _with_digest(name)
        while stem in stems:
            stem = _with_digest(name, detail, next(further.setdefault((name, detail), count())))
        stems[stem] = None
    return list(stems)


def public_ids(corpus: Corpus) -> list[str]:
    """Each entry's id without its file's name, which may be a local path. Empty in a file without ids."""
    absent = [None] * len(corpus)
    return [
        "" if fingerprint else entry_id.removeprefix(f"{file}:") if file else entry_id
        for entry_id, fingerprint, file in zip(
            corpus.ids, corpus.fingerprints or absent, corpus.files or absent, strict=True
        )
    ]


def entry_stems(corpus: Corpus) -> list[str]:
    """Name each entry's page by its id, or else by its text. Copies of a text differ by their other cells."""
    entries = zip(public_ids(corpus), corpus.texts, corpus.fingerprints or corpus.texts, strict=True)
    return file_stems((entry_id or text, fingerprint or text) for entry_id, text, fingerprint in entries)


def _with_digest(name: str, *more: object) -> str:
    words = "-".join(re.findall("[a-z0-9]+", folded(name[: 4 * READABLE_CHARACTERS])))
    digest = hashlib.sha256(ascii((str(name), *more)).encode()).hexdigest()[:DIGEST_CHARACTERS]
    return f"{words[:READABLE_CHARACTERS].rstrip('-') or 'page'}--{digest}"
