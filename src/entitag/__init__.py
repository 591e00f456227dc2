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

_SUBPACKAGES = ("distributed", "graph", "metrics", "report", "review", "study")

__all__ = list(_MODULE_OF)

if TYPE_CHECKING:
    from entitag import (
        distributed as distributed,
        graph as graph,
        metrics as metrics,
        report as report,
        review as review,
        study as study,
    )
    from entitag.corpus.corpus import Corpus as Corpus
    from entitag.corpus.reading import read_corpus as read_corpus
    from entitag.corpus.vocabulary import Entity as Entity, Vocabulary as Vocabulary
    from entitag.corpus.vocabulary_files import read_vocabulary as read_vocabulary
    from entitag.embedding.contract import check_embedder as check_embedder
    from entitag.embedding.embedder import Embedder as Embedder
    from entitag.embedding.hosted import HostedEmbedder as HostedEmbedder
    from entitag.embedding.plugins import get_embedder as get_embedder, hookimpl as hookimpl
    from entitag.embedding.precomputed import PrecomputedVectors as PrecomputedVectors
    from entitag.embedding.service import Service as Service
    from entitag.errors import (
        EmbeddingError as EmbeddingError,
        EntitagError as EntitagError,
        InputError as InputError,
        MissingExtraError as MissingExtraError,
        ModelFileError as ModelFileError,
    )
    from entitag.evaluation.evaluator import evaluate as evaluate
    from entitag.evaluation.results import Evaluation as Evaluation
    from entitag.evaluation.splitter import Splitter as Splitter
    from entitag.evaluation.sweep import sweep_centroids as sweep_centroids
    from entitag.finetuning import FineTuned as FineTuned, finetune as finetune
    from entitag.scoring.hybrid import Hybrid as Hybrid
    from entitag.scoring.keyword import Keyword as Keyword
    from entitag.scoring.learned import Learned as Learned
    from entitag.scoring.method import Method as Method
    from entitag.scoring.representations import (
        EntityRepresentation as EntityRepresentation,
        GMMRepresentation as GMMRepresentation,
        KDERepresentation as KDERepresentation,
        KMeansRepresentation as KMeansRepresentation,
    )
    from entitag.scoring.rerank import Rerank as Rerank
    from entitag.tagging.suggestion import Suggestion as Suggestion
    from entitag.tagging.tagger import Tagger as Tagger


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"entitag.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("entitag")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'entitag' has no attribute {name!r}")
    return getattr(import_module(f"entitag.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES])
