"""Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Public names load on first use, so that `import entitag` and `entitag --help` are quick.
_PUBLIC = {
    "errors": ["EntitagError", "InputError", "EmbeddingError", "ModelFileError", "MissingExtraError"],
    "corpus.corpus": ["Corpus"],
    "corpus.reading": ["read_corpus"],
    "corpus.vocabulary": ["Entity", "Vocabulary"],
    "corpus.vocabulary_files": ["read_vocabulary"],
    "embedding.embedder": ["Embedder"],
    "embedding.contract": ["check_embedder"],
    "embedding.hosted": ["HostedEmbedder"],
    "embedding.service": ["Service"],
    "embedding.plugins": ["get_embedder", "hookimpl"],
    "embedding.precomputed": ["PrecomputedVectors"],
    "scoring.method": ["Method"],
    "scoring.keyword": ["Keyword"],
    "scoring.hybrid": ["Hybrid"],
    "scoring.learned": ["Learned"],
    "scoring.rerank": ["Rerank"],
    "scoring.representations": [
        "EntityRepresentation",
        "KMeansRepresentation",
        "GMMRepresentation",
        "KDERepresentation",
    ],
    "tagging.suggestion": ["Suggestion"],
    "tagging.tagger": ["Tagger"],
    "evaluation.evaluator": ["evaluate"],
    "evaluation.splitter": ["Splitter"],
    "evaluation.results": ["Evaluation"],
    "evaluation.sweep": ["sweep_centroids"],
    "finetuning": ["finetune", "FineTuned"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}

if TYPE_CHECKING:
    pass


def __getattr__(name: str) -> Any:
    if name in ("metrics", "graph", "report", "review", "study", "distributed"):
        return import_module(f"entitag.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'entitag' has no attribute {name!r}")
    return getattr(import_module(f"entitag.{_MODULE_OF[name]}"), name)
