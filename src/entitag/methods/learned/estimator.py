"""The default method."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone

from entitag.arrays import Ints, row_blocks
from entitag.cores import in_parallel, one_blas_thread
from entitag.corpus.vocabulary import Vocabulary
from entitag.learning.cooccurrence import context_features
from entitag.learning.kernel import Kernel
from entitag.methods.learned.candidates import Candidates
from entitag.methods.learned.features import NEIGHBOURS, RETIRED, pair_features
from entitag.methods.learned.label_statistics import LabelStatistics
from entitag.methods.learned.name_index import NameIndex
from entitag.methods.learned.ridge import ExactRidge, LocalRidge, fit_ridge
from entitag.methods.learned.stacking import N_NETWORKS, Described, StackedClassifier
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, from_pairs, keep, pair_rows, scale_rows, stack
from entitag.scoring.method import HeldOut, Method
from entitag.storable import model_part
from entitag.words.mentions import unpack_mentions

BLOCKS = 10  # so held-out features come from nine tenths of what new entries' features come from
ENOUGH_ENTRIES = 12_000  # held-out ones, for networks of a few thousand weights
LEAST_WIDTH = 4000  # about the cells that an entry's candidates and their features take
LEAST_STAND_IN = 0.05  # a less likely unknown pair counts as no tag, which keeps the targets sparse
NAMED_STAND_IN = 0.5  # an unknown pair whose entity is named, while no entry is complete: as likely as not
ON_TOPIC_AFTER_REJECTION = 0.5  # likewise, that an entry with only rejections is about anything


@model_part("learned", shares=("entities",))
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

    embeds_openings: bool
    kernel_: Kernel
    names_: NameIndex
    statistics_: LabelStatistics
    ridge_: ExactRidge | LocalRidge
    classifier_: StackedClassifier

    def __init__(self, embeds_openings: bool = True) -> None:
        self.embeds_openings = embeds_openings

    def fit(self, examples: Examples) -> Self:
        self.fit_held_out(examples)
        return self

    @one_blas_thread()
    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        examples.check_enough()
        targets, blocks = self._targets(examples), _blocks(examples, every_row)
        self.kernel_ = Kernel.of(examples, openings=self.embeds_openings)
        training = self.kernel_.training_profiles(examples.entries)
        self.names_ = NameIndex.fit(self.kernel_.reader, training, examples.entries.embedder)
        self.statistics_ = LabelStatistics.fit(examples, training, targets)
        self.ridge_, held_out_ridge = fit_ridge(
            self.kernel_, training, targets, self.statistics_.tagged, blocks
        )
        unused = RETIRED | {NEIGHBOURS} if isinstance(self.ridge_, ExactRidge) else RETIRED
        features = pair_features.names(without=unused) + context_features.names(without=unused)

        def hold_out(block: Ints) -> Described:
            others = np.delete(np.arange(len(training)), block)
            statistics, described = LabelStatistics.fit(examples, training[others], targets[others]), []
            known_entities = examples.is_listed | (statistics.n_tags > 0)
            for batch in self._batches(len(block)):
                profiles = training[block[batch]]
                regression = held_out_ridge(block[batch], profiles, block)
                described.append(
                    Described.of(
                        Candidates(profiles, regression, statistics, self.names_, known_entities), features
                    )
                )
            return Described.join(described)

        candidates = Described.join(in_parallel(hold_out, blocks, "Holding out"))
        self.classifier_, probabilities = StackedClassifier.fit(
            candidates, blocks, examples, targets, features, self.names_.vectors
        )
        rows = np.concatenate(blocks)
        return HeldOut(np.sort(rows), probabilities[np.argsort(rows)])

    def score(self, entries: Entries) -> Scores:
        profiles = self.kernel_.profiles(entries)

        def score_batch(rows: slice) -> Scores:
            batch = profiles[rows]
            regression = self.ridge_.predict(batch, self.statistics_.tagged)
            return self.classifier_(Candidates(batch, regression, self.statistics_, self.names_))

        batches = in_parallel(score_batch, self._batches(len(entries)), "Scoring")
        return stack(batches, len(self.statistics_.n_tags))

    def entity_texts(self, vocabulary: Vocabulary) -> list[str]:
        return vocabulary.cards

    def _batches(self, n_entries: int) -> list[slice]:
        return row_blocks(n_entries, max(len(self.kernel_), len(self.statistics_.n_tags), LEAST_WIDTH))

    def _targets(self, examples: Examples) -> csr_array:
        """The tags as numbers. Where review left an entry's other tags open, their probabilities stand in."""
        tags, partial = examples.tags.astype(np.float32), np.flatnonzero(~examples.complete)
        if not len(partial):
            return tags
        entries, known = examples.entries.select(partial), examples.known[partial]
        complete = examples.select(np.flatnonzero(examples.complete))
        if complete.tags.nnz and complete.has_two_texts:
            likely = clone(self).fit(complete).score(entries)
        else:
            rows, columns, _ = unpack_mentions(entries.read_by(examples.reader).mentions)
            likely = from_pairs(rows, columns, np.full(len(rows), NAMED_STAND_IN), known.tags.shape)
        likely = scale_rows(likely, np.where(np.diff(known.tags.indptr), 1, ON_TOPIC_AFTER_REJECTION))
        likely = known.without_rejected(keep(likely, likely.data > LEAST_STAND_IN)).astype(np.float32)
        return tags.maximum(from_pairs(partial[pair_rows(likely)], likely.indices, likely.data, tags.shape))


def _blocks(examples: Examples, every_row: bool) -> list[Ints]:
    """The blocks to hold out. Of a large corpus only enough are taken, but two for each network at least."""
    blocks = examples.blocks(max(BLOCKS, 2 * N_NETWORKS * len(examples) // ENOUGH_ENTRIES))
    return blocks if every_row else blocks[: len(blocks) * ENOUGH_ENTRIES // len(examples)]
