"""Finding names by their letters, in the scripts where a word's stem does not tell which noun it holds."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from entitag.words import clitics
from entitag.words.rules import WordRules
from entitag.words.tokens import SEGMENTED, STOP

_ARABIC = re.compile("[\u0620-\u06d3]")
_NOT_BY_STEM = re.compile(f"[가-힣{SEGMENTED}]")
_END = None  # the trie's key for the entities whose name ends at a node

Keys = tuple[str, ...]


class SpelledNames:
    """Finds the names that are written in Korean, in Arabic, or in Thai and the scripts like it.

    A Korean word may end in particles, and an Arabic one may start with an article and prepositions. A Thai
    name must start and end where words do, but a segmenter may split it otherwise in a text than alone.
    """

    def __init__(self, rules: WordRules) -> None:
        self._rules = rules
        self._trie: dict[str | None, Any] = {}

    def __bool__(self) -> bool:
        return bool(self._trie)

    def add(self, written: list[str], column: int) -> bool:
        """Add a name if it is in one of these scripts. Return whether its stems must not be matched too."""
        if not self._rules.orthography.by_script or all(map(str.isascii, written)):
            return False
        words = [word for word in map(self._rules.orthography.lower, written) if word != STOP]
        not_by_stem = any(map(_NOT_BY_STEM.search, words))
        if not_by_stem or any(map(_ARABIC.search, words)):
            node = self._trie
            for word in words:
                for key in self._keys(clitics.without_article(word)):
                    node = node.setdefault(key, {})
            node.setdefault(_END, set()).add(column)
        return not_by_stem

    def find(self, written: list[str]) -> Iterator[tuple[set[int], int, int]]:
        """Yield the entities of each match, with its first and its last word."""
        readings = list(map(cache(self._readings), written))
        for first in range(len(readings)):
            nodes, last = [self._trie], first
            while nodes and last < len(readings):
                nodes = [after for node in nodes for keys in readings[last] if (after := _follow(node, keys))]
                yield from ((node[_END], first, last) for node in nodes if _END in node)
                last += 1

    def _readings(self, token: str) -> set[Keys]:
        """The keys of each word that the token may be a form of."""
        word = self._rules.orthography.lower(token)
        forms = {word}
        if clitics.is_korean(word):
            forms = clitics.without_particles(word)
        elif _ARABIC.match(word):
            # Only a dictionary tells a prefix from a word's own first letter, as in كمال and مال.
            if self._rules.morphology.lemmatiser == "ar" and not self._rules.morphology.knows(word):
                forms |= clitics.without_prefixes(word)
            forms.add(clitics.without_article(word))
        return set(map(self._keys, forms))

    def _keys(self, word: str) -> Keys:
        plain = self._rules.orthography.unaccented(clitics.plain_arabic(word))
        return tuple(plain) if re.match(f"[{SEGMENTED}]", word) else (plain,)


def _follow(node: Any, keys: Keys) -> Any:
    for key in keys:
        if (node := node.get(key)) is None:
            break
    return node
