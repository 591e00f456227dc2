"""Finding entries by their id, or by whole words and quoted phrases, whatever the case and accents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag.errors import InputError
from entitag.words.tokens import STOP, Tokeniser, folded, lower

MOST_WORDS = 50  # in a query
SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
_CACHED_PIECES = 2**18
_TERM = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_END_OF_TEXT = ""
_TOKENISER = Tokeniser(by_script=True, turkic=False)

#: Words that must follow each other.
Phrase = tuple[str, ...]


class Hits(NamedTuple):
    """The positions of the entries that were found, best first, and their BM25 scores.

    An entry that was found by its id has an infinite score.
    """

    positions: Ints
    scores: Floats


class SearchIndex:
    """All words of some texts as one array of numbers, which a search scans. A word takes four bytes."""

    def __init__(self, ids: Sequence[str], texts: Sequence[str]) -> None:
        numbers = defaultdict[str, int](count().__next__)

        @lru_cache(_CACHED_PIECES)
        def encoded(piece: str) -> bytes:
            return b"".join(numbers[word].to_bytes(4, "little") for word in words_of(piece))

        stream, ends, end_of_text = bytearray(), [], numbers[_END_OF_TEXT].to_bytes(4, "little")
        for text in texts:
            stream += b"".join(map(encoded, text.split())) + end_of_text
            ends.append(len(stream) // 4)
        self._numbers, self._words = dict(numbers), np.frombuffer(stream, "<u4")
        self._bounds = np.array([0, *ends])
        self._positions = {entry_id: position for position, entry_id in enumerate(ids)}

    def search(self, query: str) -> Hits:
        """The entry whose id is the query, and then those that have all of its words and quoted phrases."""
        phrases, lengths = phrases_of(query), np.diff(self._bounds)
        scores, is_found = np.zeros(len(lengths)), np.full(len(lengths), bool(phrases))
        for phrase in phrases:
            if not is_found.any():
                break
            counts = self.counts(phrase)
            n_found = np.count_nonzero(counts)
            rarity = np.log1p((len(counts) - n_found + 0.5) / (n_found + 0.5))
            damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
            scores += rarity * counts * (SATURATION + 1) / (counts + damping)
            is_found &= counts > 0
        if (position := self._positions.get(query.strip())) is not None:
            scores[position], is_found[position] = np.inf, True
        found = np.flatnonzero(is_found)
        found = found[np.argsort(-scores[found], kind="stable")]
        return Hits(found, scores[found])

    def counts(self, phrase: Phrase) -> Ints:
        """How often each entry has a phrase."""
        if not phrase or not all(word in self._numbers for word in phrase):
            return np.zeros(len(self._bounds) - 1, int)
        starts = np.flatnonzero(self._words == self._numbers[phrase[0]])
        for offset, word in enumerate(phrase[1:], 1):  # the end of a text matches no word
            starts = starts[self._words[starts + offset] == self._numbers[word]]
        return np.diff(starts.searchsorted(self._bounds))


def words_of(text: str) -> Phrase:
    """A text's words as they are compared: without case, accents or punctuation."""
    return tuple(folded(token) for token in _TOKENISER.tokens(text) if lower(token) != STOP)


def phrases_of(query: str) -> list[Phrase]:
    """What a query asks for. Words that are in quotes, or have no space between them, are one phrase."""
    phrases = [words_of(quoted or plain) for quoted, plain in _TERM.findall(query)]
    if (n_words := sum(map(len, phrases))) > MOST_WORDS:
        raise InputError(f"A search can have up to {MOST_WORDS} words, and this one has {n_words:,}.")
    return list(dict.fromkeys(filter(None, phrases)))


def has_quotes(query: str) -> bool:
    """Whether a query puts any words in quotes."""
    return any(quoted for quoted, _ in _TERM.findall(query))


def match_spans(text: str, phrases: Sequence[Phrase]) -> list[tuple[int, int]]:
    """Where each occurrence of these phrases starts and ends in a text, in order."""
    spans = [(start, end) for start, end in _TOKENISER.spans(text) if lower(text[start:end]) != STOP]
    words = tuple(folded(text[start:end]) for start, end in spans)
    return [
        (spans[first][0], spans[first + len(phrase) - 1][1])
        for first, word in enumerate(words)
        for phrase in phrases
        if phrase[:1] == (word,) and words[first : first + len(phrase)] == phrase
    ]
