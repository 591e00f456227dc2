"""A table of suggestions as flat lists and arrays, which the cache writes and reads quickly.

Fits with a judge are not cached, so there is no column for ratings.
"""

from typing import Any

import numpy as np

from entitag._util.garbage import no_garbage_collection
from entitag.corpus.corpus import Corpus
from entitag.storage.archive import in_runs
from entitag.tagging.suggestion import (
    EntrySuggestions,
    Evidence,
    Match,
    SimilarEntry,
    Suggestion,
    SuggestionTable,
)


def to_columns(table: SuggestionTable) -> dict[str, Any]:
    """All of a table except its entries' texts and tags."""
    suggestions = [suggestion for found in table for suggestion in found]
    matches = [match for s in suggestions for match in s.evidence.matches]
    similar = [entry for s in suggestions for entry in s.evidence.similar]
    return {
        "on_topic": np.array([found.on_topic for found in table]),
        "n_suggestions": [len(found) for found in table],
        **{name: [getattr(s, name) for s in suggestions] for name in ("entity", "kind", "id", "notation")},
        "probability": np.array([s.probability for s in suggestions]),
        "n_matches": [len(s.evidence.matches) for s in suggestions],
        **{f"match_{name}": [getattr(match, name) for match in matches] for name in Match._fields},
        "n_similar": [len(s.evidence.similar) for s in suggestions],
        "similar_id": [entry.id for entry in similar],
        "similarity": np.array([entry.similarity for entry in similar]),
    }


@no_garbage_collection()
def from_columns(columns: dict[str, Any], corpus: Corpus) -> SuggestionTable:
    """The table that `to_columns` was given, which was for this corpus."""
    matches = list(map(Match, *(columns[f"match_{name}"] for name in Match._fields), strict=True))
    similar = list(map(SimilarEntry, columns["similar_id"], columns["similarity"].tolist(), strict=True))
    evidence = map(
        Evidence,
        map(tuple, in_runs(matches, columns["n_matches"])),
        map(tuple, in_runs(similar, columns["n_similar"])),
        strict=True,
    )
    details = (columns[name] for name in ("kind", "id", "notation"))
    suggestions = list(
        map(Suggestion, columns["entity"], columns["probability"].tolist(), evidence, *details, strict=True)
    )
    by_entry = in_runs(suggestions, columns["n_suggestions"])
    return SuggestionTable(
        map(EntrySuggestions, by_entry, columns["on_topic"].tolist(), corpus.texts, corpus.tags, strict=True)
    )
