"""The study's similarity test: finding the entities whose entries are most like those of another."""

from collections.abc import Iterable

import numpy as np

from entitag._util.arrays import unit_rows
from entitag.corpus.corpus import Corpus
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import get_embedder
from entitag.evaluation.analysis import entity_column
from entitag.scoring.entries import Examples
from entitag.words.detection import found_languages


def similar_entities(
    corpus: Corpus,
    entities: str | Iterable[str],
    embedder: str | Embedder = "local",
    *,
    n: int = 5,
    language: str = "auto",
) -> dict[str, list[tuple[str, float]]]:
    """Return the `n` nearest entities to each given one, with their cosines, nearest first.

    An entity's vector is the mean of its tagged entries' vectors.
    """
    languages = found_languages(language, corpus.texts)
    examples, _ = Examples.from_corpus(corpus, get_embedder(embedder, languages.name), language=languages)
    names = examples.vocabulary.names
    columns = [entity_column(names, name) for name in ([entities] if isinstance(entities, str) else entities)]
    means = unit_rows(examples.tags.T.astype(np.float32) @ examples.entries.vectors)
    nearest = {}
    for column in columns:
        cosines = means @ means[column]
        others = [other for other in np.argsort(-cosines, kind="stable")[: n + 1] if other != column]
        nearest[names[column]] = [(names[other], float(cosines[other])) for other in others[:n]]
    return nearest
