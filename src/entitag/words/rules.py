"""The settings for splitting and weighing words. Each model stores its own, so changes spare old models."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from entitag.corpus.languages import language_code
from entitag.storable import model_part
from entitag.words.clitics import korean_stem
from entitag.words.morphology import LONGEST_WORD, Morphology
from entitag.words.orthography import Orthography
from entitag.words.stop_words import STOP_WORDS
from entitag.words.tokens import Words

STOP_WORD = "_"  # starts a stop word's stem and no other, so `are` is not taken for the stem of `Ares`
# In these, each character or syllable is a word already. English gains from n-grams only beside others.
_NO_GRAMS = {"ja", "th", "vi", "zh"}
GRAM_LETTERS = 4


@model_part("word-rules")
@dataclass(frozen=True)
class WordRules:
    """The rules for one language. The defaults are those of new models.

    Attributes:
        stop_words: Words that are a mention only where they are written as a name, such as `WHO`.
        gram_letters: The length of the character n-grams that stand for the parts of compounds; 0 for none.
        gram_words: How many of a text's first words also count as n-grams. More would cost time for little.
        gram_weight: The weight of an n-gram, relative to a word.
        joins_lines: Whether a name can go on across one line break.
        opening_boost: How much more a text's first word weighs, since the opening says most about a text.
        opening_words: The number of words over which that boost fades. These words also count as bigrams.
        variant_weight: The weight of a capitalised word or a bigram, which repeat what their stems say.
        root_letters: How many letters of a stem form its root, which `Uganda` and `Ugandan` share.
    """

    language: str
    morphology: Morphology
    orthography: Orthography
    stop_words: tuple[str, ...]
    gram_letters: int
    gram_words: int = 100
    gram_weight: float = 0.5
    joins_lines: bool = True
    opening_boost: float = 2
    opening_words: int = 20
    variant_weight: float = 0.5
    root_letters: int = 5

    @classmethod
    def current(cls, language: str, in_a_mix: bool = False) -> WordRules:
        """The rules of a new model, for a language that is alone or one of several."""
        code = language_code(language)
        has_grams = code not in _NO_GRAMS and (code != "en" or in_a_mix)
        stop_words, gram_letters = STOP_WORDS.get(code, "").split(), GRAM_LETTERS if has_grams else 0
        morphology, orthography = Morphology.current(language), Orthography.current(language)
        return cls(language, morphology, orthography, tuple(stop_words), gram_letters)

    def words(self, texts: Sequence[str], lemmatise: bool = True) -> Words:
        """The texts' tokens and stems."""
        return self.stemmed(list(map(self.orthography.tokeniser.tokens, texts)), lemmatise)

    def stemmed(self, written: list[list[str]], lemmatise: bool = True) -> Words:
        """Some texts' tokens with their stems. A token that the stemmer would erase is its own stem."""
        distinct, stop_words = list(set(chain.from_iterable(written))), set(self.stop_words)
        lowered = list(map(self.orthography.lower, distinct))
        bare = lowered
        if self.orthography.by_script:
            bare = [word if word.isascii() else korean_stem(word) for word in lowered]
        stems = map(self.orthography.unaccented, self.morphology.stems(bare, lemmatise))
        stem = {
            token: STOP_WORD + word if word in stop_words else reduced or word
            for token, word, reduced in zip(distinct, lowered, stems, strict=True)
        }
        return Words(written, [list(map(stem.__getitem__, text)) for text in written])

    def spans(self, text: str, most: int | None = None) -> list[tuple[int, int]]:
        """Where each of the text's tokens, or of the first so many, starts and ends."""
        return self.orthography.tokeniser.spans(text, most)

    def grams(self, stem: str) -> list[str]:
        """The character n-grams of a stem, with its start marked. A stop word has none."""
        if not self.gram_letters or stem.startswith(STOP_WORD):
            return []
        marked = f"<{stem[:LONGEST_WORD]}"
        return [
            marked[start : start + self.gram_letters] for start in range(len(marked) - self.gram_letters + 1)
        ]
