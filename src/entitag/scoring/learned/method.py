"""The default method."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone

from entitag.arrays import Ints, row_blocks
from entitag.cores import in_parallel, one_blas_thread
from entitag.corpus.vocabulary import Vocabulary
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.learned.candidates import Candidates, propose
from entitag.scoring.learned.habits import Habits
from entitag.scoring.learned.judge import NETWORKS, Judge
from entitag.scoring.learned.names import Names, name_texts
from entitag.scoring.learned.ridge import fit_ridge
from entitag.scoring.likeness import Likeness
from entitag.scoring.matrix import Scores, from_pairs, is_tag, keep, pair_rows, stack
from entitag.scoring.method import HeldOut, Method
from entitag.storable import storable

BLOCKS = 10
#: The networks learn from at most about this many held-out entries.
ENOUGH_ENTRIES = 12_000
LEAST_WIDTH = 4000  # about the cells that an entry's candidates and their features take


@storable("learned")
class Learned(Method):
    """Weighs name matches, kernel ridge and embeddings with small networks that all entities share.

    Sharing is why rare and unseen entities work. The networks learn from held-out features, for which every
    statistic is worked out again without the entry's block.

    Args:
        embeds_openings: Let the `local` embedder take only about the first 100 words of each entry, which
            shortens a first run. Names and words are read from the whole entry either way.
    """

    name = "learned"
    gives_probabilities = True

    def __init__(self, embeds_openings: bool = True) -> None:
        self.embeds_openings = embeds_openings

    def fit(self, examples: Examples) -> Self:
        self.fit_held_out(examples)
        return self

    @one_blas_thread()
    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        examples.check_enough()
        targets = self._targets(examples)
        blocks = examples.blocks(max(BLOCKS, 2 * NETWORKS * len(examples) // ENOUGH_ENTRIES))
        if not every_row:
            blocks = blocks[: len(blocks) * ENOUGH_ENTRIES // len(examples)]
        self.likeness_ = Likeness(examples, openings=self.embeds_openings)
        training = self.likeness_.profiles(examples.entries)
        self.names_ = Names(self.likeness_.reader, training, examples.entries.embedder)
        self.habits_ = Habits(training, targets)
        self.ridge_ = fit_ridge(self.likeness_, training, targets[:, self.habits_.tagged], blocks)

        def hold_out(block: Ints) -> Candidates:
            others = np.delete(np.arange(len(training)), block)
            habits, found = Habits(training[others], targets[others]), []
            for batch in self._batches(len(block)):
                profiles = training[block[batch]]
                ridge = self.ridge_.held_out(block[batch], profiles, block)
                found.append(propose(profiles, ridge, self.habits_.tagged, habits, self.names_))
            return Candidates.join(found)

        candidates = Candidates.join(in_parallel(hold_out, blocks, "Holding out"))
        self.judge_ = Judge(self.names_.vectors)
        probabilities = self.judge_.fit(candidates, blocks, examples, targets)
        rows = np.concatenate(blocks)
        return HeldOut(np.sort(rows), probabilities[np.argsort(rows)])

    def score(self, entries: Entries) -> Scores:
        profiles = self.likeness_.profiles(entries)

        def score_batch(rows: slice) -> Scores:
            batch = profiles[rows]
            ridge = self.ridge_.predict(batch)
            return self.judge_(propose(batch, ridge, self.habits_.tagged, self.habits_, self.names_))

        return stack(
            in_parallel(score_batch, self._batches(len(entries)), "Scoring"), len(self.habits_.rates)
        )

    def entity_texts(self, vocabulary: Vocabulary) -> list[str]:
        return name_texts(vocabulary)

    def _batches(self, n_entries: int) -> list[slice]:
        return row_blocks(n_entries, max(len(self.likeness_), len(self.habits_.rates), LEAST_WIDTH))

    def _targets(self, examples: Examples) -> csr_array:
        """The tags as numbers. Where review left an entry's other tags open, their probabilities stand in."""
        tags, partial = examples.tags.astype(np.float32), np.flatnonzero(~examples.complete)
        if not len(partial):
            return tags
        curated = examples.select(np.flatnonzero(examples.complete))
        likely = clone(self).fit(curated).score(examples.entries.select(partial))
        likely = keep(likely, (likely.data > 0.05) & ~is_tag(likely, examples.rejected[partial]))
        return tags.maximum(from_pairs(partial[pair_rows(likely)], likely.indices, likely.data, tags.shape))
