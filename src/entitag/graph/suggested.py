"""The suggested tags that a graph is built from, as a list for each entry or as a data frame."""

from collections.abc import Iterable, Sequence
from typing import Any

from entitag.corpus.cells import cell_text, column_key, listed_names
from entitag.corpus.corpus import Corpus
from entitag.corpus.formats.frames import frame_records
from entitag.errors import InputError
from entitag.tagging.suggestion import Suggestion

Suggested = Sequence[Iterable[Suggestion | str]] | Any  # or a data frame


def suggested_names(corpus: Corpus, suggestions: Suggested | None) -> list[list[str]]:
    """Each entry's suggested entities, without those that are doubtful or were rejected."""
    if suggestions is None:
        suggestions = [[]] * len(corpus)
    elif hasattr(suggestions, "columns"):
        suggestions = _by_entry(corpus, suggestions)
    if len(suggestions) != len(corpus) or any(isinstance(entry, str) for entry in suggestions):
        raise InputError(f"The graph needs a list of suggestions for each of the {len(corpus):,} entries.")
    names = (
        [s if isinstance(s, str) else s.entity for s in entry if getattr(s, "kind", "") != "doubtful"]
        for entry in suggestions
    )
    pairs = zip(names, corpus.known(), strict=True)
    return [[name for name in entry if name not in known.rejected] for entry, known in pairs]


def _by_entry(corpus: Corpus, frame: Any) -> list[list[str]]:
    names: dict[str, list[str]] = {entry_id: [] for entry_id in corpus.ids}
    for place, cells, *_ in frame_records(frame):
        row = {column_key(name): cell for name, cell in cells.items()}
        if not {"id", "entity"} <= row.keys():
            raise InputError(
                f"Suggestions need the columns 'id' and 'entity', not {listed_names(list(row))}."
            )
        if (entry_id := cell_text(row["id"]).strip()) not in names:
            raise InputError(f"{place}: no entry has the id {entry_id!r}. Ids look like {corpus.ids[0]!r}.")
        if (entity := cell_text(row["entity"])) and cell_text(row.get("kind")) != "doubtful":
            names[entry_id].append(entity)
    return [names[entry_id] for entry_id in corpus.ids]
