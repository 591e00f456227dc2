"""The embedder that fine-tunes itself on whatever training entries it is used with."""

import hashlib
import json
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, ClassVar

from entitag._util.files import cache_folder
from entitag.embedding.embedder import Embedder
from entitag.embedding.local.torch_embedder import SentenceTransformerEmbedder
from entitag.plugins import hookimpl

if TYPE_CHECKING:
    from entitag.scoring.entries import Examples


class FineTuned(SentenceTransformerEmbedder):
    """A model that `evaluate` tunes anew on each round's training folds, and `Tagger.fit` on its entries.

    Tuned models are kept in the cache folder, so the same training is never done twice. By itself, this
    embeds as the base model does. It needs the `sentence-transformers` extra.

    Args:
        base: The model to start from: a folder, or a repository on the model hub. The default is MiniLM.
        epochs: The most passes over the entries. The default is 3.
        learning_rate: The peak learning rate. The default is 0.0002.
    """

    provider = "finetuned"
    name_options: ClassVar[dict[str, Callable[[str], object]]] = {"epochs": int, "learning_rate": float}

    def __init__(
        self, base: str | None = None, *, epochs: int | None = None, learning_rate: float | None = None
    ) -> None:
        super().__init__(re.sub(r"^(local|sentence-transformers)(:|$)", "", str(base or "")))
        given: dict[str, Any] = {"epochs": epochs, "learning_rate": learning_rate}
        self.options = {name: value for name, value in given.items() if value is not None}
        Embedder.__init__(self, self.model, **self.options)

    def trained_on(self, examples: Examples) -> Embedder:
        from entitag.finetuning.training import tune

        folder = cache_folder() / "finetuned-1" / self._digest(examples)
        if not folder.exists():
            try:
                tune(self.model, examples, folder, **self.options)
            except OSError:
                if not folder.exists():  # or else another process did the same training first
                    raise
        return SentenceTransformerEmbedder(str(folder))

    def _digest(self, examples: Examples) -> str:
        """Hash everything that the tuned model depends on, to name its folder in the cache."""
        pairs = [*examples.tags.nonzero(), *examples.rejected.nonzero(), examples.complete]
        recipe = [version("entitag"), self.fingerprint, self.options, examples.random_state]
        data = [list(examples.entries.texts), repr(examples.vocabulary.entities), [a.tolist() for a in pairs]]
        return hashlib.sha256(json.dumps([recipe, data], default=str).encode()).hexdigest()[:32]


@hookimpl
def entitag_embedders() -> list[type[Embedder]]:
    return [FineTuned]
