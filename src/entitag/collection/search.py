"""Finding a collection's entries by words and meaning, and by their likeness to one entry."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from entitag._util.arrays import Floats, Ints
from entitag._util.tabular import Tabular
from entitag.algorithms.similarity import Similarity
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import resolve_embedder
from entitag.errors import InputError
from entitag.methods.registry import get_method
from entitag.scoring.entries import Entries
from entitag.terminal import counted
from entitag.words.detection import Languages, LanguageSetting
from entitag.words.search_index import SearchIndex, has_quotes, phrases_of
from entitag.words.text_reader import TextReader

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

N_BY_MEANING = 10  # the entries that a search adds although they lack some of its words


class FoundEntries(Tabular):
    """Entries, best first, as a table of `id`, `score`, `text` and `tags`."""

    def __init__(self, corpus: Corpus, rows: Ints, scores: Floats) -> None:
        self._entries, self._scores = corpus.select(rows.tolist()), scores.tolist()

    def __len__(self) -> int:
        return len(self._entries)

    def to_columns(self) -> dict[str, list[Any]]:
        ids, texts, tags = self._entries.ids, self._entries.texts, self._entries.tags
        return {"id": [*ids], "score": [*self._scores], "text": [*texts], "tags": [*map(list, tags)]}

    def _summary(self) -> str:
        return counted(len(self), "entry", "entries")


class EntrySearch:
    """Searches the texts of a corpus. Each index is built when it is first needed.

    Args:
        corpus: The entries.
        tagger: Its embedder gives the meaning of the texts. It need not be fitted.
        language: The collection's `language` setting.
    """

    def __init__(self, corpus: Corpus, tagger: Tagger, language: LanguageSetting) -> None:
        self.corpus, self._tagger = corpus, tagger
        self._languages = Languages.of(language, corpus.texts)

    def search(self, query: str, limit: int | None = None) -> tuple[Ints, Floats]:
        """The positions and scores of the entries that `Collection.search` describes."""
        if not isinstance(query, str):
            raise InputError(f"A search needs a text, not {query!r:.40}.")
        rows, relevance = self._words.search(query)
        is_id = np.isinf(relevance)
        scores = np.zeros(len(self.corpus))
        scores[rows[~is_id]] = relevance[~is_id] / relevance[~is_id].max(initial=0)
        if phrases_of(query) and self._embedder is not None and self._embedder.embeds_any_text:
            meaning = np.maximum(self._vectors @ self._embedder.embed([query])[0], 0)
            scores[rows] = (scores[rows] + meaning[rows]) / 2
            if not has_quotes(query):
                meaning[rows] = 0
                nearest = _best(meaning, N_BY_MEANING)
                scores[nearest] = meaning[nearest]
        scores[rows] += 1 + 2 * is_id
        found = _best(scores, limit)
        return found, scores[found]

    def similar(self, row: int, limit: int | None) -> tuple[Ints, Floats]:
        """The positions and similarities of the other entries that are most like this one."""
        scores = self._similarity.to_all(row)
        scores[row] = 0
        found = _best(scores, limit)
        return found, scores[found]

    @cached_property
    def _words(self) -> SearchIndex:
        return SearchIndex(self.corpus.ids, self.corpus.texts)

    @cached_property
    def _embedder(self) -> Embedder | None:
        return resolve_embedder(self._tagger.embedder, self._languages.name)

    @cached_property
    def _vectors(self) -> Any:
        return entry_vectors(self._tagger, self.corpus, self._languages)

    @cached_property
    def _similarity(self) -> Similarity:
        reading = TextReader.current(Vocabulary(), self._languages).read(self.corpus.texts)
        return Similarity(reading.terms, self._vectors)


def entry_vectors(tagger: Tagger, corpus: Corpus, languages: Languages) -> Floats | None:
    """The vectors that the tagger would use, so that both share one cache. Without an embedder, None."""
    if (embedder := resolve_embedder(tagger.embedder, languages.name)) is None:
        return None
    return Entries(corpus.texts, embedder, corpus.ids).vectors_of(get_method(tagger.method).embeds_openings)


def _best(scores: Floats, limit: int | None) -> Ints:
    """The positions of the highest scores above 0, best first."""
    if limit is not None and (not isinstance(limit, int | np.integer) or limit < 1):
        raise InputError(f"The limit must be a whole number from 1 up, not {limit!r}.")
    found = np.flatnonzero(scores > 0)
    return found[np.argsort(-scores[found], kind="stable")][:limit]
