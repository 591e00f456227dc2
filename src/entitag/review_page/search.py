"""Finding entries and entities by what is typed, whatever its case and accents."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from heapq import nsmallest

import numpy as np

from entitag._util.arrays import Bools, Ints
from entitag.review.identity import opening
from entitag.review.journal import Journal
from entitag.words.search_index import SearchIndex, words_of
from entitag.words.tokens import folded

N_COMPLETIONS = 8
_DIGITS = re.compile(r"\d+")


class Search:
    """The search box, the alphabetical order of the entries, and the completion of names."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.hits = lru_cache(4)(lambda typed: self._index.search(typed).positions)

    def prepare(self) -> None:
        """Build the index and the sort keys now, so that the first search or sort need not wait for them."""
        _ = self._index, self.ranks

    def entries(self, typed: str) -> Bools:
        """Whether each entry has this id, or all these words and quoted phrases."""
        matches = np.zeros(len(self._journal.corpus), bool)
        matches[self.hits(typed)] = True
        return matches

    def naming(self, names: Iterable[str]) -> Bools:
        """Whether each entry has one of these names in its text."""
        return np.any([self._index.counts(phrase) for phrase in set(map(words_of, names))], axis=0)

    def names(self, typed: str) -> dict[str, str]:
        """Complete typed text: map the best matching entities to the name or alias that contains it."""
        typed = _plain(typed)
        found = (
            (not plain.startswith(typed), f" {typed}" not in plain, len(plain), name != owner, name, owner)
            for plain, name, owner in self._spellings()
            if typed in plain
        )
        completions: dict[str, str] = {}
        for *_, name, owner in nsmallest(3 * N_COMPLETIONS, found):
            completions.setdefault(owner, name)
        return dict(list(completions.items())[:N_COMPLETIONS])

    def entities(self, typed: str) -> set[str]:
        """Return all entities with a name or alias that contains the typed text."""
        typed = _plain(typed)
        return {owner for plain, _, owner in self._spellings() if typed in plain}

    @cached_property
    def ranks(self) -> dict[str, Ints]:
        """Each entry's place in the order of the `id`, where 9 comes before 10, and of the `text`."""
        corpus = self._journal.corpus
        keys = {
            "id": [_DIGITS.sub(lambda digits: digits[0].zfill(20), folded(own)) for own in corpus.ids],
            "text": [folded(opening(text)) for text in corpus.texts],
        }
        return {name: np.argsort(sorted(range(len(own)), key=own.__getitem__)) for name, own in keys.items()}

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._journal.corpus.ids, self._journal.corpus.texts)

    def _spellings(self) -> list[tuple[str, str, str]]:
        entities = self._journal.entities
        return entities.once(
            "spellings",
            lambda: [(_plain(name), name, e.name) for e in entities for name in (e.name, *e.aliases)],
        )


def _plain(name: str) -> str:
    return " ".join(folded(name).replace("-", " ").replace("_", " ").split())
