"""The similarity of entries, by their words and their vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import (
    CACHED_CELLS,
    Floats,
    Ints,
    along_rows,
    distinct,
    rowwise_product,
    top_columns,
    unit_rows,
)
from entitag._util.memo import Memo
from entitag._util.row_stack import map_row_blocks
from entitag._util.sparse import column_counts, compact_csr, dense_product, row_cells
from entitag.algorithms.neighbour_index import NeighbourIndex
from entitag.errors import InputError
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import keep, pair_rows, with_values
from entitag.storable import Shape, model_part
from entitag.words.text_reader import TextReader

VECTOR_SHARE = 0.37  # words tell more than a small embedder does; the best mix on validation folds
VECTOR_SHARE_OUTSIDE_ENGLISH = 0.25  # multilingual models are weaker, and the words have their parts too
VECTOR_SHARPNESS = 2  # how fast similarity falls with the cosine: unrelated entries keep about an eighth
FEWEST_FOR_CENTRE = 100  # with fewer examples, the untagged entries help to find the centre of the vectors
# Terms in over 1 / COMMON_ONE_IN of the entries are multiplied as dense columns, which is much quicker.
COMMON_ONE_IN, MOST_COMMON = 40, 512
MOST_WITHOUT_INDEX, FEWEST_COMPARED = 20_000, 128
FEW_ENTRIES = 32  # batches up to this size cache their similarities, which scoring and evidence both need


@dataclass(frozen=True)
class Profiles(Memo):
    """The representation of entries: TF-IDF rows and centred vectors of length 1, and the names found.

    Attributes:
        in_fixed_batches: As for `Entries`.
    """

    words: csr_array
    vectors: Floats | None
    mentions: csr_array
    name_parts: csr_array
    in_fixed_batches: bool = False

    def __len__(self) -> int:
        return self.words.shape[0]

    @cached_property
    def present(self) -> csr_array:
        """A matrix with a 1 for each term that an entry contains."""
        return with_values(self.words, np.ones(self.words.nnz, np.float32))

    @cached_property
    def document_frequency(self) -> Ints:
        """The number of entries that contain each term."""
        return column_counts(self.words)

    def __getitem__(self, rows: Ints | slice) -> Profiles:
        if isinstance(rows, slice) and rows == slice(0, len(self)):
            return self
        vectors = None if self.vectors is None else self.vectors[rows]
        return Profiles(
            self.words[rows], vectors, self.mentions[rows], self.name_parts[rows], self.in_fixed_batches
        )

    def multiply(self, rows: Floats, matrix: Floats) -> Floats:
        """`rows @ matrix`, for a row per entry.

        New entries must score the same in any batch, so only fixed batches can use the quicker product.
        """
        return rows @ matrix if self.in_fixed_batches else rowwise_product(rows, matrix)


class Similarities(NamedTuple):
    """Each entry's similarity to some training entries. Left-out entries and padding have -1.

    Attributes:
        rows: For each entry, the training entries that it was compared with, ascending; None for all.
    """

    values: Floats
    rows: Ints | None

    def nearest(self, size: int) -> tuple[Ints, Floats]:
        """Return the `size` most similar training entries of each entry, and their similarities."""
        if self.rows is None:
            rows = places = top_columns(self.values, size)
        else:  # a stable sort, so that ties do not depend on how far the batch's rows are padded
            places = np.argsort(-self.values, axis=1, kind="stable")[:, :size]
            rows = along_rows(self.rows, places)
        return rows, along_rows(self.values, places)


@model_part("kernel", shares=("entities", "examples", "terms", "dimensions"))
@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel that gives the similarity of entries to the training entries, from 0 to 1.

    With w the cosine of TF-IDF rows and v that of centred vectors, it mixes (w + w²) / 2 and exp(2 (v - 1)).

    Attributes:
        openings: Whether the vectors are those of the entries' openings.
        terms: The hashes of the training entries' terms, ascending.
        unseen_idf: The weight of any other term, which counts only toward a row's length.
        mean: The centre of the training vectors.
        index: The neighbour index that narrows each comparison, if there are many training entries.
    """

    reader: TextReader
    openings: bool
    terms: Annotated[Ints, Shape("terms")]
    idf: Annotated[Floats, Shape("terms")]
    unseen_idf: float
    vector_share: float
    mean: Annotated[Floats | None, Shape("dimensions")]
    words: Annotated[csr_array, Shape("examples", "terms")]
    vectors: Annotated[Floats | None, Shape("examples", "dimensions")]
    index: NeighbourIndex | None

    @classmethod
    def of(cls, examples: Examples, use_vectors: bool = True, openings: bool = False) -> Kernel:
        """Return the kernel over these examples. It is cached, so a method and the tagger share it."""
        use_vectors = use_vectors and examples.entries.embedder is not None
        return examples.once(
            ("kernel", use_vectors, openings), lambda: cls._fit(examples, use_vectors, openings)
        )

    @classmethod
    def _fit(cls, examples: Examples, use_vectors: bool, openings: bool) -> Kernel:
        entries, reader = examples.entries, examples.reader
        weights = entries.read_by(reader).terms
        terms, counts = np.unique(weights.indices, return_counts=True)
        idf = (1 + np.log((1 + len(entries)) / (1 + counts))).astype(np.float32)
        unseen_idf = float(1 + np.log((1 + len(entries)) / 2))  # as for a term of one entry
        share = VECTOR_SHARE if examples.language == "english" else VECTOR_SHARE_OUTSIDE_ENGLISH
        mean = vectors = None
        if use_vectors:
            parts = examples.collection if len(entries) < FEWEST_FOR_CENTRE else [entries]
            known = np.concatenate([part.vectors_of(openings) for part in parts if len(part)])
            mean = known.mean(axis=0) if len(known) > 1 else np.zeros_like(known[0])
            vectors = unit_rows(known[: len(entries)] - mean)
        words = tfidf(weights, terms, idf, unseen_idf)
        index = NeighbourIndex.fit(words, vectors) if len(entries) > MOST_WITHOUT_INDEX else None
        return cls(reader, openings, terms, idf, unseen_idf, share, mean, words, vectors, index)

    def __len__(self) -> int:
        return self.words.shape[0]

    def profiles(self, entries: Entries) -> Profiles:
        """Return the entries' profiles, which are what the kernel compares."""

        def compute() -> Profiles:
            reading = entries.read_by(self.reader)
            words = tfidf(reading.terms, self.terms, self.idf, self.unseen_idf)
            vectors = self.centred_vectors(entries)
            return Profiles(words, vectors, reading.mentions, reading.name_parts, entries.in_fixed_batches)

        return entries.once(("profiles", self), compute) if len(entries) <= FEW_ENTRIES else compute()

    def centred_vectors(self, entries: Entries) -> Floats | None:
        """Return the entries' centred vectors of length 1, or None if the kernel uses words alone."""
        if self.mean is None:
            return None
        vectors = entries.vectors_of(self.openings)
        if (size := vectors.shape[1]) != len(self.mean):
            raise InputError(f"These vectors have {size} dimensions, but the model's have {len(self.mean)}.")
        return unit_rows(vectors - self.mean)

    def training_profiles(self, entries: Entries) -> Profiles:
        """Return the profiles of the kernel's own training entries, reusing its stored rows."""
        reading = entries.read_by(self.reader)
        return Profiles(self.words, self.vectors, reading.mentions, reading.name_parts, in_fixed_batches=True)

    def compare(self, profiles: Profiles) -> Similarities:
        """Return each entry's similarity to all training entries, or to those that the index finds."""
        return profiles.once(self, lambda: self.compare_without(profiles, np.empty(0, int)))

    def compare_without(self, profiles: Profiles, left_out: Ints) -> Similarities:
        """As `compare`, ignoring the `left_out` training entries."""
        if self.index is None:
            values = self.to_training(profiles)
            values[:, left_out] = -1
            return Similarities(values, None)
        found = self.index.search(profiles.words, profiles.vectors, self.vectors, left_out)
        fillers = np.arange(min(len(self), FEWEST_COMPARED + len(left_out)))
        return self._with_some(profiles, found, fillers[~np.isin(fillers, left_out)][:FEWEST_COMPARED])

    def _with_some(self, profiles: Profiles, found: list[Ints], fillers: Ints) -> Similarities:
        lists = [distinct(own) for own in found]
        lists = [own if len(own) >= FEWEST_COMPARED else np.union1d(own, fillers) for own in lists]
        shape = len(lists), max(map(len, lists))
        rows, values = np.full(shape, len(self) - 1), np.full(shape, -1, np.float32)
        words, weights = profiles.words, np.zeros(len(self.terms), np.float32)
        for row, own in enumerate(lists):
            terms, (owners, cells) = slice(*words.indptr[row : row + 2]), row_cells(self.words, own)
            weights[words.indices[terms]] = words.data[terms]
            products = self.words.data[cells] * weights[self.words.indices[cells]]
            weights[words.indices[terms]] = 0
            by_words, by_vectors = np.bincount(owners, products, len(own)).astype(np.float32), None
            if profiles.vectors is not None and self.vectors is not None:
                by_vectors = self.vectors[own] @ profiles.vectors[row]
            rows[row, : len(own)], values[row, : len(own)] = own, self._mix(by_words, by_vectors)
        return Similarities(values, rows)

    @property
    def width(self) -> int:
        """About how many array cells the comparison of one entry takes."""
        return len(self) if self.index is None else MOST_WITHOUT_INDEX

    def to_training(self, profiles: Profiles, end: int | None = None) -> Floats:
        """Return the similarity of each entry to each training entry, or to those before position `end`."""
        place, common, rare = self._by_frequency
        words, dense = profiles.words, np.zeros((len(profiles), common.shape[1] + 1), np.float32)
        dense[pair_rows(words), place[words.indices]] = words.data
        cosines = profiles.multiply(dense[:, :-1], common[:end].T)
        cosines += dense_product(words, rare)[:, :end]
        if profiles.vectors is None or self.vectors is None:
            return self._mix(cosines, None)
        return self._mix(cosines, profiles.multiply(profiles.vectors, self.vectors[:end].T))

    def among(self, rows: Ints) -> Floats:
        """Return the Gram matrix of these training entries."""
        owners, cells = row_cells(self.words, rows)
        terms, weights = self.words.indices[cells], self.words.data[cells]
        # Only terms that several of the entries hold get a column. One of its cells numbers each term.
        one_cell = np.empty(len(self.terms), np.int32)
        one_cell[terms] = np.arange(len(terms))
        terms = one_cell[terms]
        is_shared = np.bincount(terms, minlength=1) > 1
        columns = is_shared.cumsum() * is_shared
        dense = np.zeros((len(rows), columns.max() + 1), np.float32)
        dense[owners, columns[terms]] = weights
        dense[:, 0] = 0
        cosines = dense @ dense.T
        cosines.flat[:: len(rows) + 1] = np.bincount(owners, weights**2, len(rows))
        vectors = None if self.vectors is None else self.vectors[rows]
        return self._mix(cosines, None if vectors is None else vectors @ vectors.T)

    def _mix(self, word_cosines: Floats, vector_cosines: Floats | None) -> Floats:
        """Combine the word and vector cosines into the kernel's value, overwriting both arrays."""
        word_cosines *= word_cosines + 1
        if vector_cosines is None:
            word_cosines /= 2
            return word_cosines
        word_cosines *= (1 - self.vector_share) / 2
        vector_cosines *= VECTOR_SHARPNESS
        vector_cosines += np.float32(np.log(self.vector_share) - VECTOR_SHARPNESS)
        word_cosines += np.exp(vector_cosines, out=vector_cosines)
        return word_cosines

    @cached_property
    def _by_frequency(self) -> tuple[Ints, Floats, csr_array]:
        """Each term's dense column or -1, the common terms as dense columns, and the rare ones as rows."""
        counts = column_counts(self.words)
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


def tfidf(weights: csr_array, terms: Ints, idf: Floats, unseen_idf: float) -> csr_array:
    """Turn rows of hashed terms into normalised TF-IDF rows with a column per known term."""
    return map_row_blocks(lambda block: _tfidf(block, terms, idf, unseen_idf), weights, CACHED_CELLS)


def _tfidf(weights: csr_array, terms: Ints, idf: Floats, unseen_idf: float) -> csr_array:
    columns = np.searchsorted(terms, weights.indices)
    known = columns < len(terms)
    known[known] = terms[columns[known]] == weights.indices[known]
    factors = np.full(weights.nnz, unseen_idf, np.float32)
    factors[known] = idf[columns[known]]
    values, rows = weights.data * factors, pair_rows(weights)
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    indptr = np.append(0, np.cumsum(known))[weights.indptr]
    return compact_csr(values[known], columns[known], indptr, (weights.shape[0], len(terms)))
