"""The matrix form of `entitag.corpus.known`: which pairs of an entry and an entity are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from entitag._util.arrays import Bools, Ints
from entitag.corpus.corpus import Corpus
from entitag.scoring.matrix import Scores, Tags, is_tag, keep, pair_rows, tag_matrix


@dataclass(frozen=True)
class KnownPairs:
    """Whether each pair of an entry and an entity is a yes, a no or unknown. Indexing selects entries.

    Attributes:
        tags: The pairs that are a yes.
        complete: For each entry, whether all its other pairs are a no.
        rejected: The pairs that are a no even where the entry is not complete.
        audited: For each entry, whether it was completed in an audit.
    """

    tags: Tags
    complete: Bools
    rejected: Tags
    audited: Bools

    @classmethod
    def of(cls, corpus: Corpus, names: Sequence[str]) -> KnownPairs:
        """Collect a corpus's tags and rejections, with a column for each of these entities."""
        known, entities = corpus.known(), set(names)
        return cls(
            tag_matrix((entry.tags for entry in known), names),
            np.array([entry.is_complete(entities) for entry in known], bool),
            tag_matrix((entry.rejected for entry in known), names),
            np.array([entry.audited for entry in known], bool),
        )

    def __getitem__(self, rows: Ints | Bools) -> KnownPairs:
        return KnownPairs(self.tags[rows], self.complete[rows], self.rejected[rows], self.audited[rows])

    @property
    def stated(self) -> Tags:
        """The pairs that someone decided one by one: the tags and the rejections."""
        return self.tags + self.rejected

    def is_yes(self, pairs: Scores) -> Bools:
        """Whether each stored pair is a tag."""
        return is_tag(pairs, self.tags)

    def is_known(self, pairs: Scores) -> Bools:
        """Whether each stored pair is a yes or a no."""
        return self.complete[pair_rows(pairs)] | is_tag(pairs, self.stated)

    def known_among(self, entities: Ints) -> Bools:
        """Return whether each pair is a yes or a no, as a dense array of all entries by these entities."""
        return self.complete[:, None] | self.stated[:, entities].toarray()

    def is_no(self, pairs: Scores) -> Bools:
        """Whether each stored pair is known to be no tag."""
        return self.is_known(pairs) & ~self.is_yes(pairs)

    def without_stated(self, pairs: Scores) -> Scores:
        """The pairs that are neither tags nor rejected."""
        return keep(pairs, ~is_tag(pairs, self.stated))

    def without_rejected(self, pairs: Scores) -> Scores:
        """The pairs that were not rejected."""
        return keep(pairs, ~is_tag(pairs, self.rejected))

    @property
    def is_measurable(self) -> Bools:
        """Whether precision and recall can be measured on each entry, which is so if it is complete.

        If no complete entry has a tag, all entries count, and the precision that they show is a lower bound.
        """
        return self.complete if self.tags[self.complete].nnz else np.ones(len(self.complete), bool)

    def measurable(self, scores: Scores) -> tuple[Scores, Tags]:
        """Return the scores and the tags of the entries that `is_measurable` selects."""
        rows = self.is_measurable
        return scores[rows], self.tags[rows]
