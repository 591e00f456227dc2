"""The base class of embedders that run a model's files on this machine."""

from collections.abc import Iterable, Sequence

from entitag._util.arrays import Floats
from entitag.embedding.embedder import Embedder
from entitag.embedding.local import held_out, seen
from entitag.embedding.local.sources import MULTILINGUAL, ModelSource


class ModelFilesEmbedder(Embedder):
    """An embedder whose model is a folder or a hub repository, which entitag may have fine-tuned."""

    source: ModelSource

    @classmethod
    def model_for(cls, language: str) -> str:
        return cls.default_model if language == "english" else MULTILINGUAL

    def count_seen(self, texts: Iterable[str]) -> int:
        return seen.count_seen(self.source, texts)

    def embed_entries(self, ids: Sequence[str] | None, texts: Sequence[str]) -> Floats:
        return held_out.entry_vectors(self.source, texts, self.embed)
