"""Which fits are cached, and under which key. It lists all that a fit depends on."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import EntryText
from entitag.embedding.cache import VectorCache
from entitag.embedding.embedder import Embedder
from entitag.errors import EmbeddingError
from entitag.methods.registry import installed_methods
from entitag.methods.rerank import Rerank
from entitag.scoring.entries import Examples
from entitag.scoring.method import Method
from entitag.storage.cache_keys import Unkeyable, is_built_in
from entitag.storage.result_cache import MODELS, ResultCache, size_limit
from entitag.tagging.checks import CheckedSuggestions
from entitag.tagging.pipeline import Trainer

log = logging.getLogger(__name__)

# A collection that is under all of these is fitted in a moment, and is not cached.
FEWEST_ENTRIES, FEWEST_ENTITIES, FEWEST_CHARACTERS = 1000, 1000, 1_000_000


@dataclass(frozen=True)
class FitCache:
    """The cached results of one fit. Without `results`, it computes everything and keeps nothing."""

    results: ResultCache | None = None

    @classmethod
    def of(
        cls,
        collection: str,
        corpus: Corpus,
        trainer: Trainer,
        examples: Examples,
        checks: CheckedSuggestions | None,
    ) -> FitCache:
        """The cache for fitting on the examples of a corpus, which belongs to the collection of this name."""
        if not (size_limit() and _is_large(corpus, examples)):
            return cls()
        embedder, vocabulary = examples.entries.embedder, examples.vocabulary
        settings = [trainer, embedder and embedder.name, examples.random_state]
        try:
            _check_method(trainer.method)
            inputs = [
                len(corpus),
                # A column of empty cells, such as `accepted` after a mere skip, is the same as none.
                *(column if any(column or ()) else None for column in vars(corpus).values()),
                [_text_details(text) for text in corpus.texts if isinstance(text, EntryText)],
                [list(vars(entity).values()) for entity in (*vocabulary, *vocabulary.inactive)],
                [vocabulary.excluded, len(vocabulary), examples.n_listed, examples.languages],
                embedder and _embedder_details(embedder),
                checks,
            ]
            title = f"{collection} ({trainer.method.name}, {embedder.name if embedder else 'words alone'})"
            return cls(ResultCache.of(MODELS, title, settings, inputs, shared=[vocabulary]))
        except (Unkeyable, EmbeddingError, OSError) as reason:
            log.debug("This model is not cached: %s.", reason)
            return cls()

    def once[Result](
        self,
        name: str,
        compute: Callable[[], Result],
        pack: Callable[[Result], object],
        unpack: Callable[[Any], Result],
    ) -> Result:
        """Read the result of this name, or else compute and keep it.

        `pack` turns a result into what a model file can hold, and `unpack` turns that back.
        """
        if self.results is None:
            return compute()
        if (packed := self.results.read(name)) is not None:
            return unpack(packed)
        result = compute()
        self.results.write(name, pack(result))
        return result


def _is_large(corpus: Corpus, examples: Examples) -> bool:
    return (
        len(corpus) >= FEWEST_ENTRIES
        or len(examples.vocabulary) >= FEWEST_ENTITIES
        or sum(map(len, corpus.texts)) >= FEWEST_CHARACTERS
    )


def _check_method(method: Method) -> None:
    """Raise `Unkeyable` unless the method, and each that its settings hold or name, is entitag's own."""
    by_name = installed_methods().offers  # this also imports the classes that a cached model may hold
    if not is_built_in(method):
        raise Unkeyable(f"the code of {method.name} may change")
    if isinstance(method, Rerank):
        raise Unkeyable("the files of a cross-encoder may change")
    for setting in method.get_params(deep=False).values():
        if isinstance(inner := by_name.get(setting.lower()) if isinstance(setting, str) else setting, Method):
            _check_method(inner)


def _text_details(text: EntryText) -> list[object]:
    """What a text knows besides its characters, such as its context."""
    return [getattr(text, name) for name in EntryText.__slots__]


def _embedder_details(embedder: Embedder) -> list[object]:
    if not is_built_in(embedder):
        raise Unkeyable(f"the code of {embedder.name} may change")
    # A user clears an embedder's vectors because they are no longer right, and then neither is the model.
    vectors = VectorCache(embedder.fingerprint).created() if embedder.embeds_any_text else None
    return [type(embedder).__name__, embedder.fingerprint, embedder.opening_characters, vectors]
