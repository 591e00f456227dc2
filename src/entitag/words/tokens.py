"""Splitting texts into words, and making their spellings comparable."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain, count, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import regex

from entitag._util.arrays import Ints

#: The stem of every sentence-ending mark.
STOP = "."
#: The token that separates texts in one list of tokens. A sentence starts after any of the `BREAKS`.
BETWEEN_TEXTS = "\0"
BREAKS = (STOP, BETWEEN_TEXTS)
BEFORE, AFTER = 50, 70  # characters of a passage around a match

# A word keeps the symbols of `.NET`, `C++` and `C#`, and sheds a possessive. A full stop after one or two
# letters is taken for an abbreviation. In Chinese and Japanese, each character is a word. A line
# break keeps a hyphen that stands right before it. A combining mark or soft hyphen starts no word.
_TOKEN = r"""(
    {in_scripts}
    (?:(?<![^\s/(,])\.(?={letter}))? {first}{inner}* (?:['’][tT]\b | \+\+ | [+\#](?!{inner}))?
  | (?<=\w)[-‐][ \t]*(?:\r?\n|\r) | \r[ \t]*\r(?!\n) | [!?;\n。\u2029]
  | (?<=\w{{3}}|\W\W\W|..[\d)"”]{sentence_end})\.(?!\S)
  | {single}
)(?:{suffix})?"""
_POSSESSIVE = r"['’][sS]\b"
# No Turkish suffix goes on after an `a` or `e`, so `Kur'an` has none. Nor have `O'Neill` and `d'art`.
_TURKIC_SUFFIX = r"(?<=\w\w)['’](?![aeAE]\w)(?:[\p{Ll}\p{M}]+|[\p{Lu}\p{M}]+)\b"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
#: Thai, Lao, Burmese and Khmer, whose words a dictionary finds.
SEGMENTED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_INDIC = "\u0900-\u0dff"
_SIGNS = "ฯๆຯໆៗ"  # these shorten or repeat the word before them
SCRIPT_STOPS = "।॥؟؛۔။។"
# A run of letters for the segmenter; a word of India's scripts, with any joiners; these scripts' stops.
_IN_SCRIPTS = rf"""
    [[{SEGMENTED}]&&\p{{L}}--[{_SIGNS}]] [[[{SEGMENTED}]&&\p{{L}}--[{_SIGNS}]]\p{{M}}]*
  | [[{_INDIC}]&&\p{{L}}] [[\p{{L}}\p{{N}}\p{{M}}\xad\u200c\u200d]--[{_UNSPACED}]]*
  | [{SCRIPT_STOPS}] |
"""
_HAS_SCRIPTS = re.compile(f"[{_INDIC}{SEGMENTED}{SCRIPT_STOPS}]").search
_IS_RUN = re.compile(f"[{SEGMENTED}].").match
_ASCII_TEXT = re.compile(
    _TOKEN.format(
        in_scripts="",
        letter="[a-zA-Z]",
        first="[a-zA-Z0-9]",
        inner="[a-zA-Z0-9]",
        sentence_end="",
        single=r"\$",
        suffix=_POSSESSIVE,
    ),
    re.VERBOSE,
)
_ACCENTS = re.compile("[\u0300-\u036f\xad\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_SIMPLER = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_STOPS = "!?;\n\r。\u2029"


@dataclass(frozen=True)
class Tokeniser:
    """Splits texts into words and sentence-ending marks. The attributes are those of an `Orthography`."""

    by_script: bool
    turkic: bool

    def tokens(self, text: str) -> list[str]:
        """The words and sentence-ending marks of a text, as written."""
        if self._needs_scripts(text):
            return [text[start:end] for start, end in self.spans(text)]
        return self._pattern(text, False).findall(text)

    def spans(self, text: str, most: int | None = None) -> list[tuple[int, int]]:
        """Where each of the text's tokens, or of the first so many, starts and ends."""
        in_scripts = self._needs_scripts(text)
        spans = (found.span(1) for found in self._pattern(text, in_scripts).finditer(text))
        return list(islice(_segmented(text, spans) if in_scripts else spans, most))

    def _needs_scripts(self, text: str) -> bool:
        return self.by_script and not text.isascii() and bool(_HAS_SCRIPTS(text))

    def _pattern(self, text: str, in_scripts: bool) -> Any:
        return _ASCII_TEXT if text.isascii() and not self.turkic else _any_text(in_scripts, self.turkic)


@cache
def _any_text(in_scripts: bool, turkic: bool) -> Any:
    signs = f"--[{_SIGNS}]" if in_scripts else ""
    pattern = _TOKEN.format(
        in_scripts=_IN_SCRIPTS if in_scripts else "",
        letter=r"\p{L}",
        first=rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]",
        inner=rf"[[\p{{L}}\p{{N}}\p{{M}}\xad]--[{_UNSPACED}]]",
        sentence_end=r"|\w['’]\w\w?" if turkic else "",
        single=rf"[[{_UNSPACED}\p{{So}}\p{{Sc}}]{signs}]\p{{M}}*",
        suffix=_TURKIC_SUFFIX if turkic else _POSSESSIVE,
    )
    return regex.compile(pattern, regex.VERBOSE | regex.V1)


def _segmented(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Split the runs of Thai and the like into words. ICU picks its dictionary by the script."""
    from icu4py.breakers import WordBreaker

    for start, end in spans:
        if _IS_RUN(text, start, end):
            yield from pairwise(accumulate(map(len, WordBreaker(text[start:end], "th")), initial=start))
        else:
            yield start, end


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

    @cached_property
    def flat(self) -> FlatWords:
        """The words of all the texts in turn."""
        stems = list(chain.from_iterable(self.stems))
        number = dict(zip(dict.fromkeys(stems), count()))
        lengths = np.fromiter(map(len, self.stems), np.int64, len(self.stems))
        rows = np.arange(len(lengths)).repeat(lengths)
        places = np.arange(len(stems)) - (lengths.cumsum() - lengths)[rows]
        numbers = np.fromiter(map(number.get, stems), np.int64, len(stems))
        return FlatWords(list(number), numbers, rows, places)


class FlatWords(NamedTuple):
    """Some texts' distinct stems and, for each word, its stem's number, its text and its place in that."""

    stems: list[str]
    numbers: Ints
    rows: Ints
    places: Ints
