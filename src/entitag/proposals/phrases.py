"""Finding the words and short phrases that recur in a set of texts, with all their occurrences."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Bools, Floats, Ints
from entitag.words.rules import STOP_WORD
from entitag.words.tokens import BETWEEN_TEXTS, BREAKS, Words

MOST_WORDS = 4
FEWEST_ENTRIES = 2
SAMPLED_PLACES = 200  # the most occurrences from which a phrase's spellings are counted


@dataclass(frozen=True)
class Tokens:
    """All texts as one run of tokens, with a break before each text and after the last.

    Attributes:
        forms: Each distinct token as it is written, and `stems` each distinct stem.
        form: Each token's place in `forms`, and `stem` its place in `stems`.
        entry: The text that each token is in.
    """

    forms: list[str]
    stems: list[str]
    form: Ints
    stem: Ints
    entry: Ints

    @classmethod
    def of(cls, words: Words) -> Tokens:
        """Number the tokens and stems of some texts."""
        (forms, form), (stems, stem) = _numbered(words.written), _numbered(words.stems)
        lengths = [len(text) + 1 for text in words.stems]
        return cls(forms, stems, form, stem, np.repeat(np.arange(len(lengths) + 1), [*lengths, 1]))

    @cached_property
    def is_break(self) -> Bools:
        """Whether each token ends a sentence or stands between texts."""
        return np.array([stem in BREAKS for stem in self.stems])[self.stem]

    @cached_property
    def is_content_word(self) -> Bools:
        """Whether each token has a letter and is no stop word, so that a name could start or end with it."""
        is_word = [
            not stem.startswith(STOP_WORD) and "'" not in stem and any(map(str.isalpha, stem))
            for stem in self.stems
        ]
        return np.array(is_word)[self.stem]


@dataclass(frozen=True)
class Phrases:
    """The phrases that occur in several entries. Phrases with the same stems count as one.

    Attributes:
        phrase: The phrase of each occurrence, ascending.
        first: The first token of each occurrence.
        lengths: The number of tokens in each phrase.
    """

    tokens: Tokens
    phrase: Ints
    first: Ints
    lengths: Ints

    @classmethod
    def of(cls, tokens: Tokens) -> Phrases:
        """Find the recurring phrases, by extending each recurring n-gram one token at a time."""
        starts = np.flatnonzero(tokens.is_content_word)
        ngrams = np.zeros(len(starts), np.int64)
        phrases, firsts, lengths = [], [], list[int]()
        for length in range(1, MOST_WORDS + 1):
            lasts = starts + length - 1
            keys = tokens.stem[lasts] + ngrams * len(tokens.stems)
            ngrams = np.unique(keys, return_inverse=True)[1].astype(np.int64)
            n_texts = int(tokens.entry[-1]) + 1
            n_entries = np.bincount(np.unique(ngrams * n_texts + tokens.entry[starts]) // n_texts)
            kept = (n_entries[ngrams] >= FEWEST_ENTRIES) & ~tokens.is_break[lasts]
            starts, ngrams, is_whole = starts[kept], ngrams[kept], tokens.is_content_word[lasts[kept]]
            distinct, numbers = np.unique(ngrams[is_whole], return_inverse=True)
            phrases.append(numbers + len(lengths))
            firsts.append(starts[is_whole])
            lengths += [length] * len(distinct)
        order = np.argsort(phrase := np.concatenate(phrases), kind="stable")
        return cls(tokens, phrase[order], np.concatenate(firsts)[order], np.array(lengths, int))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def last(self) -> Ints:
        """The last token of each occurrence."""
        return self.first + self.lengths[self.phrase] - 1

    @cached_property
    def counts(self) -> Ints:
        """How often each phrase occurs."""
        return np.bincount(self.phrase, minlength=len(self))

    @cached_property
    def in_entries(self) -> csr_array:
        """Phrases by entries: 1 where the entry has the phrase."""
        cells = (np.ones(len(self.phrase), np.float32), (self.phrase, self.tokens.entry[self.first]))
        matrix = csr_array(cells, shape=(len(self), int(self.tokens.entry[-1])))
        matrix.data[:] = 1
        return matrix

    @property
    def n_entries(self) -> Ints:
        """How many entries have each phrase."""
        return np.diff(self.in_entries.indptr)

    @cached_property
    def by_stems(self) -> dict[tuple[str, ...], int]:
        """A mapping from a phrase's stems to its index."""
        stems, stem = self.tokens.stems, self.tokens.stem
        places = zip(self.first[self._starts[:-1]].tolist(), self.lengths.tolist(), strict=True)
        return {
            tuple(stems[at] for at in stem[first : first + n].tolist()): phrase
            for phrase, (first, n) in enumerate(places)
        }

    def share(self, wanted: Bools | Ints | Floats) -> Floats:
        """Average a value that is given per occurrence over each phrase. For booleans, that is a share."""
        return np.bincount(self.phrase, wanted, len(self)) / self.counts

    def spellings(self, phrase: int) -> list[str]:
        """How the phrase is written, the commonest way first. A capital that opens a sentence counts less."""
        tokens, counts, firsts = self.tokens, Counter[str](), self._first_tokens(phrase)
        firsts = firsts[:: 1 + len(firsts) // SAMPLED_PLACES]
        forms = tokens.form[firsts[:, None] + np.arange(self.lengths[phrase])].tolist()
        for own, opens in zip(forms, tokens.is_break[firsts - 1].tolist(), strict=True):
            counts[" ".join(tokens.forms[form] for form in own)] += 1 if opens else 10
        return [spelling for spelling, _ in counts.most_common()]

    def examples(self, phrase: int, n: int) -> list[tuple[int, int]]:
        """Pick up to `n` evenly spaced entries with the phrase, as (entry, index of its first token)."""
        firsts, entry = self._first_tokens(phrase), self.tokens.entry
        rows, places = np.unique(entry[firsts], return_index=True)
        chosen = np.unique(np.linspace(0, len(rows) - 1, n).astype(int))
        starts = np.searchsorted(entry, rows[chosen]) + 1
        return list(zip(rows[chosen].tolist(), (firsts[places[chosen]] - starts).tolist(), strict=True))

    def _first_tokens(self, phrase: int) -> Ints:
        return self.first[self._starts[phrase] : self._starts[phrase + 1]]

    @cached_property
    def _starts(self) -> Ints:
        return np.append(0, np.cumsum(self.counts))


def _numbered(texts: list[list[str]]) -> tuple[list[str], Ints]:
    """Join the texts' tokens with breaks, and return the distinct tokens and each token's index in them."""
    flat = [*chain.from_iterable([BETWEEN_TEXTS, *text] for text in texts), BETWEEN_TEXTS]
    index = {token: number for number, token in enumerate(dict.fromkeys(flat))}
    return list(index), np.fromiter(map(index.__getitem__, flat), np.int32, len(flat))
