"""Collections whose true tags are all known, but of which only some entries keep theirs.

The defaults were developed on `BATTERY` and on variations of it. `FURTHER` played no part in that: it has
other draws, narrowings and slices of the corpora.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import entitag

N_ENTRIES, KEPT = 4000, 0.4


def draw(name, n):
    """Hash a name to a stable pseudo-random number from 0 to n - 1."""
    return zlib.crc32(name.encode()) % n


def at_random(fifths=2, salt=""):
    """Keep the tags of about so many fifths of the entries. Another salt gives another draw."""
    return lambda corpus: np.array([draw(entry_id + salt, 5) < fifths for entry_id in corpus.ids])


def from_the_top(corpus):
    """Keep the tags of the first 40% of the entries."""
    return np.arange(len(corpus)) < KEPT * len(corpus)


def having(*names):
    """Keep the tags of the entries that have one of these."""
    return lambda corpus: np.array([not set(names).isdisjoint(tags) for tags in corpus.tags])


def narrowed(quarter=0):
    """Leave a quarter of the entities in the vocabulary, which empties many entries."""
    return lambda tag: draw(tag, 4) == quarter


def only(*names):
    """Leave only these entities in the vocabulary."""
    return set(names).__contains__


class Rest(NamedTuple):
    """The suggested pairs for the entries that were given no tag.

    Attributes:
        rows: Each pair's entry, as its position in the corpus.
        probabilities: Each pair's probability.
        right: Whether each pair is a true tag.
        threshold: The probability from which the tagger takes a pair as a tag.
        n_true: The true tags of those entries, whether suggested or not.
    """

    rows: np.ndarray
    probabilities: np.ndarray
    right: np.ndarray
    threshold: float
    n_true: int

    @property
    def n_tags(self):
        return (self.probabilities >= self.threshold).sum()

    @property
    def tag_f1(self):
        return 2 * self.right[self.probabilities >= self.threshold].sum() / (self.n_tags + self.n_true)


class PartlyTagged(NamedTuple):
    """A corpus with all its true tags, the corpus that entitag is given, and the settings for its tagger."""

    truth: entitag.Corpus
    given: entitag.Corpus
    settings: dict

    def rest(self, least=0.02, **settings):
        """Fit a tagger, by default with words alone, and return its suggestions from `least` up."""
        tagger = entitag.Tagger(**{"embedder": "none", **self.settings, **settings}).fit(self.given)
        rows = [row for row, tags in enumerate(self.given.tags) if not tags]
        ranked = tagger.rank(self.given.select(rows), threshold=least)
        pairs = [
            (row, probability, name in self.truth.tags[row])
            for row, own in zip(rows, ranked, strict=True)
            for name, probability in own
        ]
        n_true = sum(len(self.truth.tags[row]) for row in rows)
        return Rest(*map(np.array, zip(*pairs, strict=True)), tagger.threshold_, n_true)


@dataclass(frozen=True)
class Recipe:
    """How to make a partly tagged collection from a research corpus.

    Attributes:
        corpus: The corpus's name.
        kept: Says for each entry whether it keeps its tags.
        is_entity: Says which tags remain in the vocabulary. By default all do.
        entries: The tagged entries that are used.
        with_empty: Also use the entries that `<corpus>-no-entity.txt` lists as having no tag.
        by_id: Sort the entries by their ids first, which in reuters is the order of time.
    """

    corpus: str
    kept: Callable
    is_entity: Callable = bool
    entries: range = range(N_ENTRIES)
    with_empty: bool = False
    by_id: bool = False
    language: str = "english"

    def build(self, folder: Path) -> PartlyTagged:
        """Make the collection from the corpora in this folder."""
        corpus = _read(folder / f"{self.corpus}.jsonl.gz")
        rows = [row for row, tags in enumerate(corpus.tags) if tags]
        rows = rows[self.entries.start : self.entries.stop : self.entries.step]
        if self.with_empty:
            empty = set((folder / f"{self.corpus}-no-entity.txt").read_text().split())
            rows = sorted(rows + [row for row, entry_id in enumerate(corpus.ids) if entry_id in empty])
        if self.by_id:
            rows.sort(key=lambda row: int(corpus.ids[row]))
        part = corpus.select(rows)
        truth = entitag.Corpus(part.ids, part.texts, [[*filter(self.is_entity, tags)] for tags in part.tags])
        given = [tags if keep else [] for tags, keep in zip(truth.tags, self.kept(truth), strict=True)]
        settings = {"vocabulary": sorted(set().union(*truth.tags)), "language": self.language}
        return PartlyTagged(truth, replace(truth, tags=given), settings)


_read = cache(entitag.read_corpus)
_FIVE_FOODS = only("baking", "food-safety", "substitutions", "equipment", "bread")
_MOSTLY_USA = only("usa", "crude", "gold", "coffee")

BATTERY = {
    "cosmere, whole": Recipe("cosmere", at_random(), with_empty=True),
    "cosmere, whole, top": Recipe("cosmere", from_the_top, with_empty=True),
    "cosmere": Recipe("cosmere", at_random()),
    "cosmere, top": Recipe("cosmere", from_the_top),
    "cooking, narrowed": Recipe("cooking", at_random(), narrowed()),
    "cooking, second quarter": Recipe("cooking", at_random(), narrowed(1)),
    "cooking": Recipe("cooking", at_random()),
    "cooking, one tag": Recipe("cooking", at_random(), only("baking")),
    "cooking, five tags": Recipe("cooking", at_random(), _FIVE_FOODS),
    "cooking, narrowed, 80% kept": Recipe("cooking", at_random(4), narrowed()),
    "cooking, three subjects kept": Recipe("cooking", having("baking", "eggs", "chicken")),
    "reuters, narrowed": Recipe("reuters", at_random(), narrowed()),
    "reuters, dominant tag": Recipe("reuters", at_random(), _MOSTLY_USA),
    "reuters, one tag": Recipe("reuters", at_random(), only("earn")),
    "reuters, top": Recipe("reuters", from_the_top, by_id=True),
    "tib, narrowed": Recipe("tib", at_random(), narrowed()),
    "tate, top": Recipe("tate", from_the_top, entries=range(0, 12_000, 3)),
}

_LATER = range(N_ENTRIES, 2 * N_ENTRIES)
_R90_LATER = range(6000, 10_000)
FURTHER = {
    "librarian, narrowed": Recipe("librarian", at_random(3, "f"), narrowed(2), language="finnish"),
    "librarian, top": Recipe("librarian", from_the_top, language="finnish"),
    "reuters-r90": Recipe("reuters-r90", at_random(1, "f"), entries=_R90_LATER),
    "reuters-r90, narrowed": Recipe("reuters-r90", at_random(2, "f"), narrowed(3), _R90_LATER),
    "reuters-r90, one tag": Recipe("reuters-r90", at_random(2, "g"), only("acq"), _R90_LATER),
    "reuters, narrowed, top": Recipe("reuters", from_the_top, narrowed(2), _LATER, by_id=True),
    "reuters, dominant tag, second draw": Recipe("reuters", at_random(2, "ff"), _MOSTLY_USA, _LATER),
    "reuters, dominant tag, third draw": Recipe("reuters", at_random(2, "g"), _MOSTLY_USA, range(3500, 6500)),
    "cooking-titles": Recipe("cooking-titles", at_random(2, "f"), entries=_LATER),
    "cooking-titles, narrowed": Recipe("cooking-titles", at_random(2, "g"), narrowed(1), _LATER),
    "cooking, four tags": Recipe("cooking", at_random(), only("coffee", "oil", "fruit", "pasta"), _LATER),
    "cooking, fourth quarter": Recipe("cooking", at_random(2, "f"), narrowed(3), _LATER),
    "cooking, two subjects kept": Recipe("cooking", having("food-safety", "substitutions"), entries=_LATER),
    "cosmere, whole, narrowed": Recipe("cosmere", at_random(2, "f"), narrowed(2), with_empty=True),
    "tib, fourth quarter": Recipe("tib", at_random(2, "f"), narrowed(3), range(3000, 7000)),
    "tate": Recipe("tate", at_random(2, "f"), entries=range(12_001, 52_000, 10)),
}
