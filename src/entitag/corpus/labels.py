"""Choosing among a concept's labels by their language."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from entitag.corpus.languages import language_tag
from entitag.errors import InputError

Label = tuple[str, str]  # its language tag, which may be empty, and its text
_UNTAGGED, _FOREIGN = 4, 5
_NORWEGIAN = {"no", "nb", "nn"}


@lru_cache(maxsize=1024)
def as_tag(language: str) -> str:
    """A language's name or tag as a lower-case BCP 47 tag. Labels may be in any language, known or not."""
    with suppress(InputError):
        return language_tag(language)
    return language.strip().lower().replace("_", "-")


def best_first(labels: Iterable[Label], language: str) -> list[Label]:
    """Sort labels: the variety asked for, such as `pt-PT`; `pt`; `pt-BR`; those without a tag; the others."""
    return [label for _, label in sorted([(_distance(label[0], language), label) for label in labels])]


def is_in_language(tag: str, language: str) -> bool:
    """Whether a label's tag names this language, in any variety."""
    return _distance(tag, language) < _UNTAGGED


def suits_language(tag: str, language: str) -> bool:
    """Whether a label with this tag may occur in texts of the language. For `multilingual`, all may."""
    return _distance(tag, language) < _FOREIGN or as_tag(language) == "mul"


@lru_cache(maxsize=4096)
def _distance(tag: str, language: str) -> int:
    if not tag:
        return _UNTAGGED
    tag, wanted = as_tag(tag), as_tag(language)
    primary, wanted_primary = tag.partition("-")[0], wanted.partition("-")[0]
    if primary == wanted_primary:
        return 0 if tag == wanted else 1 if tag == primary else 2
    return 3 if {primary, wanted_primary} <= _NORWEGIAN else _FOREIGN
