"""The default method, `Learned`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone

from entitag._util.arrays import Ints, row_blocks
from entitag._util.cores import in_parallel, one_blas_thread
from entitag.algorithms.cooccurrence import context_features
from entitag.algorithms.kernel import Kernel, Profiles
from entitag.corpus.vocabulary import Vocabulary
from entitag.methods.learned.candidates import Candidates
from entitag.methods.learned.features import (
    FOR_A_MIX,
    FOR_MANY_ENTITIES,
    HIERARCHY,
    NEIGHBOURS,
    RETIRED,
    pair_features,
)
from entitag.methods.learned.hierarchy import Hierarchy
from entitag.methods.learned.label_statistics import LabelStatistics
from entitag.methods.learned.name_index import NameIndex
from entitag.methods.learned.prior import SAMPLE_ENTRIES, Prior, prior_weight
from entitag.methods.learned.ridge import ExactRidge, LocalRidge, Regression, fit_ridge
from entitag.methods.learned.stacking import N_NETWORKS, CandidateFeatures, StackedClassifier
from entitag.scoring.entries import Entries, Examples, UntaggedSample
from entitag.scoring.matrix import Scores, from_pairs, keep, pair_rows, scale_rows, stack
from entitag.scoring.method import MOST_HELD_OUT, HeldOut, Method
from entitag.storable import model_part

BLOCKS = 10  # so held-out features come from nine tenths of what new entries' features come from
MOST_BLOCKS = 30  # tags are counted again for each block
MANY_ENTITIES = 1000  # from this many tagged entities on, the features FOR_MANY_ENTITIES are used
LEAST_WIDTH = 3000  # about how many array cells an entry's candidates and their features take
NAMES_PER_CELL = 4  # each batch reads all names' vectors, so with many names it may be this much larger
LEAST_SOFT_TARGET = 0.05  # a less likely unknown pair counts as no tag, which keeps the targets sparse
ON_TOPIC_AFTER_REJECTION = 0.5  # the chance that an entry with only rejections is about anything


@model_part("learned", shares=("entities",))
class Learned(Method):
    """Weighs name matches, kernel ridge and embeddings with small networks that all entities share.

    Because the networks are shared, they also score rare and unseen entities. They learn from held-out
    features, for which every statistic is computed again without the entry's block. With few tagged entries
    or none, a prior that was learned from other collections stands in.

    Args:
        embeds_openings: Let the `local` embedder take only about the first 100 words of each entry, which
            shortens a first run. Names and words are read from the whole entry either way.
    """

    name = "learned"
    gives_probabilities = True
    needs_tags = False

    embeds_openings: bool
    kernel_: Kernel
    names_: NameIndex
    statistics_: LabelStatistics
    ridge_: ExactRidge | LocalRidge | None
    classifier_: StackedClassifier | None
    prior_: Prior | None

    def __init__(self, embeds_openings: bool = True) -> None:
        self.embeds_openings = embeds_openings

    def fit(self, examples: Examples) -> Self:
        self.fit_held_out(examples)
        return self

    @one_blas_thread()
    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        self.kernel_ = Kernel.of(examples, openings=self.embeds_openings)
        training = self.kernel_.training_profiles(examples.entries)
        self.names_ = NameIndex.fit(examples, self.kernel_)
        self.ridge_ = self.classifier_ = None
        self.statistics_ = LabelStatistics.fit(examples, training[:0], examples.tags[:0].astype(np.float32))
        self.prior_ = self._prior(examples)
        if not examples.has_two_texts:  # none can be held out
            return HeldOut(np.arange(len(examples)), self.score(examples.entries))

        targets, blocks = self._targets(examples), _blocks(examples, every_row)
        self.statistics_ = LabelStatistics.fit(examples, training, targets)
        self.ridge_, held_out_ridge = fit_ridge(
            self.kernel_, training, targets, self.statistics_.tagged, blocks
        )
        features, reader = self._features(), examples.reader

        def hold_out(block: Ints, statistics: LabelStatistics) -> CandidateFeatures:
            regress, candidate_features = held_out_ridge(block), []
            known_entities = examples.is_listed | (statistics.n_tags > 0)
            for batch in self._batches(len(block)):
                profiles = training[block[batch]]
                regression = regress(block[batch], profiles)
                candidates = Candidates(profiles, regression, statistics, self.names_, reader, known_entities)
                candidate_features.append(CandidateFeatures.of(candidates, features, self.prior_))
            return CandidateFeatures.join(candidate_features)

        def hold_out_together(group: Sequence[Ints]) -> list[CandidateFeatures]:
            statistics = LabelStatistics.fit(examples, training, targets, np.concatenate(group))
            return in_parallel(lambda block: hold_out(block, statistics), group, "Holding out")

        # The statistics take a pass over all examples, so small blocks share those counted without them all.
        per_group = max(1, len(examples) // (BLOCKS * max(map(len, blocks))))
        groups = list(batched(blocks, per_group, strict=False))
        candidate_features = list(chain.from_iterable(in_parallel(hold_out_together, groups, "Holding out")))
        self.classifier_, probabilities = StackedClassifier.fit(
            candidate_features, blocks, examples, targets, features, self.names_.vectors
        )
        rows = np.concatenate(blocks)
        return HeldOut(np.sort(rows), probabilities[np.argsort(rows)])

    def score(self, entries: Entries) -> Scores:
        if not len(entries):
            return stack([], len(self.statistics_.n_tags))
        profiles = self.kernel_.profiles(entries)

        def score_batch(rows: slice) -> Scores:
            candidates = self._candidates(profiles[rows])
            if self.classifier_ is not None:
                return self.classifier_(candidates, self.prior_)
            assert self.prior_ is not None
            return candidates.as_scores(self.prior_(candidates))

        return stack(
            in_parallel(score_batch, self._batches(len(entries)), "Scoring"), len(self.statistics_.n_tags)
        )

    def entity_texts(self, vocabulary: Vocabulary) -> list[str]:
        return vocabulary.cards

    def _batches(self, n_entries: int) -> list[slice]:
        return row_blocks(
            n_entries,
            max(
                self.kernel_.width,
                len(self.statistics_.tagged),
                len(self.statistics_.n_tags) // NAMES_PER_CELL,
                LEAST_WIDTH,
            ),
        )

    def _candidates(self, profiles: Profiles) -> Candidates:
        if self.ridge_ is None:
            regression = Regression(np.zeros((len(profiles), 0), np.float32), self.statistics_.tagged)
        else:
            regression = self.ridge_.predict(profiles, self.statistics_.tagged)
        return Candidates(profiles, regression, self.statistics_, self.names_, self.kernel_.reader)

    def _prior(self, examples: Examples) -> Prior | None:
        if not (weight := prior_weight(examples) if examples.has_two_texts else 1.0):
            return None
        entries = max(examples.collection, key=len)
        sample = self.kernel_.profiles(
            entries.select(np.arange(0, len(entries), 1 + len(entries) // SAMPLE_ENTRIES))
        )
        batches = (self._candidates(sample[rows]) for rows in self._batches(len(sample)))
        return Prior.fit(batches, self.names_.vectors is not None, weight)

    def _features(self) -> list[str]:
        unused = set(RETIRED)
        if isinstance(self.ridge_, ExactRidge):
            unused.add(NEIGHBOURS)
        if Hierarchy.of(self.kernel_.reader.vocabulary).is_flat:
            unused.add(HIERARCHY)
        if len(self.statistics_.tagged) < MANY_ENTITIES:
            unused |= FOR_MANY_ENTITIES
        elif self.kernel_.reader.is_mixed:
            unused -= FOR_A_MIX
        return pair_features.names(without=unused) + context_features.names(without=unused)

    def _targets(self, examples: Examples) -> csr_array:
        """Return the tags as numbers, with predicted probabilities for the pairs that review left open."""
        tags, partial = examples.tags.astype(np.float32), np.flatnonzero(~examples.complete)
        if not len(partial):
            return tags
        entries, known = examples.entries.select(partial), examples.known[partial]
        complete = examples.select(np.flatnonzero(examples.complete))
        if complete.untagged is None:  # the partly reviewed entries can show how names are used
            complete = replace(complete, untagged=UntaggedSample(entries, partial, len(partial)))
        likely = clone(self).fit(complete).score(entries)
        likely = scale_rows(likely, np.where(np.diff(known.tags.indptr), 1, ON_TOPIC_AFTER_REJECTION))
        likely = known.without_rejected(keep(likely, likely.data > LEAST_SOFT_TARGET)).astype(np.float32)
        return tags.maximum(from_pairs(partial[pair_rows(likely)], likely.indices, likely.data, tags.shape))


def _blocks(examples: Examples, every_row: bool) -> list[Ints]:
    """Return the blocks to hold out. Of a large corpus only some are taken, at least two per network."""
    n_blocks = max(BLOCKS, 2 * N_NETWORKS * len(examples) // MOST_HELD_OUT)
    blocks = examples.blocks(min(n_blocks, MOST_BLOCKS) if every_row else n_blocks)
    return blocks if every_row else blocks[: len(blocks) * MOST_HELD_OUT // len(examples)]
