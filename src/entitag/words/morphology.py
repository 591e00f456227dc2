"""Lemmatising and stemming words."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version

import Stemmer

from entitag.corpus.languages import language_code, language_tag
from entitag.errors import ModelFileError
from entitag.storable import model_part
from entitag.words.probes import PROBE_WORDS
from entitag.words.tokens import unaccented

_STEMMER_CODES = {"bs": "sr", "hr": "sr"}
_LEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
LONGEST_WORD = 60  # no dictionary has a longer one, and looking for its parts would take long


@model_part("morphology")
@dataclass(frozen=True)
class Morphology:
    """The stemmer and the lemmatiser of a model.

    Attributes:
        stemmer: PyStemmer's code for the language, or empty.
        lemmatiser: simplemma's code for it, or empty.
        releases: The releases of those libraries that gave the `probes`, as pip takes them.
        probes: Some words with their stems, to tell whether the installed releases give the same.
    """

    stemmer: str
    lemmatiser: str
    releases: str
    probes: tuple[tuple[str, ...], ...]

    @classmethod
    def current(cls, language: str) -> Morphology:
        """Choose the stemmer and lemmatiser for a new model in this language."""
        code = language_code(language)
        variety = language_tag(language).partition("-")[0]
        stemmer, lemmatiser = _stemmer(code), _lemmatiser(variety)
        words = (PROBE_WORDS.get(variety) or PROBE_WORDS.get(code, "")).split()
        stems = map(unaccented, cls(stemmer, lemmatiser, "", ()).stems(words))
        return cls(stemmer, lemmatiser, _releases(bool(lemmatiser)), tuple(zip(words, stems, strict=True)))

    def lemma(self, word: str) -> str:
        """A lower-case word in its dictionary form."""
        if not self.lemmatiser or not word[:1].isalpha() or len(word) > LONGEST_WORD:
            return word
        return _lemma(word, self.lemmatiser)

    def knows(self, word: str) -> bool:
        """Whether the lemmatiser's dictionary has a lower-case word."""
        return bool(word and self.lemmatiser) and _dictionaries().knows(word, self.lemmatiser)

    def stems(self, words: list[str], lemmatise: bool = True) -> list[str]:
        """Lower-case words without their endings."""
        if lemmatise and self.lemmatiser:
            words = list(map(self.lemma, words))
        if self.stemmer == "en":  # the other stemmers need the accents
            words = list(map(unaccented, words))
        if self.stemmer:
            words = Stemmer.Stemmer(self.stemmer, 0).stemWords(words)
        return words

    def check_usable(self) -> None:
        """Refuse a model whose terms the installed libraries would no longer find."""
        stems = map(unaccented, self.stems([word for word, _ in self.probes]))
        for (word, fitted), stem in zip(self.probes, stems, strict=True):
            if stem != fitted:
                raise ModelFileError(
                    f"it was fitted with {self.releases}, and the stem of {word!r} was {fitted!r}. With "
                    f"{_releases(bool(self.lemmatiser))} here it is {stem!r}, so the tags would be wrong. "
                    f"Fit the model again, or run: pip install {self.releases}"
                )


def _stemmer(code: str) -> str:
    """PyStemmer's code for a language, or an empty string if it has no stemmer for it."""
    try:
        Stemmer.Stemmer(code := _STEMMER_CODES.get(code, code))
    except KeyError:
        return ""
    return code


def _lemmatiser(code: str) -> str:
    """simplemma's code for a language, or an empty string if it has no dictionary for it."""
    if code in ("en", "mul"):  # English gains nothing from lemmas
        return ""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code if (code := _LEMMA_CODES.get(code, code)) in SUPPORTED_LANGUAGES else ""


class _Dictionaries:
    """simplemma's dictionaries as tries, which it builds once and then keeps in the user's cache folder.

    In their usual form, the larger ones take seconds and hundreds of megabytes to load in every process.
    """

    def __init__(self) -> None:
        from simplemma import Lemmatizer
        from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
        from simplemma.strategies.dictionaries import TrieDictionaryFactory

        tries = TrieDictionaryFactory()
        self._lookup = DictionaryLookupStrategy(tries)
        self.lemma = Lemmatizer(0, lemmatization_strategy=DefaultStrategy(dictionary_factory=tries)).lemmatize

    def knows(self, word: str, code: str) -> bool:
        return self._lookup.get_lemma(unicodedata.normalize("NFC", word), code) is not None


_dictionaries = cache(_Dictionaries)


@lru_cache(maxsize=2**18)  # an inflected language has many forms
def _lemma(word: str, code: str) -> str:
    return _dictionaries().lemma(word, code).lower()


@cache
def _releases(with_lemmas: bool) -> str:
    names = ["PyStemmer", "simplemma"] if with_lemmas else ["PyStemmer"]
    return " ".join(f"{name}=={version(name)}" for name in names)
