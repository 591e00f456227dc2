"""What a method is given: entries to score, and examples to learn from."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats, Ints
from entitag._util.memo import Memo
from entitag.corpus.corpus import Corpus
from entitag.corpus.languages import AUTO
from entitag.corpus.naming import warn_of_unusable_tags, with_one_spelling
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.embedding.embedder import Embedder
from entitag.errors import InputError
from entitag.scoring.matrix import Scores, Tags, is_tag
from entitag.scoring.pairs import KnownPairs
from entitag.words.copies import copy_groups, exact_copies, text_key
from entitag.words.detection import Languages, LanguageSetting, found_languages
from entitag.words.reading import Reading
from entitag.words.text_reader import TextReader

Seed = int | np.random.RandomState | None

# The size of the untagged sample. A larger one adds little, as the number of examples is then the limit.
FEWEST_UNTAGGED, UNTAGGED_PER_EXAMPLE = 1000, 4


class Entries(Memo):
    """Texts whose vectors and other features are computed on first use, and then cached.

    A selection shares the features of the whole, so the rounds of an evaluation tokenise and embed once.

    Attributes:
        in_fixed_batches: Whether the entries are only ever scored together, as those of a fold are. The
            rounding of an entry's scores may then depend on the others.
    """

    in_fixed_batches = False

    def __init__(
        self, texts: Sequence[str], embedder: Embedder | None = None, ids: Sequence[str] | None = None
    ) -> None:
        if embedder is not None:
            embedder.check_may_read(texts)
        self.texts, self.embedder, self.ids = texts, embedder, ids
        self._source: tuple[Entries, Ints] | None = None

    @classmethod
    def of(cls, corpus: Corpus, rows: Ints, embedder: Embedder | None = None) -> Entries:
        """The entries at these positions of a corpus."""
        return cls([corpus.texts[row] for row in rows], embedder, [corpus.ids[row] for row in rows])

    def __len__(self) -> int:
        return len(self.texts)

    def select(self, rows: Ints) -> Entries:
        """The entries at these positions."""
        ids = None if self.ids is None else [self.ids[row] for row in rows]
        selection = Entries([self.texts[row] for row in rows], self.embedder, ids)
        selection._source = (self, rows)
        return selection

    def feature[Rows](self, key: Hashable, compute: Callable[[Entries], Rows]) -> Rows:
        """Compute a per-entry feature once for the whole set, and return the rows of this selection.

        Each row of the result must depend on its own entry alone, and the result must be indexable by rows.
        """
        if self._source is None:
            return self.once(key, lambda: compute(self))
        whole, rows = self._source
        return self.once(key, lambda: whole.feature(key, compute)[rows])  # type: ignore[index]

    @property
    def vectors(self) -> Floats:
        """The entries' embeddings, as one row of length 1 per entry."""
        if (embedder := self.embedder) is None:
            raise InputError('This method needs vectors, so it cannot work with the embedder "none".')
        return self.feature("vectors", lambda whole: embedder.embed_entries(whole.ids, whole.texts))

    def vectors_of(self, openings: bool) -> Floats:
        """Return the embeddings of the entries' openings if `openings` is true, else of the whole texts."""
        if not openings or (embedder := self.embedder) is None:
            return self.vectors

        def embed(whole: Entries) -> Floats:
            texts = [embedder.opening(text) for text in whole.texts]
            return whole.vectors if texts == list(whole.texts) else embedder.embed_entries(whole.ids, texts)

        return self.feature("vectors of openings", embed)

    def read_by(self, reader: TextReader) -> Reading:
        """Return the entries' terms and mentions, reusing any reading made for a larger vocabulary."""
        whole = self
        while whole._source is not None:
            whole = whole._source[0]
        is_read = reader in whole._remembered or reader in self._remembered
        if not is_read and (wider := next(filter(reader.is_within, whole._readings), None)):
            return self.once(reader, lambda: reader.narrow(self.read_by(wider), wider))
        return self.feature(reader, lambda whole: reader.read(whole.texts))

    @property
    def _readings(self) -> dict[Any, Reading]:
        return {key: value for key, value in list(self._remembered.items()) if isinstance(key, TextReader)}


