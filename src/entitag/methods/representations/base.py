"""What every representation shares: a model per entity, fitted on the vectors of its entries."""

from functools import cache
from typing import Annotated, Any, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from entitag._util.arrays import Floats, Ints, row_blocks, unit_rows
from entitag._util.cores import one_blas_thread
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, from_dense, stack
from entitag.scoring.method import Method
from entitag.storable import Shape

_thread_pools = cache(ThreadpoolController)


class EntityRepresentation(Method):
    """Represents each entity by the vectors of the entries that carry it.

    In this base class, an entity is the mean of its vectors and a score is a cosine. For a representation of
    your own, override `fit_entity` and `score_entity`. Scores must be comparable across entities, since one
    threshold serves them all. An entity without a tagged entry is not scored.

    Example:
        ```python
        class NearestEntry(entitag.EntityRepresentation):
            def fit_entity(self, vectors):
                return vectors

            def score_entity(self, model, vectors):
                return (vectors @ model.T).max(axis=1)
        ```
    """

    needs_vectors = True
    #: The seed for whatever is random in fitting; `fit` sets it.
    random_state_: int = 0
    n_entities_: Annotated[int, Shape("entities")]
    columns_: Annotated[Ints, Shape("tagged entities", below="entities")]

    def fit_entity(self, vectors: Floats) -> Any:
        """Fit and return one entity's model, from its entries' vectors: one or more rows of length 1."""
        return unit_rows(vectors.mean(axis=0))

    def score_entity(self, model: Any, vectors: Floats) -> Floats:
        """Score each vector under one entity's model. A higher score means a likelier tag."""
        return vectors @ model

    def fit_entities(self, vectors: Floats, members: dict[str, Ints]) -> None:
        """Fit every entity, given its rows of the vectors. Override this for models that share something."""
        self.models_ = [self.fit_entity(vectors[rows]) for rows in members.values()]

    def score_entities(self, vectors: Floats) -> Floats:
        """Return scores with a row per vector and a column per fitted entity."""
        return np.array([self.score_entity(model, vectors) for model in self.models_]).T

    def fit(self, examples: Examples) -> Self:
        by_entity, names = examples.tags.tocsc(), examples.vocabulary.names
        rows = np.split(by_entity.indices, by_entity.indptr[1:-1])
        self.n_entities_, self.random_state_ = len(names), examples.random_state
        self.columns_ = np.flatnonzero(np.diff(by_entity.indptr))
        vectors = _training_vectors(examples.entries)
        # On a busy machine, threads make the thousands of tiny fits many times slower.
        with one_blas_thread(), _thread_pools().limit(limits=1, user_api="openmp"):
            self.fit_entities(vectors, {names[column]: rows[column] for column in self.columns_})
        return self

    def score(self, entries: Entries) -> Scores:
        blocks = (entries.vectors[rows] for rows in row_blocks(len(entries), len(self.columns_)))
        dense = (np.ascontiguousarray(self.score_entities(block), np.float32) for block in blocks)
        return stack(
            (from_dense(block, self.columns_, self.n_entities_) for block in dense), self.n_entities_
        )


class DensityRepresentation(EntityRepresentation):
    """A representation that scores by a density. As published, its thresholds are score percentiles."""

    as_published: bool

    def cuts(self, scores: Scores) -> Floats | None:
        return np.percentile(scores.data, np.arange(5, 100, 5)) if self.as_published else None


def _training_vectors(entries: Entries) -> Floats:
    """Return the vectors to fit on: for a fine-tuned embedder the final ones, not the held-out ones."""
    embedder = entries.embedder
    if embedder is not None and embedder.count_seen(entries.texts):
        return entries.feature("own vectors", lambda whole: embedder.embed(whole.texts))
    return entries.vectors
