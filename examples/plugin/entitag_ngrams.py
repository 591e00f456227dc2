"""An embedder for entitag that needs no model: hashed character n-grams."""

from numpy.typing import ArrayLike

import entitag


class NgramEmbedder(entitag.Embedder):
    """Counts runs of characters. The model is their length, as in "ngrams:4"."""

    provider = "ngrams"
    default_model = "4"
    batch_size = 256

    def __init__(self, model: str | None = None) -> None:
        super().__init__(model)
        if self.model not in ("2", "3", "4", "5"):
            raise entitag.InputError(f"ngrams takes a length from 2 to 5, not {self.model!r}.")

    def settings(self) -> dict[str, object]:
        # Raise the version whenever a change to this file changes the vectors.
        return {"name": self.name, "version": 1}

    def embed_batch(self, texts: list[str]) -> ArrayLike:
        # Imported here, because every plugin is loaded whenever any embedder is used.
        from sklearn.feature_extraction.text import HashingVectorizer

        length = int(self.model)
        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(length, length), n_features=1024, alternate_sign=False
        )
        return hasher.transform(texts).sqrt().toarray()


@entitag.hookimpl
def entitag_embedders() -> list[type[entitag.Embedder]]:
    return [NgramEmbedder]
