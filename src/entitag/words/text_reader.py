"""Extracting the terms, name matches and name parts of texts in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import block_diag, vstack

from entitag._util.arrays import Ints
from entitag._util.garbage import no_garbage_collection
from entitag._util.memo import Memo
from entitag._util.sparse import uneven_blocks
from entitag.corpus.entry_text import context_of
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.errors import ModelFileError
from entitag.storable import model_part
from entitag.terminal import progress
from entitag.words.detection import Languages
from entitag.words.mentions import match_matrix, renumber_matches
from entitag.words.mixed_matcher import MixedMatcher
from entitag.words.name_parts import NameParts
from entitag.words.reading import Reading
from entitag.words.rules import WordRules
from entitag.words.terms import context_weights, term_weights
from entitag.words.tokens import Words

CHARACTERS_AT_ONCE = 500_000  # each distinct word of a batch is stemmed once, but all its tokens take memory


class LanguageReader(Memo):
    """Reads texts of one language, for the names that a vocabulary's entities have in that language."""

    def __init__(self, reader: TextReader, language: str, rules: WordRules) -> None:
        self._reader, self._language, self.rules = reader, language, rules

    @property
    def entities(self) -> list[Entity]:
        """The entities, with their names in this language."""
        return self._reader.vocabulary.in_language(self._language)

    @property
    def cards(self) -> list[str]:
        """Each entity's `card` in this language."""
        return [entity.card for entity in self.entities]

    @property
    def matcher(self) -> MixedMatcher:
        """The matcher for texts in this language."""
        return self._reader.matchers[self._language]

    @cached_property
    def parts(self) -> NameParts:
        """The index of the names' parts."""
        return NameParts([entity.name for entity in self.entities], self.rules)

    def read(self, texts: Sequence[str]) -> Reading:
        """Tokenise the texts, and extract their terms, name matches and name parts.

        A text's context gives only terms.
        """
        words = self.rules.words(texts)
        terms, matches = term_weights(words, self.rules), match_matrix(words, self.matcher)
        if any(contexts := list(map(context_of, texts))):
            terms += context_weights(self.rules.words(contexts), self.rules)
        return Reading(terms, matches, self.parts.in_texts(texts, words), len(self.entities))


@model_part("text-reader", shares=("entities",))
@dataclass(frozen=True)
class TextReader:
    """Reads each text by the rules of its own language, for the entities of one vocabulary.

    The columns of `Reading.name_parts` are the parts of the names in each language in turn.

    Attributes:
        rules: Those of each language, in order.
    """

    vocabulary: Vocabulary
    languages: Languages
    rules: tuple[WordRules, ...]

    @classmethod
    def current(cls, vocabulary: Vocabulary, languages: Languages) -> TextReader:
        """The reader of a new model."""
        rules = (WordRules.current(tag, in_a_mix=len(languages.tags) > 1) for tag in languages.tags)
        return cls(vocabulary, languages, tuple(rules))

    def check_usable(self) -> None:
        """Refuse a model file that lacks the rules or the share of a language."""
        if not 0 < len(self.languages.tags) == len(self.languages.shares) == len(self.rules):
            raise ModelFileError("its languages do not fit its rules for words.")

    @cached_property
    def by_language(self) -> dict[str, LanguageReader]:
        """The reader of each language, under its tag."""
        pairs = zip(self.languages.tags, self.rules, strict=True)
        return {tag: LanguageReader(self, tag, rules) for tag, rules in pairs}

    @cached_property
    def matchers(self) -> dict[str, MixedMatcher]:
        """The matcher of each language, under its tag. They are built on first use."""
        matchers: dict[str, MixedMatcher] = {}
        for tag, own in self.by_language.items():
            matchers[tag] = MixedMatcher(own.entities, own.rules, matchers)
        return matchers

    @property
    def is_mixed(self) -> bool:
        """Whether there are several languages."""
        return len(self.rules) > 1

    @property
    def main(self) -> LanguageReader:
        """The reader of the first language."""
        return self.by_language[self.languages.tags[0]]

    @property
    def described(self) -> Vocabulary:
        """The entities in all the languages, as an embedder is given them."""
        return Vocabulary(entity for own in self.by_language.values() for entity in own.entities)

    def for_text(self, text: str) -> LanguageReader:
        """The reader of a text's language."""
        return self.by_language[self.languages.assign(text)]

    def find(self, text: str, most: int | None = None) -> list[tuple[int, int, int]]:
        """As `NameMatcher.find`, in a text or its first so many characters."""
        return self.for_text(text).matcher.find(text[:most])

    def words(self, texts: Sequence[str], most: int | None = None) -> Words:
        """The tokens and stems of each text, or of its first so many characters."""
        groups, order = self._grouped(texts)
        parts = [reader.rules.words([text[:most] for text in own]) for reader, own in groups.items()]
        written, stems = (
            [t for part in parts for t in part.written],
            [t for part in parts for t in part.stems],
        )
        return Words([written[at] for at in order], [stems[at] for at in order])

    @no_garbage_collection()
    def read(self, texts: Sequence[str]) -> Reading:
        """As `LanguageReader.read`, for texts in any of the languages."""
        ends = np.cumsum([0, *map(len, texts)])
        if ends[-1] <= CHARACTERS_AT_ONCE:
            return self._read_batch(texts)
        batches = progress(uneven_blocks(ends, CHARACTERS_AT_ONCE), "Reading")
        return Reading.stack(self._read_batch(texts[rows]) for rows in batches)

    def _read_batch(self, texts: Sequence[str]) -> Reading:
        if not self.is_mixed:
            return self.main.read(texts)
        groups, order = self._grouped(texts)
        pieces = [reader.read(own) for reader, own in groups.items()]
        terms, matches = (
            vstack([piece.terms for piece in pieces]),
            vstack([piece.matches for piece in pieces]),
        )
        name_parts = block_diag([piece.name_parts for piece in pieces], "csr")
        return Reading(terms, matches, name_parts, len(self.vocabulary))[order]

    def is_within(self, other: TextReader) -> bool:
        """Whether the other reader has the same rules, and these entities in the same order among its own."""
        theirs = iter(other.vocabulary)
        return (self.languages, self.rules) == (other.languages, other.rules) and all(
            any(e is entity for e in theirs) for entity in self.vocabulary
        )

    def narrow(self, reading: Reading, wider: TextReader) -> Reading:
        """Cut a reading by a reader with more entities down to this vocabulary, without reading again."""
        column = {name: column for column, name in enumerate(self.vocabulary.names)}
        new_columns = np.array([column.get(name, -1) for name in wider.vocabulary.names], np.int32)
        part_column = {part: column for column, part in enumerate(wider._parts())}
        kept = np.array([part_column[part] for part in self._parts()], int)
        name_parts = reading.name_parts[:, kept].sorted_indices()
        return Reading(reading.terms, renumber_matches(reading.matches, new_columns), name_parts, len(column))

    def _parts(self) -> Iterator[tuple[str, str]]:
        """The language and the part in each column of `Reading.name_parts`."""
        return ((tag, part) for tag, reader in self.by_language.items() for part in reader.parts.column)

    def _grouped(self, texts: Sequence[str]) -> tuple[dict[LanguageReader, list[str]], Ints]:
        """Each language's texts, and each text's position among those of all languages in turn."""
        groups: dict[LanguageReader, list[int]] = {reader: [] for reader in self.by_language.values()}
        for row, text in enumerate(texts):
            groups[self.for_text(text)].append(row)
        order = np.argsort(np.fromiter(chain.from_iterable(groups.values()), int))
        return {reader: [texts[row] for row in rows] for reader, rows in groups.items()}, order
