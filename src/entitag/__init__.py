"""Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Public names load on first use, so that `import entitag` and `entitag --help` are quick.
_PUBLIC = {
    "errors": [
        "EntitagError",
        "InputError",
        "EmbeddingError",
        "JudgeError",
        "ModelFileError",
        "MissingExtraError",
        "OutputError",
    ],
    "collection.collection": ["Collection"],
    "corpus.formats.interface": ["Edit", "Format", "NewTag", "Record", "TagChange"],
    "corpus.corpus": ["Corpus"],
    "corpus.reading": ["read_corpus"],
    "corpus.vocabulary": ["Entity", "Vocabulary"],
    "corpus.vocabulary_files": ["read_vocabulary"],
    "corpus.vocabulary_writing": ["write_vocabulary"],
    "proposals.finder": ["discover"],
    "embedding.embedder": ["Embedder"],
    "embedding.contract": ["check_embedder"],
    "embedding.hosted.base": ["HostedEmbedder"],
    "embedding.hosted.service": ["Service"],
    "embedding.lookup": ["get_embedder"],
    "_util.files": ["cache_folder"],
    "embedding.hosted.retries": ["RequestFailure", "Retrier"],
    "judges.judge": ["Judge", "Question"],
    "judges.hosted": ["HostedJudge"],
    "judges.chat": ["ChatJudge"],
    "judges.lookup": ["get_judge"],
    "judges.contract": ["check_judge"],
    "plugins": ["hookimpl"],
    "methods.registry": ["get_method", "method_names"],
    "embedding.precomputed": ["PrecomputedVectors"],
    "scoring.method": ["Method"],
    "methods.keyword": ["Keyword"],
    "methods.hybrid": ["Hybrid"],
    "methods.learned": ["Learned"],
    "methods.rerank": ["Rerank"],
    "methods.representations": [
        "EntityRepresentation",
        "KMeansRepresentation",
        "GMMRepresentation",
        "KDERepresentation",
    ],
    "tagging.suggestion": ["Suggestion"],
    "tagging.registration": ["register"],
    "tagging.scorers": ["scorer"],
    "tagging.tagger": ["Tagger"],
    "evaluation.cross_validation": ["evaluate", "Evaluation"],
    "evaluation.splitter": ["Splitter"],
    "evaluation.sweep": ["sweep_centroids"],
    "finetuning": ["finetune", "FineTuned"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}

_SUBPACKAGES = ("distributed", "graph", "metrics", "report", "review", "serving", "study")

__all__ = list(_MODULE_OF)

if TYPE_CHECKING:
    from entitag import (
        distributed as distributed,
        graph as graph,
        metrics as metrics,
        report as report,
        review as review,
        serving as serving,
        study as study,
    )
    from entitag._util.files import cache_folder as cache_folder
    from entitag.collection.collection import Collection as Collection
    from entitag.corpus.corpus import Corpus as Corpus
    from entitag.corpus.formats.interface import (
        Edit as Edit,
        Format as Format,
        NewTag as NewTag,
        Record as Record,
        TagChange as TagChange,
    )
    from entitag.corpus.reading import read_corpus as read_corpus
    from entitag.corpus.vocabulary import Entity as Entity, Vocabulary as Vocabulary
    from entitag.corpus.vocabulary_files import read_vocabulary as read_vocabulary
    from entitag.corpus.vocabulary_writing import write_vocabulary as write_vocabulary
    from entitag.embedding.contract import check_embedder as check_embedder
    from entitag.embedding.embedder import Embedder as Embedder
    from entitag.embedding.hosted.base import HostedEmbedder as HostedEmbedder
    from entitag.embedding.hosted.retries import RequestFailure as RequestFailure, Retrier as Retrier
    from entitag.embedding.hosted.service import Service as Service
    from entitag.embedding.lookup import get_embedder as get_embedder
    from entitag.embedding.precomputed import PrecomputedVectors as PrecomputedVectors
    from entitag.errors import (
        EmbeddingError as EmbeddingError,
        EntitagError as EntitagError,
        InputError as InputError,
        JudgeError as JudgeError,
        MissingExtraError as MissingExtraError,
        ModelFileError as ModelFileError,
        OutputError as OutputError,
    )
    from entitag.evaluation.cross_validation import Evaluation as Evaluation, evaluate as evaluate
    from entitag.evaluation.splitter import Splitter as Splitter
    from entitag.evaluation.sweep import sweep_centroids as sweep_centroids
    from entitag.finetuning import FineTuned as FineTuned, finetune as finetune
    from entitag.judges.chat import ChatJudge as ChatJudge
    from entitag.judges.contract import check_judge as check_judge
    from entitag.judges.hosted import HostedJudge as HostedJudge
    from entitag.judges.judge import Judge as Judge, Question as Question
    from entitag.judges.lookup import get_judge as get_judge
    from entitag.methods.hybrid import Hybrid as Hybrid
    from entitag.methods.keyword import Keyword as Keyword
    from entitag.methods.learned import Learned as Learned
    from entitag.methods.registry import get_method as get_method, method_names as method_names
    from entitag.methods.representations import (
        EntityRepresentation as EntityRepresentation,
        GMMRepresentation as GMMRepresentation,
        KDERepresentation as KDERepresentation,
        KMeansRepresentation as KMeansRepresentation,
    )
    from entitag.methods.rerank import Rerank as Rerank
    from entitag.plugins import hookimpl as hookimpl
    from entitag.proposals.finder import discover as discover
    from entitag.scoring.method import Method as Method
    from entitag.tagging.registration import register as register
    from entitag.tagging.scorers import scorer as scorer
    from entitag.tagging.suggestion import Suggestion as Suggestion
    from entitag.tagging.tagger import Tagger as Tagger


def _load(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"entitag.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("entitag")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'entitag' has no attribute {name!r}")
    return getattr(import_module(f"entitag.{_MODULE_OF[name]}"), name)


__version__: str

if not TYPE_CHECKING:  # or a type checker would let any misspelled name pass
    __getattr__ = _load


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES])
