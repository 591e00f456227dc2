"""Splitting texts into words, and making their spellings comparable."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex

#: The stem of every sentence-ending mark.
STOP = "."
#: The token that separates texts in one list of tokens. A sentence starts after any of the `BREAKS`.
BETWEEN_TEXTS = "\0"
BREAKS = (STOP, BETWEEN_TEXTS)
BEFORE, AFTER = 50, 70  # characters of a passage around a match

# A word keeps the symbols of `.NET`, `C++` and `C#`, and sheds a possessive. A full stop after one or two
# letters is taken for an abbreviation. In scripts without spaces, each character is a word. A line
# break keeps a hyphen that stands right before it. A combining mark or soft hyphen starts no word.
_TOKEN = r"""(
    (?:(?<![^\s/(,])\.(?={letter}))? {first}{inner}* (?:['’][tT]\b | \+\+ | [+\#](?!{inner}))?
  | (?<=\w)[-‐][ \t]*(?:\r?\n|\r) | \r[ \t]*\r(?!\n) | [!?;\n。\u2029]
  | (?<=\w{{3}}|\W\W\W|..[\d)"”])\.(?!\S)
  | {single}
)(?:['’][sS]\b)?"""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_ANY_TEXT = regex.compile(
    _TOKEN.format(
        letter=r"\p{L}",
        first=rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]",
        inner=rf"[[\p{{L}}\p{{N}}\p{{M}}\xad]--[{_UNSPACED}]]",
        single=rf"[{_UNSPACED}\p{{So}}\p{{Sc}}]\p{{M}}*",
    ),
    regex.VERBOSE | regex.V1,
)
_ASCII_TEXT = re.compile(
    _TOKEN.format(letter="[a-zA-Z]", first="[a-zA-Z0-9]", inner="[a-zA-Z0-9]", single=r"\$"), re.VERBOSE
)
_ACCENTS = re.compile("[\u0300-\u036f\xad\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_SIMPLER = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_STOPS = "!?;\n\r。\u2029"


def tokens(text: str) -> list[str]:
    """The words and sentence-ending marks of a text, as written."""
    return (_ASCII_TEXT if text.isascii() else _ANY_TEXT).findall(text)


def token_spans(text: str, most: int | None = None) -> list[tuple[int, int]]:
    """Where each of `tokens(text)`, or of the first so many, starts and ends."""
    matches: Iterator[Any] = (_ASCII_TEXT if text.isascii() else _ANY_TEXT).finditer(text)
    return [found.span(1) for found in islice(matches, most)]


def passage_around(text: str, first: int, last: int) -> tuple[int, int]:
    """Widen a span of the text by a few whole words on either side."""
    start, end = max(0, first - BEFORE), min(len(text), last + AFTER)
    if start and (space := re.search(r"\s+", text[start:first])):
        start += space.end()
    if end < len(text) and (space := re.search(r"\s+\S*$", text[last:end])):
        end = last + space.start()
    return start, end


def lower(token: str) -> str:
    """Case-fold and normalise a token. A sentence-ending mark becomes `STOP`."""
    return STOP if token[-1] in _STOPS else unicodedata.normalize("NFKC", token).casefold()


def unaccented(word: str) -> str:
    """A lower-case word without its accents, soft hyphens and variation selectors."""
    if word.isascii():
        return word
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_SIMPLER)


def folded(text: str) -> str:
    """Remove a text's letter case and accents, for searching."""
    return unaccented(unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Words:
    """The tokens of several texts, as written and as stems."""

    written: list[list[str]]
    stems: list[list[str]]
