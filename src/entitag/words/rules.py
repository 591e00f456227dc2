"""How a model's texts were split and weighed. A model keeps its rules, so new ones reach only new models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

from entitag.errors import ModelFileError
from entitag.languages import language_code
from entitag.storable import model_part
from entitag.words.probes import PROBE_WORDS
from entitag.words.stop_words import STOP_WORDS
from entitag.words.tokens import Words, stems


@model_part("word-rules")
@dataclass(frozen=True)
class WordRules:
    """The rules for one language. The defaults are those of new models.

    Attributes:
        stemmer_version: The release of PyStemmer that gave the `probe_stems`.
        probe_stems: Some words with their stems, to tell whether the installed stemmer is the same.
        stop_words: Words that are a mention only where they are written as a name, such as `WHO`.
        opening_boost: How much more a text's first word weighs, since the opening says most about a text.
        opening_words: Over about so many words that fades. These words also count in pairs.
        variant_weight: The weight of a capitalised word or a pair, which repeat what their stems say.
        root_letters: What `Uganda` and `Ugandan` share.
    """

    language: str
    stemmer_version: str
    probe_stems: tuple[tuple[str, ...], ...]
    stop_words: tuple[str, ...]
    opening_boost: float = 2
    opening_words: int = 20
    variant_weight: float = 0.5
    root_letters: int = 5

    @classmethod
    def current(cls, language: str) -> "WordRules":
        """The rules of a new model."""
        probes, stop_words = (
            words.get(language_code(language), "").split() for words in (PROBE_WORDS, STOP_WORDS)
        )
        probe_stems = tuple(zip(probes, stems(probes, language), strict=True))
        return cls(language, _stemmer_version(), probe_stems, tuple(stop_words))

    def words(self, texts: Sequence[str]) -> Words:
        """The texts' tokens and stems."""
        return Words.of(texts, self.language, set(self.stop_words))

    def check_usable(self) -> None:
        """Refuse a model whose terms the installed stemmer would no longer find."""
        now = stems([word for word, _ in self.probe_stems], self.language)
        for (word, fitted), stem in zip(self.probe_stems, now, strict=True):
            if stem != fitted:
                raise ModelFileError(
                    f"it was fitted with PyStemmer {self.stemmer_version}, which stems {word!r} as "
                    f"{fitted!r}. PyStemmer {_stemmer_version()} here gives {stem!r}, so the tags would be "
                    f"wrong. Fit the model again, or run: pip install pystemmer=={self.stemmer_version}"
                )


@cache
def _stemmer_version() -> str:
    return version("pystemmer")  # the module's own number lags behind its releases
