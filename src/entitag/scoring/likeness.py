"""How alike entries are, by their words and their vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, Ints, unit_rows
from entitag.errors import InputError
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import keep, pair_rows, with_values
from entitag.storable import storable

VECTOR_SHARE = 0.37
VECTOR_SHARPNESS = 2
# Terms in more than one entry of so many are multiplied as dense columns, which is several times quicker.
COMMON_ONE_IN, MOST_COMMON = 40, 512


@dataclass(frozen=True)
class Profiles:
    """Entries as TF-IDF rows and centred vectors, both of length 1, and the names in them."""

    words: csr_array
    vectors: Floats | None
    mentions: csr_array
    name_parts: csr_array

    def __len__(self) -> int:
        return self.words.shape[0]

    @cached_property
    def present(self) -> csr_array:
        """1 for each term that an entry holds."""
        return with_values(self.words, np.ones(self.words.nnz, np.float32))

    def __getitem__(self, rows: Ints | slice) -> "Profiles":
        if isinstance(rows, slice) and rows == slice(0, len(self)):
            return self
        vectors = None if self.vectors is None else self.vectors[rows]
        return Profiles(self.words[rows], vectors, self.mentions[rows], self.name_parts[rows])


@storable("likeness")
class Likeness:
    """A kernel between entries and the training entries, from 0 to 1.

    With w the cosine of TF-IDF rows and v that of centred vectors, it mixes (w + w²) / 2 and exp(2 (v - 1)).
    """

    def __init__(self, examples: Examples, use_vectors: bool = True, openings: bool = False) -> None:
        self.reader, self.openings = examples.reader, openings
        entries = examples.entries
        held = entries.read_by(self.reader).terms.indices
        self.terms, counts = np.unique(held, return_counts=True)
        counts = np.append(counts, 1)  # the last stands for terms never seen
        self.weights = (1 + np.log((1 + len(entries)) / (1 + counts))).astype(np.float32)
        self.mean = entries.vectors_of(openings).mean(axis=0) if use_vectors and entries.embedder else None
        training = self.profiles(entries)
        self.words, self.vectors = training.words, training.vectors

    def __len__(self) -> int:
        return self.words.shape[0]

    def profiles(self, entries: Entries) -> Profiles:
        """The entries in the form that they are compared in."""
        reading, vectors = entries.read_by(self.reader), None
        if self.mean is not None:
            vectors = entries.vectors_of(self.openings)
            if (size := vectors.shape[1]) != len(self.mean):
                raise InputError(
                    f"These vectors have {size} dimensions, but the model's have {len(self.mean)}."
                )
            vectors = unit_rows(vectors - self.mean)
        return Profiles(self._tfidf(reading.terms), vectors, reading.mentions, reading.name_parts)

    def _tfidf(self, terms: csr_array) -> csr_array:
        """Rows of hashed terms as rows over the known terms. Unknown ones count only toward the length."""
        columns = np.searchsorted(self.terms, terms.indices)
        known = columns < len(self.terms)
        known[known] = self.terms[columns[known]] == terms.indices[known]
        values, rows = terms.data * self.weights[np.where(known, columns, -1)], pair_rows(terms)
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        indptr = np.append(0, np.cumsum(known))[terms.indptr].astype(np.int32)
        shape = (terms.shape[0], len(self.terms))
        return csr_array((values[known], columns[known].astype(np.int32), indptr), shape=shape)

    def to_training(self, profiles: Profiles, first: int = 0) -> Floats:
        """The likeness of each entry to each training entry, from the `first` on."""
        place, common, rare = self._by_frequency
        words, dense = profiles.words, np.zeros((len(profiles), common.shape[1] + 1), np.float32)
        dense[pair_rows(words), place[words.indices]] = words.data
        cosines = dense[:, :-1] @ common[first:].T
        cosines += (words @ rare).toarray()[:, first:]
        if profiles.vectors is None or self.vectors is None:
            return mix(cosines, None)
        return mix(cosines, profiles.vectors @ self.vectors[first:].T)

    def among(self, groups: Ints) -> Floats:
        """For each row of training entries, their likeness to one another."""
        n_groups, size = groups.shape
        words = self.words[groups.ravel()]
        # With columns of its own for each group, one sparse product gives only the pairs within groups.
        own = np.unique(pair_rows(words) // size * len(self.terms) + words.indices, return_inverse=True)[1]
        words = csr_array((words.data, own, words.indptr), shape=(words.shape[0], len(own) + 1))
        product = words @ words.T
        cosines = csr_array((product.data, product.indices % size, product.indptr), shape=(groups.size, size))
        vectors = None if self.vectors is None else self.vectors[groups]
        return mix(
            cosines.toarray().reshape(n_groups, size, size), None if vectors is None else vectors @ vectors.mT
        )

    @cached_property
    def _by_frequency(self) -> tuple[Ints, Floats, csr_array]:
        """Each term's dense column or -1, the dense columns, and the other terms as rows."""
        counts = np.bincount(self.words.indices, minlength=len(self.terms))
        common = np.argsort(-counts, kind="stable")[
            : min(MOST_COMMON, (counts > len(self) / COMMON_ONE_IN).sum())
        ]
        place = np.full(len(self.terms), -1)
        place[common] = np.arange(len(common))
        return (
            place,
            self.words[:, common].toarray(),
            keep(self.words, place[self.words.indices] < 0).T.tocsr(),
        )


def mix(word_cosines: Floats, vector_cosines: Floats | None) -> Floats:
    """The kernel, from the two cosines. Both are overwritten."""
    word_cosines *= word_cosines + 1
    if vector_cosines is None:
        word_cosines /= 2
        return word_cosines
    word_cosines *= (1 - VECTOR_SHARE) / 2
    vector_cosines *= VECTOR_SHARPNESS
    vector_cosines += np.float32(np.log(VECTOR_SHARE) - VECTOR_SHARPNESS)
    word_cosines += np.exp(vector_cosines, out=vector_cosines)
    return word_cosines
