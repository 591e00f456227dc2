"""The study's discovery test: counting what a method adds to the curated tags and to their graph."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.methods.registry import get_method
from entitag.metrics.edges import MIN_WEIGHT, cooccurrence
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import Tags, pair_rows, stack
from entitag.scoring.method import Method
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.pipeline import Trainer
from entitag.tagging.thresholds import Thresholds


class Discovery(NamedTuple):
    """Counts of the tags and edges that a threshold adds. They do not say how many are right.

    Attributes:
        threshold: The threshold, on the method's own scale.
        new_tags: The predicted tags that the corpus lacks.
        newly_tagged: The entries without a tag that gain one.
        edges: The pairs of entities that two or more entries carry, with the new tags.
        isolated: The entities without an edge, with the new tags.
        edges_before: The edges of the corpus's own tags.
        isolated_before: The entities without an edge in the corpus's own tags.
    """

    threshold: float
    new_tags: int
    newly_tagged: int
    edges: int
    isolated: int
    edges_before: int
    isolated_before: int


def measure_discovery(
    corpus: Corpus,
    embedder: str | Embedder = "local",
    method: str | Method = "learned",
    threshold: float | None = None,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    language: str = "auto",
    as_published: bool = False,
    random_state: int = 0,
) -> Discovery:
    """Score every entry, the tagged ones out of fold, and count what passes the threshold.

    The default threshold has the best out-of-fold Tag F1. The other arguments are those of `evaluate`.
    """
    chosen = get_method(method, as_published=as_published)
    trainer = Trainer(chosen, calibrate=chosen.gives_probabilities)
    examples, rows = trainer.examples(corpus, embedder, vocabulary, language, random_state)
    fitted = trainer.fit(examples, every_row=True)
    pipeline, names, blocks = fitted.for_untagged, examples.vocabulary.names, [fitted.held_out.scores]
    other_rows = np.setdiff1d(np.arange(len(corpus)), rows)
    if untagged := corpus.select(other_rows):
        blocks.append(pipeline.score(Entries(untagged.texts, examples.entries.embedder, untagged.ids)))
    known = KnownPairs.of(corpus.select([*rows, *other_rows]), names)

    cut = pipeline.thresholds if threshold is None else Thresholds(threshold)
    tags, new = known.tags, known.without_stated(stack(map(cut.tags, blocks), len(names)))
    newly_tagged = np.count_nonzero(np.diff(new.indptr)[np.diff(tags.indptr) == 0])
    return Discovery(
        cut.overall, new.nnz, int(newly_tagged), *_graph_counts(tags + new), *_graph_counts(tags)
    )


def _graph_counts(tags: Tags) -> tuple[int, int]:
    """Count the edges of the tags' graph, and the entities that have no edge."""
    edges = cooccurrence(tags, MIN_WEIGHT)
    return edges.nnz, tags.shape[1] - len(np.union1d(pair_rows(edges), edges.indices))
