"""Finding entries and entities by what is typed, whatever its case and accents."""

from functools import cached_property
from heapq import nsmallest

import numpy as np

from entitag._util.arrays import Bools
from entitag.review.journal import Journal
from entitag.words.tokens import folded

N_COMPLETIONS = 8


class Search:
    """The search box and the completion of names."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._last: tuple[str, Bools] | None = None

    def entries(self, typed: str) -> Bools:
        """Whether each entry has this id, or all these words in its text."""
        if self._last is None or self._last[0] != typed:
            found = range(len(self._texts))
            for word in folded(typed).split():
                found = [at for at in found if word in self._texts[at]]  # type: ignore[assignment]
            matches = np.zeros(len(self._texts), bool)
            matches[found] = True
            if (position := self._journal.positions.get(typed)) is not None:
                matches[position] = True
            self._last = typed, matches
        return self._last[1]

    def names(self, typed: str) -> dict[str, str]:
        """The entities with a name or alias that holds this, the best first, each with that spelling."""
        entities, typed = self._journal.entities, _plain(typed)
        spellings = entities.once(
            "spellings",
            lambda: [(_plain(name), name, e.name) for e in entities for name in (e.name, *e.aliases)],
        )
        found = (
            (not plain.startswith(typed), f" {typed}" not in plain, len(plain), name != owner, name, owner)
            for plain, name, owner in spellings
            if typed in plain
        )
        completions: dict[str, str] = {}
        for *_, name, owner in nsmallest(3 * N_COMPLETIONS, found):
            completions.setdefault(owner, name)
        return dict(list(completions.items())[:N_COMPLETIONS])

    @cached_property
    def _texts(self) -> list[str]:
        return list(map(folded, self._journal.corpus.texts))


def _plain(name: str) -> str:
    return " ".join(folded(name).replace("-", " ").replace("_", " ").split())
