"""An embedder that needs no model."""

import entitag


class Letters(entitag.Embedder):
    provider = "letters"

    def embed_batch(self, texts):
        return [[1 + text.lower().count(letter) for letter in "aehiorst"] for text in texts]
