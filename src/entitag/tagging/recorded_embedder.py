"""How a model file records its embedder, and which embedder a loaded model may use."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from entitag._util.arrays import Floats
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import get_embedder, installed_embedders, is_hosted
from entitag.errors import EntitagError, ModelFileError, for_user
from entitag.storable import model_part


@model_part("recorded-embedder")
@dataclass(frozen=True)
class RecordedEmbedder:
    """What a model file stores to recognise its embedder. It holds no key and no endpoint."""

    name: str
    fingerprint: str | None
    opening_characters: int | None
    content: str | None

    @classmethod
    def of(cls, embedder: Embedder) -> RecordedEmbedder:
        """The record of this embedder."""
        if isinstance(embedder, _Withheld):
            return embedder.record
        # A hosted model is the same at any endpoint, and each file of vectors covers other entries.
        portable = embedder.embeds_any_text and not embedder.hosted
        return cls(
            embedder.name,
            embedder.fingerprint if portable else None,
            embedder.opening_characters,
            embedder.content(),
        )

    @property
    def provider(self) -> str:
        """The part of the name before the model."""
        return self.name.partition("?")[0].partition(":")[0]

    def restore(self, named: str | Embedder | None) -> Embedder:
        """Build the named embedder and check it against the record. A hosted one must be named."""
        if named is not None:
            only_provider = isinstance(named, str) and named.lower() == self.provider
            return self._checked(get_embedder(self.name if only_provider else named))
        if self.provider == "vectors":
            how = for_user("Tagger.load(path, embedder=vectors)", "--vectors FILE")
            return _Withheld(self, f"Give the new entries' vectors: {how}.")
        if self.provider and ":" in self.name and self.provider not in installed_embedders().offers:
            fault = installed_embedders().broken.get(self.provider)
            advice = (
                f"Its plugin is broken: {fault}"
                if fault
                else f"Install the plugin that offers {self.provider!r}, or call entitag.register."
            )
            return _Withheld(self, f"{advice} Or name the embedder: {_naming('...')}.")
        try:
            if not is_hosted(self.name):
                return self._checked(get_embedder(self.name))
        except EntitagError as error:
            return _Withheld(self, f"{error} Name it: {_naming('...')}.")
        return _Withheld(
            self, f"That sends texts to the provider, so name it to go on: {_naming(self.provider)}."
        )

    def _checked(self, embedder: Embedder) -> Embedder:
        if self.fingerprint is not None:
            same = embedder.fingerprint == self.fingerprint or self._has_same_files(embedder)
        else:
            same = embedder.name == self.name or self.provider == embedder.provider == "vectors"
        if not same:
            raise ModelFileError(
                f"The model was fitted with {self.name}, but {embedder.name} here gives other vectors."
            )
        if embedder.opening_characters != self.opening_characters:
            embedder = copy(embedder)
            embedder.opening_characters = self.opening_characters
        return embedder

    def _has_same_files(self, embedder: Embedder) -> bool:
        content = self.content
        with suppress(EntitagError):  # format 1 has no digest, but the embedder that it names may
            if content is None and (fitted := get_embedder(self.name)).fingerprint == self.fingerprint:
                content = fitted.content()
        return content is not None and content == embedder.content()


def _naming(embedder: str) -> str:
    return for_user(f'Tagger.load(path, embedder="{embedder}")', f"--embedder {embedder}")


class _Withheld(Embedder):
    """Stands in for an embedder that the user has yet to name."""

    def __init__(self, record: RecordedEmbedder, advice: str) -> None:
        self.name, self.advice = record.name, advice
        self.embeds_any_text = False
        self.record = record

    def embed(self, texts: Iterable[str]) -> Floats:
        raise ModelFileError(f"This model needs the embedder {self.name}. {self.advice}")
