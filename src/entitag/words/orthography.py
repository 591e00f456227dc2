"""Which differences in spelling make another word, in each language and script."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from entitag.corpus.languages import language_code
from entitag.storable import model_part
from entitag.words.tokens import SCRIPT_STOPS, STOP, Tokeniser, lower, unaccented

# The letters that each alphabet sorts apart from their base letter, as in Unicode's CLDR. The others in a
# group are ways to write its first. Vietnamese also keeps its tones, which are marks of their own.
_DANISH, _SWEDISH, _CROATIAN, _TURKISH = "æä øö å", "å äæ öø", "č ć đ š ž", "ç ğ ı ö ş ü"
_OWN_LETTERS = {
    "az": _TURKISH, "be": "ё й ў", "bg": "й", "bs": _CROATIAN, "fo": _DANISH,
    "cs": "č ř š ž", "da": _DANISH, "es": "ñ", "et": "š ž õ ä ö ü", "fi": _SWEDISH, "gl": "ñ",
    "hr": _CROATIAN, "hu": "öő üű", "is": "á é í ó ú ý æä öø", "lt": "č š ž",
    "lv": "ā č ē ģ ī ķ ļ ņ š ū ž", "mk": "ѓ ќ", "no": _DANISH,
    "pl": "ą ć ę ł ń ó ś ź ż", "ro": "ă â î șş țţ", "ru": "й", "se": "á č đ š ž å ä æ ö ø",
    "sk": "ä č ô ř š ž", "sl": _CROATIAN, "sq": "ç ë", "sv": _SWEDISH, "tr": _TURKISH, "uk": "ї й",
    "vi": "ă â đ ê ô ơ ư \u0300 \u0301 \u0303 \u0309 \u0323",
}  # fmt: skip
_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")

# Hebrew's and Arabic's vowel marks, the tatweel, Devanagari's nukta, and the joiners
_OPTIONAL = re.compile("[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u093c\u200c\u200d]")
# The chandrabindu, and a half nasal before a consonant of its own class, may be written as an anusvara.
_NASAL = re.compile("\u0901|ङ्(?=[क-घ])|ञ्(?=[च-झ])|ण्(?=[ट-ढ])|न्(?=[त-ध])|म्(?=[प-भ])")
_ANUSVARA = "\u0902"


@model_part("orthography")
@dataclass(frozen=True)
class Orthography:
    """How a model splits texts into words and compares their letters.

    Attributes:
        own_letters: Letters whose marks are no accents. Those in one string count as the same.
        turkic: Whether `I` is the capital of `ı`, and suffixes follow an apostrophe.
        by_script: Whether the rules of Arabic, Hebrew, Korean, Thai and India's scripts apply. They hold in
            any language.
    """

    own_letters: tuple[str, ...]
    turkic: bool
    by_script: bool

    @classmethod
    def current(cls, language: str) -> Orthography:
        """The orthography of a new model in this language."""
        code = language_code(language)
        return cls(tuple(_OWN_LETTERS.get(code, "").split()), code in ("az", "tr"), True)

    @property
    def tokeniser(self) -> Tokeniser:
        """What splits texts into words."""
        return Tokeniser(self.by_script, self.turkic)

    def lower(self, token: str) -> str:
        """A token in lower case, and without the marks that its script may leave out."""
        if self.turkic:
            token = unicodedata.normalize("NFC", token).replace("İ", "i").replace("I", "ı")
        word = lower(token)
        if word.isascii():
            return word
        return STOP if self.by_script and word in SCRIPT_STOPS else self._without_optional_marks(word)

    def unaccented(self, word: str) -> str:
        """A lower-case word without its accents. The language's own letters stay."""
        if word.isascii():
            return word
        word = self._without_optional_marks(word)
        if not self.own_letters:
            return unaccented(word)
        own, letters = _own_forms(self.own_letters), unicodedata.normalize("NFD", word)
        tones = "".join(tone for tone in _TONE.findall(letters) if tone in own)
        if tones:  # they go last, since `hoà` and `hòa` are the same word
            letters = _TONE.sub("", letters)
        return "".join(own.get(c) or unaccented(c) for c in unicodedata.normalize("NFC", letters)) + tones

    def _without_optional_marks(self, word: str) -> str:
        if not self.by_script:
            return word
        return _NASAL.sub(_ANUSVARA, _OPTIONAL.sub("", word)) or word


@cache
def _own_forms(own_letters: tuple[str, ...]) -> dict[str, str]:
    return {letter: group[0] for group in own_letters for letter in group}
