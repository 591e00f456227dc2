"""Searching the texts for entities and aliases that the vocabulary lacks."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from entitag._util.arrays import Floats, Ints
from entitag._util.garbage import no_garbage_collection
from entitag.corpus.corpus import Corpus
from entitag.corpus.naming import with_one_spelling
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.proposals.phrases import Phrases, Tokens
from entitag.proposals.ranking import rank_phrases
from entitag.proposals.synonyms import find_aliases, find_name_variants
from entitag.scoring.matrix import tag_matrix
from entitag.words.detection import found_languages
from entitag.words.matcher import spellings
from entitag.words.rules import WordRules
from entitag.words.text_reader import TextReader
from entitag.words.tokens import STOP, passage_around

N_SPELLINGS, N_PASSAGES, N_NEAREST = 5, 3, 3
N_FOR_ALIASES = 1500  # how many of the best-ranked phrases are tested as aliases
NAME_VARIANT_SCORE = 0.9

# A score, a phrase, and the column of the entity that the phrase seems to name.
_Synonym = tuple[float, int, int]


class Excerpt(NamedTuple):
    """A short passage of an entry's text, with the entry's id."""

    id: str
    text: str


@dataclass(frozen=True)
class Proposal:
    """A name from the texts, proposed as a new entity or as another name of a known one.

    Attributes:
        name: Its commonest spelling, or a known entity's name.
        score: From 0 to 1. It orders the proposals, and is no probability.
        n_entries: The number of entries that have the name.
        spellings: The ways in which the texts write it, commonest first.
        passages: A few passages in which it occurs.
        nearest: The known entities that co-occur with it most.
        same_as: The entity that it seems to be another name of, if any.
    """

    name: str
    score: float
    n_entries: int
    spellings: tuple[str, ...]
    passages: tuple[Excerpt, ...]
    nearest: tuple[str, ...]
    same_as: str = ""


class Findings(list[Proposal]):
    """The proposed entities, best first.

    Attributes:
        aliases: Phrases that seem to be other names of known entities.
        duplicates: Known entities that seem to be the same as others.
    """

    def __init__(
        self,
        entities: Iterable[Proposal] = (),
        aliases: Iterable[Proposal] = (),
        duplicates: Iterable[Proposal] = (),
    ) -> None:
        super().__init__(entities)
        self.aliases, self.duplicates = list(aliases), list(duplicates)


def discover(
    corpus: Corpus,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    *,
    top: int = 100,
    language: str = "auto",
    dismissed: Collection[str | tuple[str, str]] = (),
) -> Findings:
    """Find names and phrases that look like entities and are not in the vocabulary.

    It learns from the known names what an entity looks like in this collection, and also works with none.

    Args:
        corpus: The entries. Their tags are known entities.
        vocabulary: Further entities, aliases and exclusions.
        top: The most proposals of each kind.
        language: The language or languages of the texts, as for `Tagger`.
        dismissed: Names not to propose, and pairs of a name and an entity that are not the same.
    """
    if not isinstance(corpus, Corpus):
        raise InputError(f"discover takes a Corpus, not {type(corpus).__name__}. Use entitag.read_corpus.")
    if top < 1:
        raise InputError(f"top must be a whole number from 1 up, not {top!r}.")
    listed = as_vocabulary(vocabulary)
    corpus = with_one_spelling(corpus.without_automatic(), listed)
    with no_garbage_collection():
        reader = TextReader.current(listed.with_tags(corpus.tags), found_languages(language, corpus.texts))
        return _Finder(corpus, reader).findings(top, dismissed)


class _Finder:
    """The recurring phrases of a corpus, and the proposals that are made from them."""

    def __init__(self, corpus: Corpus, reader: TextReader) -> None:
        self.corpus, self.vocabulary, self.reader = corpus, reader.vocabulary, reader
        self.names = self.vocabulary.names
        self.phrases = Phrases.of(Tokens.of(reader.words(corpus.texts)))
        self.tags = tag_matrix(corpus.tags, self.names)
        self.n_tags = self.tags.sum(axis=0)
        #: The phrases that are known names, with their entities.
        self.known: dict[int, list[int]] = {}
        for own in reader.by_language.values():
            forms = [
                (column, form) for column, entity in enumerate(own.entities) for form in spellings(entity)
            ]
            for stems, (column, _) in zip(_stems([form for _, form in forms], own.rules), forms, strict=True):
                if (phrase := self.phrases.by_stems.get(stems)) is not None:
                    self.known.setdefault(phrase, []).append(column)

    def findings(self, top: int, dismissed: Collection[str | tuple[str, str]]) -> Findings:
        ranked, log_odds = self._ranked(top)
        banned = set(
            self._phrases_of([*self.vocabulary.excluded, *(d for d in dismissed if isinstance(d, str))])
        )
        apart = {frozenset(map(str.casefold, pair)) for pair in dismissed if not isinstance(pair, str)}
        synonyms = self._synonyms([p for p in ranked[:N_FOR_ALIASES].tolist() if p not in banned])
        same = [
            proposal
            for proposal in chain(self._duplicates(synonyms), self._aliases(synonyms))
            if frozenset([proposal.name.casefold(), proposal.same_as.casefold()]) not in apart
        ]
        aliases = [proposal for proposal in same if proposal.name not in self.vocabulary.by_name]
        duplicates = [proposal for proposal in same if proposal.name in self.vocabulary.by_name]
        entities = (
            self._proposal(phrase, score)
            for phrase, score in zip(ranked.tolist(), expit(log_odds).tolist(), strict=True)
            if phrase not in self.known and phrase not in banned
        )
        return Findings(islice(entities, top), aliases[:top], duplicates[:top])

    def _ranked(self, top: int) -> tuple[Ints, Floats]:
        if not len(self.phrases):
            return np.empty(0, int), np.empty(0)
        n_tags = np.zeros(len(self.phrases))
        for phrase, columns in self.known.items():
            n_tags[phrase] = max(1, *self.n_tags[columns])
        return rank_phrases(self.phrases, n_tags, top + len(self.known))

    def _synonyms(self, candidates: list[int]) -> list[_Synonym]:
        """Find the phrases, among the known names and the candidates, that seem to name a known entity."""
        candidates = list(dict.fromkeys([*self.known, *candidates]))
        tagged = np.flatnonzero(np.diff(self.tags.indptr))
        in_entries = self.phrases.in_entries[candidates][:, tagged]
        owners = tag_matrix(([self.names[at] for at in own] for own in self.known.values()), self.names)
        named = (in_entries[: len(self.known)].T @ owners.astype(np.float32)).tocsr().astype(bool)
        spelled = [self.phrases.spellings(phrase)[0] for phrase in candidates]
        found = find_aliases(in_entries, spelled, self.tags[tagged], named, self.names)
        return [(score, candidates[at], entity) for at, entity, score in found]

    def _duplicates(self, synonyms: list[_Synonym]) -> Iterator[Proposal]:
        """Yield the known entities that seem to be others. The one with fewer tags is proposed as a name."""
        pairs = [(NAME_VARIANT_SCORE, *pair) for pair in find_name_variants(self._name_stems)]
        pairs += [
            (score, self.known[phrase][0], entity)
            for score, phrase, entity in synonyms
            if phrase in self.known
        ]
        seen = set[tuple[int, int]]()
        for score, *pair in sorted(pairs, reverse=True):
            rare, common = sorted(pair, key=lambda column: (self.n_tags[column], column))
            if rare != common and (rare, common) not in seen:
                seen.add((rare, common))
                yield self._duplicate(rare, common, score)

    def _aliases(self, synonyms: list[_Synonym]) -> Iterator[Proposal]:
        """Yield each new phrase as an alias of its best entity, unless a better alias has a word of it."""
        seen, words = set(self.known), dict[int, set[str]]()
        for score, phrase, entity in sorted(synonyms, key=lambda s: (-s[0], self.phrases.lengths[s[1]])):
            own = set(self.phrases.spellings(phrase)[0].casefold().split())
            if phrase not in seen and own.isdisjoint(words.setdefault(entity, set())):
                seen.add(phrase)
                words[entity] |= own
                yield self._proposal(phrase, score, self.names[entity])

    def _proposal(self, phrase: int, score: float, same_as: str = "") -> Proposal:
        rows = self.phrases.in_entries.indices[slice(*self.phrases.in_entries.indptr[phrase : phrase + 2])]
        columns, together = np.unique(self.tags[rows].indices, return_counts=True)
        nearest = columns[np.argsort(-together / np.sqrt(self.n_tags[columns]), kind="stable")[:N_NEAREST]]
        written = self.phrases.spellings(phrase)[:N_SPELLINGS]
        names = tuple(self.names[column] for column in nearest)
        return Proposal(written[0], score, len(rows), tuple(written), self._passages(phrase), names, same_as)

    def _duplicate(self, column: int, other: int, score: float) -> Proposal:
        name, phrase = self.names[column], self.phrases.by_stems.get(self._name_stems[column])
        passages = () if phrase is None else self._passages(phrase)
        return Proposal(
            name, score, int(self.n_tags[column]), (name,), passages, (self.names[other],), self.names[other]
        )

    def _passages(self, phrase: int) -> tuple[Excerpt, ...]:
        passages = []
        for row, first in self.phrases.examples(phrase, N_PASSAGES):
            text = self.corpus.texts[row]
            spans = self.reader.for_text(text).rules.spans(text)
            start, end = passage_around(
                text, spans[first][0], spans[first + self.phrases.lengths[phrase] - 1][1]
            )
            passages.append(Excerpt(self.corpus.ids[row], " ".join(text[start:end].split())))
        return tuple(passages)

    def _phrases_of(self, names: list[str]) -> list[int | None]:
        """The phrases that these names are in any of the languages."""
        return [
            self.phrases.by_stems.get(stems) for rules in self.reader.rules for stems in _stems(names, rules)
        ]

    @cached_property
    def _name_stems(self) -> list[tuple[str, ...]]:
        return _stems([entity.name for entity in self.reader.main.entities], self.reader.main.rules)


def _stems(names: list[str], rules: WordRules) -> list[tuple[str, ...]]:
    return [tuple(stem for stem in own if stem != STOP) for own in rules.words(names).stems]
