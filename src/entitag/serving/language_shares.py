"""Detecting a text's language as Annif does, by the share of its words in each language's dictionary."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from entitag.errors import InputError

KEPT_DICTIONARIES = 5

_detecting = threading.Lock()  # without it, each waiting request would load the same dictionaries


def language_shares(text: str, candidates: Sequence[str]) -> list[tuple[str | None, float]]:
    """Each language with its share of the words, largest first. None stands for the words that none has."""
    from simplemma import LanguageDetector

    try:
        with _detecting:
            detector = LanguageDetector(tuple(candidates), lemmatization_strategy=_lemmatization())
            shares = detector.proportion_in_each_language(text)
    except ValueError:
        raise InputError("unsupported candidate languages") from None
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return [(None if code == "unk" else code, share) for code, share in ranked]


@cache
def _lemmatization() -> Any:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return DefaultStrategy(dictionary_factory=DefaultDictionaryFactory(cache_max_size=KEPT_DICTIONARIES))
