"""What a method is given: entries to score, and examples to learn from."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from entitag.arrays import Bools, Floats, Ints
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import resolve_embedder
from entitag.errors import InputError
from entitag.languages import language_name
from entitag.scoring.matrix import Tags
from entitag.scoring.pairs import KnownPairs
from entitag.words.rules import WordRules
from entitag.words.text_reader import Reading, TextReader

Rows = TypeVar("Rows")
Shared = TypeVar("Shared")
Seed = int | np.random.RandomState | None


class Entries:
    """Texts, with their vectors and other features each worked out once, on demand.

    A selection shares the features of the whole, so the rounds of an evaluation tokenise and embed once.
    """

    def __init__(
        self, texts: Sequence[str], embedder: Embedder | None = None, ids: Sequence[str] | None = None
    ) -> None:
        self.texts, self.embedder, self.ids = texts, embedder, ids
        self._features: dict[Hashable, Any] = {}
        self._source: tuple[Entries, Ints] | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def select(self, rows: Ints) -> "Entries":
        """The entries at these positions."""
        ids = None if self.ids is None else [self.ids[row] for row in rows]
        selection = Entries([self.texts[row] for row in rows], self.embedder, ids)
        selection._source = (self, rows)
        return selection

    def feature(self, key: Hashable, compute: Callable[["Entries"], Rows]) -> Rows:
        """Something with a row per entry that depends on that entry alone, and can be indexed by rows."""
        if key not in self._features:
            if self._source is None:
                self._features[key] = compute(self)
            else:
                whole, rows = self._source
                self._features[key] = whole.feature(key, compute)[rows]  # type: ignore[index]
        return self._features[key]

    @property
    def vectors(self) -> Floats:
        """One row of length 1 per entry."""
        if (embedder := self.embedder) is None:
            raise InputError('This method needs vectors, so it cannot work with the embedder "none".')
        return self.feature("vectors", lambda whole: embedder.embed_entries(whole.ids, whole.texts))

    def vectors_of(self, openings: bool) -> Floats:
        """The vectors of the entries' openings, as the embedder measures those, or of the whole entries."""
        if not openings or (embedder := self.embedder) is None:
            return self.vectors

        def embed(whole: Entries) -> Floats:
            texts = [embedder.opening(text) for text in whole.texts]
            return whole.vectors if texts == list(whole.texts) else embedder.embed_entries(whole.ids, texts)

        return self.feature("vectors of openings", embed)

    def read_by(self, reader: TextReader) -> Reading:
        """The entries' terms and mentions."""
        return self.feature(reader, lambda whole: reader.read(whole.texts))


@dataclass(frozen=True)
class Examples:
    """Tagged entries to learn from.

    Attributes:
        entries: The entries.
        tags: Their tags, with a column per entity of the vocabulary.
        complete: Whether an entry's absent tags are known to be absent. Not so if all came from review.
        rejected: The pairs that review turned down.
        vocabulary: All entities, with or without a tagged entry.
        language: The language of the texts.
        random_state: The seed of everything random in fitting.
    """

    entries: Entries
    tags: Tags
    complete: Bools
    rejected: Tags
    vocabulary: Vocabulary
    language: str = "english"
    random_state: int = 0

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        embedder: Embedder | None = None,
        vocabulary: Vocabulary | Iterable[str] | None = None,
        language: str = "english",
        random_state: Seed = 0,
    ) -> "tuple[Examples, Ints]":
        """The entries with a tag that is not excluded, and their positions in the corpus."""
        vocabulary = as_vocabulary(vocabulary).with_tags(corpus.tags)
        known = KnownPairs.of(corpus, vocabulary.names)
        rows = np.flatnonzero(np.diff(known.tags.indptr))
        if not len(rows):
            raise InputError(f"None of the {len(corpus):,} entries has a tag, so there is nothing to learn.")
        entries = Entries([corpus.texts[row] for row in rows], embedder, [corpus.ids[row] for row in rows])
        examples = cls(
            entries,
            **vars(known[rows]),
            vocabulary=vocabulary,
            language=language,
            random_state=_as_number(random_state),
        )
        return examples, rows

    @classmethod
    def for_method(
        cls,
        uses_vectors: bool,
        corpus: Corpus,
        embedder: str | Embedder,
        vocabulary: Vocabulary | Iterable[str] | None,
        language: str,
        random_state: Seed,
    ) -> "tuple[Examples, Ints]":
        """As `from_corpus`, from settings as users give them, and ready to fit on."""
        language = language_name(language)
        source = resolve_embedder(embedder, language) if uses_vectors else None
        examples, rows = cls.from_corpus(corpus, source, vocabulary, language, random_state)
        return examples.with_trained_embedder(), rows

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def known(self) -> KnownPairs:
        """Whether each pair of an example and an entity is a yes, a no or unknown."""
        return KnownPairs(self.tags, self.complete, self.rejected)

    @property
    def reader(self) -> TextReader:
        """What finds terms and names in this language and vocabulary."""
        return TextReader(self.vocabulary, WordRules.current(self.language))

    def once(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """Something that depends on all these examples, worked out once for all who ask with the same key."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @cached_property
    def _shared(self) -> dict[Hashable, Any]:
        return {}

    def check_enough(self) -> None:
        """Refuse examples of which none could be held out."""
        keys = (text_key(text) for text in compress(self.entries.texts, self.complete))
        first = next(keys, None)
        if all(key == first for key in keys):
            raise InputError(
                "Training needs at least 2 different tagged texts, and does well from a few dozen."
            )

    def with_trained_embedder(self, rows: Ints | None = None) -> "Examples":
        """These examples, once an embedder that learns has done so from the given ones, or from all."""
        entries = self.entries
        if entries.embedder is None:
            return self
        trained = entries.embedder.trained_on(self if rows is None else self.select(rows))
        if trained is entries.embedder:
            return self
        return replace(self, entries=Entries(entries.texts, trained, entries.ids))

    def select(self, rows: Ints) -> "Examples":
        """The examples at these positions."""
        return replace(self, entries=self.entries.select(rows), **vars(self.known[rows]))

    def blocks(self, n_blocks: int) -> list[Ints]:
        """The examples' positions in random blocks, to hold out in turn. Copies of a text share one."""
        keys = self.entries.feature("keys", lambda whole: np.array([*map(text_key, whole.texts)], object))
        first_seen: dict[str, int] = {}
        distinct = np.array([first_seen.setdefault(key, len(first_seen)) for key in keys])
        block_of = np.random.default_rng(self.random_state).permutation(len(first_seen))[distinct] % n_blocks
        return [np.flatnonzero(block_of == block) for block in np.unique(block_of)]


def text_key(text: str) -> str:
    """What copies of a text have in common: they may differ in spacing and letter case."""
    return " ".join(text.split()).casefold()


def _as_number(seed: Seed) -> int:
    if seed is None or isinstance(seed, np.random.RandomState):
        return int((seed or np.random.RandomState()).randint(2**31 - 1))
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    return int(seed)
