"""Looser signs of a name than a match: the roots of its words, anywhere in a text, or what it abbreviates."""

from collections.abc import Sequence
from itertools import chain

import regex
from scipy.sparse import csr_array

from entitag.arrays import presence
from entitag.corpus.vocabulary import Vocabulary
from entitag.words.rules import WordRules
from entitag.words.tokens import STOP, Words

_TITLE = regex.compile(r"\p{Lu}\p{Ll}+(?: (?:\p{Ll}{2,3} )?\p{Lu}\p{Ll}+)+")


class NameParts:
    """The roots of the words in a vocabulary's names.

    Attributes:
        column: Each root's column.
        of_names: Entities by roots.
    """

    def __init__(self, vocabulary: Vocabulary, rules: WordRules) -> None:
        self._letters = rules.root_letters
        names = rules.words(vocabulary.names).stems
        roots = [[stem[: self._letters] for stem in name if stem != STOP] for name in names]
        self.column = {root: column for column, root in enumerate(dict.fromkeys(chain.from_iterable(roots)))}
        self.of_names = presence(roots, self.column)

    def in_texts(self, texts: Sequence[str], words: Words) -> csr_array:
        """Texts by roots. `Tokyo Stock Exchange` also counts as `tse`."""
        roots = (
            [stem[: self._letters] for stem in set(stems)]
            + [_initials(title) for title in _TITLE.findall(text)]
            for text, stems in zip(texts, words.stems, strict=True)
        )
        return presence(roots, self.column)


def _initials(title: str) -> str:
    return "".join(filter(str.isupper, title)).lower()
