"""Finding the evidence for suggestions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, row_blocks
from entitag._util.cores import in_parallel
from entitag.algorithms.kernel import FEW_ENTRIES, Kernel
from entitag.corpus.vocabulary import Vocabulary
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, best_first
from entitag.scoring.method import Method
from entitag.storable import Shape, model_part
from entitag.tagging.suggestion import Evidence, Kind, Match, SimilarEntry, Suggestion
from entitag.words.mentions import matched_words

SIMILAR_ENTRIES = 3
MOST_MATCHES = 20


@model_part("example-index", shares=("entities",))
@dataclass(frozen=True)
class ExampleIndex:
    """Finds the training entries that have an entity and are most similar to a given entry."""

    ids: Annotated[list[str], Shape("examples")]
    by_entity: Annotated[csr_array, Shape("entities", "examples")]
    kernel: Kernel

    @classmethod
    def of(cls, examples: Examples, method: Method) -> ExampleIndex:
        """Index the examples. Their vectors are compared only if the method uses vectors."""
        ids = list(map(str, examples.entries.ids or range(len(examples))))
        return cls(
            ids, examples.tags.T.tocsr(), Kernel.of(examples, method.uses_vectors, method.embeds_openings)
        )

    def suggestions(
        self,
        entries: Entries,
        pairs: Scores,
        kind: Kind,
        vocabulary: Vocabulary,
        ratings: Floats | None = None,
    ) -> list[list[Suggestion]]:
        """Turn each entry's scored pairs into suggestions with evidence, best first.

        For any kind but `new`, the entries must be the examples, and none is cited as its own evidence.
        `ratings` are a judge's for the pairs, with NaN where it gave none.
        """
        evidence = self._evidence(entries, pairs, own_rows=kind != "new")
        if ratings is not None:
            for at in np.flatnonzero(~np.isnan(ratings)).tolist():
                evidence[at] = replace(evidence[at], rating=float(ratings[at]))
        entities = vocabulary.entities
        columns, values = pairs.indices.tolist(), pairs.data.tolist()

        def suggestion(at: int, id: object) -> Suggestion:
            entity = entities[columns[at]]
            return Suggestion(entity.name, values[at], evidence[at], kind, str(id), entity.notation)

        return [
            [suggestion(at, id) for at in row]
            for id, row in zip(entries.ids or range(len(entries)), best_first(pairs), strict=True)
        ]

    def _evidence(self, entries: Entries, pairs: Scores, own_rows: bool) -> list[Evidence]:
        # Scoring keeps the similarities of a small batch, and they are reused only for the whole batch.
        rows = (
            np.arange(len(entries)) if len(entries) <= FEW_ENTRIES else np.flatnonzero(np.diff(pairs.indptr))
        )
        if not pairs.nnz:
            return []
        profiles, matches = self.kernel.profiles(entries), entries.read_by(self.kernel.reader).matches

        def for_block(block: slice) -> list[Evidence]:
            batch, found = rows[block], list[Evidence]()
            similarity, compared = self.kernel.compare(
                profiles if len(batch) == len(entries) else profiles[batch]
            )
            for at, row in enumerate(batch.tolist()):
                entities = pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]].tolist()
                named = self._matches(entries.texts[row], matched_words(matches, row), entities)
                for entity in entities:
                    carriers, values = self._carriers(
                        entity, similarity[at], None if compared is None else compared[at]
                    )
                    similar = self._most_similar(carriers, values * (carriers != row) if own_rows else values)
                    found.append(Evidence(tuple(named[entity][:MOST_MATCHES]), tuple(similar)))
            return found

        blocks = row_blocks(len(rows), self.kernel.width)
        return list(chain.from_iterable(in_parallel(for_block, blocks, "Finding evidence")))

    def _carriers(self, entity: int, similarity: Floats, compared: Ints | None) -> tuple[Ints, Floats]:
        """Return the compared training entries that have the entity, and their similarities."""
        carriers = self.by_entity.indices[self.by_entity.indptr[entity] : self.by_entity.indptr[entity + 1]]
        if compared is None or not len(carriers):
            return carriers, similarity[carriers]
        carries = (
            carriers.take(carriers.searchsorted(compared.astype(carriers.dtype)), mode="clip") == compared
        )
        return compared[carries], similarity[carries]

    def _most_similar(self, carriers: Ints, similarity: Floats) -> Iterator[SimilarEntry]:
        values = similarity.round(3)  # so that the order does not hang on rounding errors
        for _ in range(min(SIMILAR_ENTRIES, len(carriers))):
            if (value := values.item(best := values.argmax())) > 0:
                yield SimilarEntry(self.ids[carriers[best]], round(value, 3))
            values[best] = 0

    def _matches(self, text: str, matched: list[list[int]], entities: list[int]) -> dict[int, list[Match]]:
        named: dict[int, list[Match]] = {entity: [] for entity in entities}
        wanted = [match for match in matched if match[0] in named]
        if not wanted:
            return named
        spans = self.kernel.reader.for_text(text).rules.spans(text, max(end for *_, end in wanted))
        for entity, first, end in wanted:
            start, stop = spans[first][0], spans[end - 1][1]
            named[entity].append(Match(text[start:stop], start, stop))
        return named
