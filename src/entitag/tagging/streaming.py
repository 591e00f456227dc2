"""Tagging more entries than fit in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from entitag.corpus.corpus import Corpus
from entitag.tagging.suggestion import EntrySuggestions
from entitag.tagging.tagger import Tagger
from entitag.terminal import progress

SuggestedBatch = tuple[Corpus, list[EntrySuggestions]]


def suggest_batches(
    tagger: Tagger,
    batches: Iterable[Corpus],
    threshold: float | None = None,
    excluded: Collection[str] = (),
    map_batches: Callable[..., Iterable[SuggestedBatch]] = map,
    limit: int | None = None,
) -> Iterator[SuggestedBatch]:
    """Each batch with its suggestions, in order, as they are ready. `map_batches` may run on a cluster."""
    work = partial(_suggest, tagger, threshold, limit, set(excluded))
    return iter(progress(map_batches(work, batches), "Tagging", unit=" batches"))


def _suggest(
    tagger: Tagger, threshold: float | None, limit: int | None, excluded: set[str], batch: Corpus
) -> SuggestedBatch:
    return batch, [
        found.with_suggestions([s for s in found if s.entity not in excluded][:limit])
        for found in tagger.suggest(batch, threshold, limit and limit + len(excluded))
    ]
