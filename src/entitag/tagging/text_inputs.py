"""Which parts of an entry a model was fitted on, so that it is given the same ones later."""

from collections.abc import Iterable
from dataclasses import dataclass

from entitag.corpus.entry_text import layouts_of, without_inferred
from entitag.storable import model_part


@model_part("text-inputs")
@dataclass(frozen=True)
class TextInputs:
    """What a model reads besides the text columns that were named or have the usual names.

    Attributes:
        context_columns: The columns that it learned from as context.
        reads_inferred: Whether it reads guessed columns, and titles from a file's name or metadata.
    """

    context_columns: list[str]
    reads_inferred: bool = True

    @classmethod
    def of(cls, texts: Iterable[str]) -> TextInputs:
        """The inputs of a model that is fitted on these texts."""
        return cls(
            list(dict.fromkeys(name.strip() for layout in layouts_of(texts) for name in layout.context))
        )

    def as_fitted(self, texts: list[str]) -> list[str]:
        """The texts without any part that the model does not read."""
        return texts if self.reads_inferred else list(map(without_inferred, texts))
