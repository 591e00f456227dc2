"""Splitting texts into words, and reducing words to forms that can be compared."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import regex
import Stemmer

from entitag.languages import has_stemmer, language_code

#: What every sentence-ending mark is reduced to.
STOP = "."
#: What stands between texts that are read as one list, and all that a sentence can come after.
BETWEEN_TEXTS = "\0"
BREAKS = (STOP, BETWEEN_TEXTS)
_STOP_WORD = "_"  # no token starts with it, so `are` is not taken for the stem of `Ares`

# A word keeps the symbols of `.NET`, `C++` and `C#`, and sheds a possessive. A full stop after one or two
# letters is taken for an abbreviation. In scripts without spaces, each character is a word.
_TOKEN = r"""(
    (?:(?<![^\s/(,])\.(?={letter}))? {inner}+ (?:['’][tT]\b | \+\+ | [+\#](?!{inner}))?
  | [!?;\n。] | (?<=\w{{3}}|\W\W\W|..[\d)"”])\.(?!\S)
  | {single}
)(?:['’][sS]\b)?"""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_ANY_TEXT = regex.compile(
    _TOKEN.format(
        letter=r"\p{L}",
        inner=rf"[[\p{{L}}\p{{N}}\p{{M}}\xad]--[{_UNSPACED}]]",
        single=rf"[{_UNSPACED}\p{{So}}\p{{Sc}}]\p{{M}}*",
    ),
    regex.VERBOSE | regex.V1,
)
_ASCII_TEXT = re.compile(_TOKEN.format(letter="[a-zA-Z]", inner="[a-zA-Z0-9]", single=r"\$"), re.VERBOSE)
_ACCENTS = re.compile("[\u0300-\u036f\xad\ufe0f]")
_SIMPLER = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_STOPS = dict.fromkeys("!?;\n。", STOP)


def tokens(text: str) -> list[str]:
    """The words and sentence-ending marks of a text, as written."""
    return (_ASCII_TEXT if text.isascii() else _ANY_TEXT).findall(text)


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `tokens(text)` starts and ends."""
    return [found.span(1) for found in (_ASCII_TEXT if text.isascii() else _ANY_TEXT).finditer(text)]


def lower(token: str) -> str:
    """A token without its letter case or Unicode form."""
    return _STOPS.get(token) or unicodedata.normalize("NFKC", token).casefold()


def unaccented(word: str) -> str:
    """A lower-case word without its accents."""
    if word.isascii():
        return word
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_SIMPLER)


def stems(words: list[str], language: str) -> list[str]:
    """Lower-case words without their endings or accents."""
    code = language_code(language)
    if code == "en":  # the other stemmers need the accents
        words = [unaccented(word) for word in words]
    if has_stemmer(code):
        words = Stemmer.Stemmer(code, 0).stemWords(words)
    return [unaccented(word) for word in words]


@dataclass(frozen=True)
class Words:
    """The tokens of several texts, as written and as stems. Indexing selects texts."""

    written: list[list[str]]
    stems: list[list[str]]

    @classmethod
    def of(cls, texts: Sequence[str], language: str, stop_words: Collection[str] = ()) -> "Words":
        """Tokenise the texts, stemming each distinct token once.

        A stop word shares its stem with no other word.
        """
        written = [tokens(text) for text in texts]
        distinct = list(set(chain.from_iterable(written)))
        lowered = [lower(token) for token in distinct]
        stem = {
            token: _STOP_WORD + word if word in stop_words else reduced
            for token, word, reduced in zip(distinct, lowered, stems(lowered, language), strict=True)
        }
        return cls(written, [list(map(stem.__getitem__, text)) for text in written])
