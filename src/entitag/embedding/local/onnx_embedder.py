"""The default embedder: a small sentence model on onnxruntime, with no key and no torch."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from entitag._util.arrays import Floats
from entitag.embedding.embedder import Embedder
from entitag.embedding.local import held_out
from entitag.embedding.local.base import ModelFilesEmbedder
from entitag.embedding.local.sources import ENGLISH, MULTILINGUAL, model_source
from entitag.errors import EmbeddingError, EntitagError
from entitag.plugins import hookimpl

if TYPE_CHECKING:
    from entitag.embedding.local.sentence_model import SentenceModel

#: Increase this number if a change to the code changes the vectors. Caches and model files depend on them.
VERSION = 1
#: The content digests of the default models, so that they are known without downloading the files.
CONTENTS = {
    ENGLISH: "0e46d733f6679a008ae275eb2d1b0502212962d4d2d74798151e42f62fe4612e",
    MULTILINGUAL: "6c49283a9fef6066a5979a88a1ff7a706f897a17bbc10b880d0da00ea09fa343",
}


class LocalEmbedder(ModelFilesEmbedder):
    """Embeds on this machine's processor. Each core works on one text at a time.

    Args:
        model: A folder, or a repository on the model hub.
        pooling: "mean", "cls", "max" or "lasttoken". The default is the model's own, or else the mean.
        max_tokens: The length of a chunk. The default is the model's own, up to 512, or else 256.
    """

    provider = "local"
    default_model = ENGLISH
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {"pooling": str, "max_tokens": int}
    batch_size = 16  # small, so that even a short job reaches several cores
    # Embedding takes most of a first run, and the rest of a text adds little beyond what its words show.
    opening_characters = 640

    def __init__(
        self, model: str | None = None, *, pooling: str | None = None, max_tokens: int | None = None
    ) -> None:
        self.source = model_source(model or self.default_model)
        self.pooling, self.max_tokens = pooling, max_tokens
        super().__init__(self.source.name, pooling=pooling, max_tokens=max_tokens)

    @cached_property
    def concurrency(self) -> int:  # type: ignore[override]
        from joblib import cpu_count  # which respects a container's CPU limit

        return cpu_count()

    def settings(self) -> dict[str, object]:
        options = {"pooling": self.pooling, "max_tokens": self.max_tokens}
        return {"local": self.source.identity, "version": VERSION, **options}

    def content(self) -> str | None:
        if self.name == f"local:{self.model}" and self.model in CONTENTS:
            return CONTENTS[self.model]
        from entitag.embedding.local.sentence_model import content_digest

        with suppress(EmbeddingError, OSError, ValueError):
            return content_digest(self.source, self.pooling, self.max_tokens)
        return None

    def opening(self, text: str) -> str:
        # A fine-tuned model's held-out vectors are looked up by the whole text.
        return text if held_out.FILE in self.source.files else super().opening(text)

    def embed_batch(self, texts: list[str]) -> list[Floats]:
        try:
            return [self.sentence_model.embed(text) for text in texts]
        except EntitagError:
            raise
        except Exception as error:  # the errors of onnxruntime and tokenizers have no common base class
            raise EmbeddingError(
                f"{self.name} cannot be run: {error}. Check its files and options, or run it on torch as "
                f'"sentence-transformers:{self.model}".'
            ) from error

    @cached_property
    def sentence_model(self) -> SentenceModel:
        """The model, loaded on first use."""
        from entitag.embedding.local.sentence_model import SentenceModel

        return SentenceModel(self.source, self.pooling, self.max_tokens)


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [LocalEmbedder]
