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

from entitag._util.arrays import Bools, Floats, Ints
from entitag._util.sparse import presence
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

    They are its `name`, or else `words` typical of its entries, or else the `opening` that the model embeds.
    """

    kind: Mark
    spans: list[Span]


@dataclass(frozen=True)
class Keywords:
    """The words that set each entity's entries apart from the rest of a corpus.

    Attributes:
        entity_row: Each entity's row in `by_entity` and `weights`.
        examples: The positions of the sampled entries, which include some of each entity's.
        by_entity: Entities by examples: whether the example has the tag.
        words: Examples by hashed stems: 1 where the example has the stem.
        idf: The inverse document frequency of each hashed stem.
        weights: Entities by hashed stems: the stem's `idf`, times the share of the entity's examples that
            have it beyond what is expected. A stem whose excess is not significant has no weight.
    """

    reader: TextReader
    entity_row: dict[str, int]
    examples: Ints
    by_entity: csr_array
    words: csr_array
    idf: Floats
    weights: csr_array

    @classmethod
    def of(cls, corpus: Corpus, language: LanguageSetting) -> Keywords:
        """Find each entity's keywords in a sample of its entries."""
        reader = TextReader.current(Vocabulary(), Languages.of(language, corpus.texts))
        tags, by_tag = corpus.without_automatic().tags, defaultdict(list)
        shuffled = np.random.default_rng(0).permutation(len(corpus)).tolist()
        for position in shuffled:
            for tag in tags[position]:
                by_tag[tag].append(position)
        each = np.clip(MOST_EXAMPLES // max(1, len(by_tag)), FEWEST_EACH, MOST_EACH)
        examples = np.unique(
            [*shuffled[:N_BACKGROUND], *chain.from_iterable(own[:each] for own in by_tag.values())]
        )
        stems = reader.words([corpus.texts[position] for position in examples], READ_CHARACTERS).stems
        column = {stem: _hashed(stem) for stem in set(chain.from_iterable(stems)) if _is_content_word(stem)}
        lists = [sorted({column[stem] for stem in set(own) if stem in column}) for own in stems]
        indptr = np.cumsum([0, *map(len, lists)])
        cells = np.ones(indptr[-1], np.float32), np.fromiter(chain.from_iterable(lists), np.int32), indptr
        words = csr_array(cells, shape=(len(examples), N_HASHES))

        counts = np.bincount(words.indices, minlength=N_HASHES)
        idf = np.log((1 + len(examples)) / (0.5 + counts)).astype(np.float32)
        entity_row = {name: row for row, name in enumerate(by_tag)}
        by_entity = presence((tags[position] for position in examples), entity_row).T.tocsr()
        together = by_entity.astype(np.float32) @ words
        owners, n_own = pair_rows(together), np.diff(by_entity.indptr)
        # An entity whose entries are twice as long as others has two chances at every word.
        lengths = (by_entity @ np.diff(indptr)) / np.maximum(1, n_own) / max(1, indptr[-1] / len(examples))
        expected = 1 - (1 - counts[together.indices] / len(examples)) ** lengths[owners]
        lift = (together.data / (1 + n_own[owners]) - expected) * idf[together.indices]
        is_significant = _is_significant(
            together.data, n_own[owners], expected, int(np.count_nonzero(counts))
        )
        weights = keep(with_values(together, lift.astype(np.float32)), (lift > 0) & is_significant)
        weights = keep(weights, ranks(weights) < MOST_KEYWORDS)
        return cls(reader, entity_row, examples, by_entity, words, idf, weights)

    def reasons(self, text: str, entities: Sequence[Entity]) -> list[Reason]:
        """The reason for each entity in one text."""
        reader = replace(self.reader, vocabulary=Vocabulary(entities)).for_text(text)
        rules, matcher = reader.rules, reader.matcher
        (words, spans), named = _tokenised(rules, text), defaultdict(list)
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
        words, stems = self.words[rows], set(_tokenised(self.reader.for_text(text).rules, text)[0].stems[0])
        squares, owners = self.idf[words.indices] ** 2, pair_rows(words)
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
            + (NAME_WEIGHT * self.idf[_hashed(stem)] if stem[:length] in roots else 0)
            for stem in filter(_is_content_word, dict.fromkeys(stems))
        }
        best = sorted(weights, key=lambda stem: -weights[stem])[:MOST_MARKED]
        if marked := [stem for stem in best if weights[stem] > LEAST_SHARE * weights[best[0]]]:
            return Reason("words", [spans[stems.index(stem)] for stem in marked])
        end = next((at for at, stem in enumerate(stems) if at and stem == STOP), len(stems))
        return Reason(
            "opening", [(spans[0][0], spans[min(end, rules.opening_words) - 1][1])] if spans else []
        )


@lru_cache(N_CACHED)
def _tokenised(rules: WordRules, text: str) -> tuple[Words, list[Span]]:
    """Return a text's words and their spans. It is cached, as consecutive cards repeat their texts."""
    return rules.words([text]), rules.spans(text)


def _is_significant(n_having: Floats, n_entries: Ints, expected: Floats, n_words: int) -> Bools:
    """Whether significantly more of an entity's entries have a word than the `expected` share.

    It is Chernoff's bound on the binomial tail, with Bonferroni's correction for the number of words.
    """
    share = n_having / n_entries
    divergence = rel_entr(share, expected) + rel_entr(1 - share, 1 - expected)
    return (n_having > 1) & (n_entries * divergence > np.log(max(1, n_words)))


def _is_content_word(stem: str) -> bool:
    return stem != STOP and not stem.startswith(STOP_WORD)


def _hashed(stem: str) -> int:
    return crc32(stem.encode(errors="replace")) % N_HASHES