@dataclass(frozen=True)
class UntaggedSample:
    """A random sample of the entries that have no tag and no decision.

    Attributes:
        entries: The sample.
        rows: The positions of the sampled entries in the corpus.
        population: The number of entries that the sample was drawn from.
    """

    entries: Entries
    rows: Ints
    population: int

    def with_embedder(self, embedder: Embedder | None) -> UntaggedSample | None:
        """Return the sample with another embedder, dropping the entries that it has no vector for."""
        texts, ids = self.entries.texts, self.entries.ids or ()
        kept = [at for at, entry_id in enumerate(ids) if embedder is None or embedder.covers(entry_id)]
        entries = Entries([texts[at] for at in kept], embedder, [ids[at] for at in kept])
        return UntaggedSample(entries, self.rows[kept], self.population) if kept else None


@dataclass(frozen=True)
class Examples(Memo):
    """Entries to learn from: those with a tag or a rejection, and those that are known to have no tag.

    Attributes:
        entries: The entries.
        tags: Their tags, with a column per entity of the vocabulary.
        complete: Whether each entry is known to have no further tags. A partly reviewed one is not.
        rejected: The pairs that review turned down.
        vocabulary: All entities, with or without a tagged entry.
        languages: The languages of the texts.
        random_state: The seed of everything random in fitting.
        audited: Whether an entry was drawn from the untagged ones at random, and then completed.
        n_listed: How many entities the user listed. They come first, and the rest are known only as tags.
        untagged: Other entries of the same collection.
    """

    entries: Entries
    tags: Tags
    complete: Bools
    rejected: Tags
    vocabulary: Vocabulary
    languages: Languages = field(default_factory=Languages)
    random_state: int = 0
    audited: Bools | None = None
    n_listed: int | None = None
    untagged: UntaggedSample | None = None

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        embedder: Embedder | None = None,
        vocabulary: Vocabulary | Iterable[str] | None = None,
        language: LanguageSetting = AUTO,
        random_state: Seed = 0,
        most_untagged: int = 0,
        needs_tags: bool = True,
    ) -> tuple[Examples, Ints]:
        """Return a corpus's entries that have tags or decisions as examples, and their positions in it."""
        if embedder is not None:
            embedder.check_may_read(corpus.texts)  # the entries that are no examples may be embedded later
        listed, seed = as_vocabulary(vocabulary), _as_number(random_state)
        corpus = with_one_spelling(corpus.without_automatic(), listed)
        warn_of_unusable_tags(corpus, listed, again=False)
        is_usable = np.ones(len(corpus), bool)
        is_usable[corpus.crowded()] = False
        if not is_usable.all():
            warnings.warn(
                f"Entries with far more tags than the others are not learned from: {(~is_usable).sum():,}, "
                f"such as {corpus.ids[is_usable.argmin()]!r}.",
                stacklevel=2,
            )
        vocabulary = listed.with_tags(compress(corpus.tags, is_usable))
        known = KnownPairs.of(corpus, vocabulary.names)
        if not known.tags.nnz and (needs_tags or not len(listed) or not len(corpus)):
            remedy = "" if needs_tags else " To start from names alone, give a vocabulary and some texts."
            raise InputError(
                f"None of the {len(corpus):,} entries has a tag, so there is nothing to learn.{remedy}"
            )
        is_example = known.complete | (np.diff(known.stated.indptr) > 0)
        rows, others = np.flatnonzero(is_usable & is_example), np.flatnonzero(is_usable & ~is_example)
        n_sampled = min(most_untagged, max(FEWEST_UNTAGGED, UNTAGGED_PER_EXAMPLE * len(rows)))
        sample = np.sort(np.random.default_rng(seed).permutation(others)[:n_sampled])
        examples = cls(
            Entries.of(corpus, rows),
            **vars(known[rows]),
            vocabulary=vocabulary,
            languages=found_languages(language, corpus.texts),
            random_state=seed,
            n_listed=len(listed),
            untagged=UntaggedSample(Entries.of(corpus, sample), sample, len(others)),
        )
        return examples.with_embedder(embedder), rows

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def language(self) -> str:
        """The English name of the texts' language, such as "german", or "multilingual" for several."""
        return self.languages.name

    @property
    def texts(self) -> list[str]:
        """All texts that fitting reads: those of the examples and of the untagged sample."""
        return [text for entries in self.collection for text in entries.texts]

    @property
    def collection(self) -> list[Entries]:
        """The examples' entries, and then any untagged sample."""
        return [self.entries, self.untagged.entries] if self.untagged else [self.entries]

    @property
    def untagged_mentions(self) -> csr_array:
        """The mention matrix of the untagged sample, which has no rows if there is no sample."""
        if self.untagged is None:
            return self.entries.read_by(self.reader).mentions[:0]
        return self.untagged.entries.read_by(self.reader).mentions

    @property
    def known(self) -> KnownPairs:
        """Whether each pair of an example and an entity is a yes, a no or unknown."""
        audited = np.zeros(len(self), bool) if self.audited is None else self.audited
        return KnownPairs(self.tags, self.complete, self.rejected, audited)

    @cached_property
    def is_listed(self) -> Bools:
        """Whether each entity is in the user's vocabulary, and so would be known even without a tag."""
        return np.arange(len(self.vocabulary)) < (np.inf if self.n_listed is None else self.n_listed)

    def is_knowable(self, pairs: Scores, rows: Ints | None = None) -> Bools:
        """Return whether each pair's entity is listed, or is a tag of another example than the pair's own.

        `rows` says which examples the rows of `pairs` are. By default they are all the examples.
        """
        n_tags = np.bincount(self.tags.indices, minlength=len(self.vocabulary))[pairs.indices]
        return self.is_listed[pairs.indices] | (
            n_tags > is_tag(pairs, self.tags if rows is None else self.tags[rows])
        )

    @cached_property
    def copies(self) -> Ints:
        """For each example, the position of the first of its copies and near copies."""

        def find(whole: Entries) -> Ints:
            return copy_groups(exact_copies(whole.texts), whole.read_by(self.reader).terms)

        groups = self.entries.feature(("copies", self.languages), find)
        _, firsts, group = np.unique(groups, return_index=True, return_inverse=True)
        return firsts[group]

    @cached_property
    def reader(self) -> TextReader:
        """The text reader that finds terms and names for these languages and vocabulary."""
        return TextReader.current(self.vocabulary, self.languages)

    @property
    def has_two_texts(self) -> bool:
        """Whether there are at least two different texts, so that one can be held out."""
        keys = map(text_key, self.entries.texts)
        first = next(keys, None)
        return any(key != first for key in keys)

    def check_enough(self) -> None:
        """Raise an `InputError` unless there are at least two different texts."""
        if not self.has_two_texts:
            raise InputError(
                "Training needs at least 2 different tagged texts, and does well from a few dozen."
            )

    def with_trained_embedder(self, rows: Ints | None = None) -> Examples:
        """Return the examples with their embedder trained on these rows, or on all, if it is trainable."""
        if (embedder := self.entries.embedder) is None:
            return self
        tagged = (self if rows is None else self.select(rows)).tagged()
        trained = embedder.trained_on(tagged) if len(tagged) else embedder
        return self if trained is embedder else self.with_embedder(trained)

    def with_embedder(self, embedder: Embedder | None) -> Examples:
        """Return the examples with another embedder."""
        entries = Entries(self.entries.texts, embedder, self.entries.ids)
        entries._remembered.update(self.entries._readings)
        if (key := ("copies", self.languages)) in self.entries._remembered:
            entries._remembered[key] = self.entries._remembered[key]
        return replace(
            self, entries=entries, untagged=self.untagged and self.untagged.with_embedder(embedder)
        )

    def tagged(self) -> Examples:
        """The examples that have a tag."""
        return self.select(np.flatnonzero(np.diff(self.tags.indptr)))

    def without_unknown_entities(self) -> tuple[Examples, Ints]:
        """Drop the entities that are neither listed nor tagged, and also return the columns that remain."""
        columns = np.union1d(np.flatnonzero(self.is_listed), self.tags.indices)
        if len(columns) == len(self.vocabulary):
            return self, columns
        kept = [self.vocabulary.entities[column] for column in columns]
        vocabulary = Vocabulary([*kept, *self.vocabulary.inactive], self.vocabulary.excluded)
        return replace(
            self, vocabulary=vocabulary, tags=self.tags[:, columns], rejected=self.rejected[:, columns]
        ), columns

    def select(self, rows: Ints) -> Examples:
        """The examples at these positions."""
        return replace(self, entries=self.entries.select(rows), **vars(self.known[rows]))

    def blocks(self, n_blocks: int) -> list[Ints]:
        """Split the examples' positions into random blocks to hold out, keeping near copies together."""
        firsts, group = np.unique(self.copies, return_inverse=True)
        if len(firsts) == 1:  # there is nothing else to hold out
            firsts, group = np.unique([*map(text_key, self.entries.texts)], return_inverse=True)
        block_of = np.random.default_rng(self.random_state).permutation(len(firsts))[group] % n_blocks
        return [np.flatnonzero(block_of == block) for block in np.unique(block_of)]


def _as_number(seed: Seed) -> int:
    if seed is None or isinstance(seed, np.random.RandomState):
        return int((seed or np.random.RandomState()).randint(2**31 - 1))
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    return int(seed)
