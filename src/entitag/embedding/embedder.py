"""What every embedder offers."""

from collections.abc import Iterable, Sequence

from entitag.arrays import Floats


class Embedder:
    """Turns texts into vectors."""

    #: The "provider:model" that `get_embedder` builds this embedder from.
    name: str
    #: Whether texts leave this machine.
    hosted = False
    #: Whether any text can be embedded, and not only known entries.
    embeds_any_text = True

    def embed(self, texts: Iterable[str]) -> Floats:
        """One float32 row of length 1 per text."""
        raise NotImplementedError

    def embed_entries(self, ids: Sequence[str] | None, texts: Sequence[str]) -> Floats:
        """The vectors of entries, which precomputed vectors find by id."""
        return self.embed(texts)
