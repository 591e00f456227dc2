"""Finding the evidence for suggestions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag.arrays import Floats, row_blocks
from entitag.cores import in_parallel
from entitag.learning.kernel import Kernel
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, best_first
from entitag.scoring.method import Method
from entitag.storable import Shape, model_part
from entitag.tagging.suggestion import Evidence, Kind, Match, SimilarEntry, Suggestion

SIMILAR_ENTRIES = 3
MOST_MATCHES = 20


@model_part("example-index", shares=("entities",))
@dataclass(frozen=True)
class ExampleIndex:
    """The training entries as evidence: their ids and tags, and their likeness to other entries."""

    ids: Annotated[list[str], Shape("examples")]
    by_entity: Annotated[csr_array, Shape("entities", "examples")]
    kernel: Kernel

    @classmethod
    def of(cls, examples: Examples, method: Method) -> "ExampleIndex":
        """The index of these examples, by as much of their vectors as the method uses."""
        ids = list(map(str, examples.entries.ids or range(len(examples))))
        return cls(
            ids, examples.tags.T.tocsr(), Kernel.of(examples, method.uses_vectors, method.embeds_openings)
        )

    def suggestions(self, entries: Entries, pairs: Scores, kind: Kind) -> list[list[Suggestion]]:
        """Each entry's pairs with their evidence, best first. All kinds but `new` are for the examples."""
        evidence = self._evidence(entries, pairs, own_rows=kind != "new")
        entities = self.kernel.reader.vocabulary.entities
        columns, values = pairs.indices.tolist(), pairs.data.tolist()
        return [
            [Suggestion(entities[columns[at]].name, values[at], evidence[at], kind, str(id)) for at in row]
            for id, row in zip(entries.ids or range(len(entries)), best_first(pairs), strict=True)
        ]

    def _evidence(self, entries: Entries, pairs: Scores, own_rows: bool) -> list[Evidence]:
        rows = np.flatnonzero(np.diff(pairs.indptr))
        if not len(rows):
            return []
        profiles = self.kernel.profiles(entries)

        def for_block(block: slice) -> list[Evidence]:
            batch, found = rows[block], list[Evidence]()
            likeness = self.kernel.to_training(profiles[batch])
            if own_rows:
                likeness[np.arange(len(batch)), batch] = 0
            for row, to_training in zip(batch.tolist(), likeness, strict=True):
                entities = pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]].tolist()
                found += self._for_entry(entries.texts[row], entities, to_training)
            return found

        blocks = row_blocks(len(rows), len(self.ids))
        return list(chain.from_iterable(in_parallel(for_block, blocks, "Finding evidence")))

    def _for_entry(self, text: str, entities: list[int], likeness: Floats) -> Iterator[Evidence]:
        matches = self.kernel.reader.matcher.find(text)
        for entity in entities:
            named = [Match(text[start:end], start, end) for column, start, end in matches if column == entity]
            yield Evidence(tuple(named[:MOST_MATCHES]), tuple(self._most_similar(entity, likeness)))

    def _most_similar(self, entity: int, likeness: Floats) -> Iterator[SimilarEntry]:
        carriers = self.by_entity.indices[self.by_entity.indptr[entity] : self.by_entity.indptr[entity + 1]]
        values = likeness[carriers].round(3)  # so that the order does not hang on rounding errors
        for _ in range(min(SIMILAR_ENTRIES, len(carriers))):
            if values[best := values.argmax()] > 0:
                yield SimilarEntry(self.ids[carriers[best]], round(float(values[best]), 3))
            values[best] = 0
