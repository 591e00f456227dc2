"""How much does a threshold add to the curated tags and their graph?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.metrics.edges import MIN_WEIGHT, cooccurrence
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import Tags, is_tag, keep, pair_rows, stack, tag_matrix
from entitag.scoring.method import Method
from entitag.study.training import train
from entitag.tagging.thresholds import Thresholds


class Discovery(NamedTuple):
    """What a threshold adds. More is not better: these are counts, not hits.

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
    language: str = "english",
    as_published: bool = False,
    random_state: int = 0,
) -> Discovery:
    """Score every entry, the tagged ones out of fold, and count what passes the threshold.

    The default threshold has the best out-of-fold Tag F1. The other arguments are those of `evaluate`.
    """
    trained = train(
        corpus,
        embedder,
        method,
        vocabulary=vocabulary,
        language=language,
        as_published=as_published,
        random_state=random_state,
        every_row=True,
    )
    names, blocks = trained.examples.vocabulary.names, [trained.held_out]
    other_rows = np.setdiff1d(np.arange(len(corpus)), trained.rows)
    if untagged := corpus.select(other_rows):
        entries = Entries(untagged.texts, trained.examples.entries.embedder, untagged.ids)
        blocks.append(trained.method.score(entries))
    in_order = corpus.select([*trained.rows, *other_rows])
    tags, rejected = (
        tag_matrix(lists or [[]] * len(corpus), names) for lists in (in_order.tags, in_order.rejected)
    )

    cut = Thresholds(trained.threshold if threshold is None else threshold)
    predicted = stack(map(cut.tags, blocks), len(names))
    new = keep(predicted, ~is_tag(predicted, tags + rejected))
    newly_tagged = np.count_nonzero(np.diff(new.indptr)[len(trained.rows) :])
    return Discovery(
        cut.overall, new.nnz, int(newly_tagged), *_graph_counts(tags + new), *_graph_counts(tags)
    )


def _graph_counts(tags: Tags) -> tuple[int, int]:
    edges = cooccurrence(tags, MIN_WEIGHT)
    return edges.nnz, tags.shape[1] - len(np.union1d(pair_rows(edges), edges.indices))
