"""Why an entity is suggested: its names in the text, or else the words that its entries have in common."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from entitag._util.arrays import Bools, Floats, Ints, presence
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.scoring.matrix import keep, pair_rows, ranks, with_values
from entitag.words.detection import Languages, LanguageSetting
from entitag.words.rules import STOP_WORD, WordRules
from entitag.words.text_reader import TextReader
from entitag.words.tokens import STOP, Words

N_HASHES = 2**20
# The tagged entries that are read in all, the least and most for one entity, and how much of each.
MOST_EXAMPLES, FEWEST_EACH, MOST_EACH, READ_CHARACTERS = 20_000, 3, 100, 3000
N_BACKGROUND = 3000  # entries of any kind, which show how common a word is
MOST_KEYWORDS, MOST_MARKED, LEAST_SHARE = 400, 5, 0.25
NAME_WEIGHT = 1.5  # of a word of the entity's name or description, against one that all its entries have
N_SIMILAR, N_CACHED = 3, 128

Span = tuple[int, int]
Mark = Literal["name", "words", "opening"]


class Reason(NamedTuple):
    """The places in a text that speak for an entity, the strongest first.

    They are its `name`, telling `words`, or for want of either, the `opening` whose meaning the model read.
    """

    kind: Mark
    spans: list[Span]


@dataclass(frozen=True)
class Keywords:
    """The words that set each entity's entries apart from the rest of a corpus.

    Attributes:
        examples: The positions of some entries for each entity. The rows of `words` are in that order.
        weights: By entity and hashed stem: its rarity, times how much more of the entity's entries have it.
            A word that they may share by chance has none.
    """

    reader: TextReader
    entity_row: dict[str, int]
    examples: Ints
    by_entity: csr_array
    words: csr_array
    rarity: Floats
    weights: csr_array

    @classmethod
    def of(cls, corpus: Corpus, language: LanguageSetting) -> Keywords:
        """Learn from a sample of each entity's entries."""
        reader = TextReader.current(Vocabulary(), Languages.of(language, corpus.texts))
        tags, carriers = corpus.without_automatic().tags, defaultdict(list)
        shuffled = np.random.default_rng(0).permutation(len(corpus)).tolist()
        for position in shuffled:
            for tag in tags[position]:
                carriers[tag].append(position)
        each = np.clip(MOST_EXAMPLES // max(1, len(carriers)), FEWEST_EACH, MOST_EACH)
        examples = np.unique(
            [*shuffled[:N_BACKGROUND], *chain.from_iterable(own[:each] for own in carriers.values())]
        )
        stems = reader.words([corpus.texts[position] for position in examples], READ_CHARACTERS).stems
        column = {stem: _hashed(stem) for stem in set(chain.from_iterable(stems)) if _is_telling(stem)}
        lists = [sorted({column[stem] for stem in set(own) if stem in column}) for own in stems]
        indptr = np.cumsum([0, *map(len, lists)])
        cells = np.ones(indptr[-1], np.float32), np.fromiter(chain.from_iterable(lists), np.int32), indptr
        words = csr_array(cells, shape=(len(examples), N_HASHES))

        counts = np.bincount(words.indices, minlength=N_HASHES)
        rarity = np.log((1 + len(examples)) / (0.5 + counts)).astype(np.float32)
        entity_row = {name: row for row, name in enumerate(carriers)}
        by_entity = presence((tags[position] for position in examples), entity_row).T.tocsr()
        together = by_entity.astype(np.float32) @ words
        owners, n_own = pair_rows(together), np.diff(by_entity.indptr)
        # An entity whose entries are twice as long as others has two chances at every word.
        lengths = (by_entity @ np.diff(indptr)) / np.maximum(1, n_own) / max(1, indptr[-1] / len(examples))
        usual = 1 - (1 - counts[together.indices] / len(examples)) ** lengths[owners]
        lift = (together.data / (1 + n_own[owners]) - usual) * rarity[together.indices]
        is_no_chance = _is_no_chance(together.data, n_own[owners], usual, int(np.count_nonzero(counts)))
        weights = keep(with_values(together, lift.astype(np.float32)), (lift > 0) & is_no_chance)
        weights = keep(weights, ranks(weights) < MOST_KEYWORDS)
        return cls(reader, entity_row, examples, by_entity, words, rarity, weights)

    def reasons(self, text: str, entities: Sequence[Entity]) -> list[Reason]:
        """The reason for each entity in one text."""
        reader = replace(self.reader, vocabulary=Vocabulary(entities)).for_text(text)
        rules, matcher = reader.rules, reader.matcher
        (words, spans), named = _read(rules, text), defaultdict(list)
        for first, end, column, _ in matcher.find_in_words(words.stems[0], words.written[0]):
            named[column].append((spans[first][0], spans[end - 1][1]))
        return [
            Reason("name", named[column])
            if column in named
            else self._by_words(entity, words.stems[0], spans, rules)
            for column, entity in enumerate(entities)
        ]

    def similar(self, position: int, text: str, name: str) -> list[int]:
        """The positions of some of the entity's other entries that share the most with a text."""
        if name not in self.entity_row:
            return []
        rows = self.by_entity[[self.entity_row[name]]].indices
        words, stems = self.words[rows], set(_read(self.reader.for_text(text).rules, text)[0].stems[0])
        squares, owners = self.rarity[words.indices] ** 2, pair_rows(words)
        shared = np.bincount(owners, squares * np.isin(words.indices, list(map(_hashed, stems))), len(rows))
        similarity = shared / np.sqrt(1 + np.bincount(owners, squares, len(rows)))
        best = [
            row for row in np.argsort(-similarity) if shared[row] and self.examples[rows[row]] != position
        ]
        return self.examples[rows[best[:N_SIMILAR]]].tolist()

    def _by_words(self, entity: Entity, stems: list[str], spans: list[Span], rules: WordRules) -> Reason:
        learned: dict[int, float] = {}
        if (row := self.entity_row.get(entity.name)) is not None:
            own = slice(*self.weights.indptr[row : row + 2])
            learned = dict(
                zip(self.weights.indices[own].tolist(), self.weights.data[own].tolist(), strict=True)
            )
        length = rules.root_letters
        roots = {stem[:length] for stem in rules.words([entity.in_language(rules.language).card]).stems[0]}
        weights = {
            stem: learned.get(_hashed(stem), 0)
            + (NAME_WEIGHT * self.rarity[_hashed(stem)] if stem[:length] in roots else 0)
            for stem in filter(_is_telling, dict.fromkeys(stems))
        }
        best = sorted(weights, key=lambda stem: -weights[stem])[:MOST_MARKED]
        if marked := [stem for stem in best if weights[stem] > LEAST_SHARE * weights[best[0]]]:
            return Reason("words", [spans[stems.index(stem)] for stem in marked])
        end = next((at for at, stem in enumerate(stems) if at and stem == STOP), len(stems))
        return Reason(
            "opening", [(spans[0][0], spans[min(end, rules.opening_words) - 1][1])] if spans else []
        )


@lru_cache(N_CACHED)
def _read(rules: WordRules, text: str) -> tuple[Words, list[Span]]:
    """A text's words and their places. An entry's cards, and the examples beside them, repeat their texts."""
    return rules.words([text]), rules.spans(text)


def _is_no_chance(n_having: Floats, n_entries: Ints, usual: Floats, n_words: int) -> Bools:
    """Whether so many of an entity's entries have a word that chance would do this for hardly any word.

    It is Chernoff's bound on the binomial tail, with Bonferroni's correction for the number of words.
    """
    share = n_having / n_entries
    surprise = n_entries * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))
    return (n_having > 1) & (surprise > np.log(max(1, n_words)))


def _is_telling(stem: str) -> bool:
    return stem != STOP and not stem.startswith(STOP_WORD)


def _hashed(stem: str) -> int:
    return crc32(stem.encode(errors="replace")) % N_HASHES
